{{/* The controller's image, from one string or from its parts. */}}
{{- define "rollcall.image" -}}
{{- $image := .Values.image | default dict -}}
{{- if kindIs "string" $image -}}
  {{- $image -}}
{{- else if not $image.repository -}}
  {{- fail "image is not set: push one with `make image PUSH=ref`, then pass --set image=ref, or set image.repository" -}}
{{- else if regexMatch "[:@][^/]*$" $image.repository -}}
  {{- fail "image.repository has a tag or a digest: move it to image.tag or image.digest" -}}
{{- else if kindIs "float64" $image.tag -}}
  {{- fail "image.tag is a number, and YAML reads 1.10 as 1.1: put it in quotes" -}}
{{- else -}}
  {{- with $image.registry }}{{ trimSuffix "/" . }}/{{ end -}}
  {{- $image.repository -}}
  {{- if or $image.tag (not $image.digest) }}:{{ $image.tag | default .Chart.AppVersion }}{{ end -}}
  {{- with $image.digest }}@{{ . }}{{ end -}}
{{- end -}}
{{- end -}}

{{/*
Takes the context and an image, and moves the image to global.imageRegistry.
The first part of an image is a registry if it has a dot or a port, or is localhost.
*/}}
{{- define "rollcall.inRegistry" -}}
{{- $image := last . -}}
{{- with ((first .).Values.global).imageRegistry -}}
  {{- $image = printf "%s/%s" (trimSuffix "/" .) (regexReplaceAll "^([^/]*[.:][^/]*|localhost)/" $image "") -}}
{{- end -}}
{{- $image -}}
{{- end -}}
