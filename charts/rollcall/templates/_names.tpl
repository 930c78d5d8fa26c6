{{- define "rollcall.appName" -}}
{{- .Values.nameOverride | default "rollcall" | trunc 63 | trimAll "-." -}}
{{- end -}}

{{/* The stem of every name. It leaves room for the Service's suffix. */}}
{{- define "rollcall.name" -}}
{{- $app := include "rollcall.appName" . -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name $app) (contains $app .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" | trunc 55 | trimSuffix "-" -}}
{{- end -}}

{{- define "rollcall.serviceAccount" -}}
{{- (.Values.serviceAccount).name | default (include "rollcall.name" .) -}}
{{- end -}}

{{- define "rollcall.selector" -}}
app.kubernetes.io/name: {{ include "rollcall.appName" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* commonLabels cannot replace the labels that selectors and Helm rely on. */}}
{{- define "rollcall.labels" -}}
{{- $own := set (include "rollcall.selector" . | fromYaml) "app.kubernetes.io/managed-by" .Release.Service -}}
{{- merge $own (.Values.commonLabels | default dict) (dict "app.kubernetes.io/version" .Chart.AppVersion) | toYaml -}}
{{- end -}}
