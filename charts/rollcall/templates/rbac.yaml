{{- /*
Renders the RBAC of manifests/ under the release's name and namespace. With
singleNamespace each ClusterRole becomes a Role, except one that only
aggregates into others, which a Role cannot do.
*/}}
{{- if include "rollcall.isOn" (.Values.rbac).create }}
{{- $name := include "rollcall.name" . }}
{{- $source := .Files.Get "files/rbac.yaml" }}
{{- if .Values.mirrors | default list | compact }}
  {{- $source = printf "%s\n---\n%s" $source (.Files.Get "files/mirrors-rbac.yaml") }}
{{- end }}
{{- range $document := regexSplit "(?m)^---\\s*$" $source -1 }}
  {{- $object := fromYaml $document }}
  {{- $metadata := $object.metadata }}
  {{- $labels := $metadata.labels | default dict }}
  {{- $aggregates := hasKey $labels "rbac.authorization.k8s.io/aggregate-to-view" }}
  {{- if not (or (eq $object.kind "ServiceAccount") (and $.Values.singleNamespace $aggregates)) }}
    {{- if $.Values.singleNamespace }}
      {{- $_ := set $object "kind" (trimPrefix "Cluster" $object.kind) }}
    {{- end }}
    {{- $_ := set $metadata "name" (print $name (trimPrefix "rollcall" $metadata.name)) }}
    {{- $_ := set $metadata "labels" (merge (include "rollcall.labels" $ | fromYaml) $labels) }}
    {{- if not (hasPrefix "Cluster" $object.kind) }}
      {{- $_ := set $metadata "namespace" $.Release.Namespace }}
    {{- end }}
    {{- with $object.roleRef }}
      {{- $_ := set . "name" (print $name (trimPrefix "rollcall" .name)) }}
      {{- if $.Values.singleNamespace }}
        {{- $_ := set . "kind" "Role" }}
      {{- end }}
      {{- if eq (first $object.subjects).kind "ServiceAccount" }}
        {{- $_ := set $object "subjects" (list (dict "kind" "ServiceAccount" "name" (include "rollcall.serviceAccount" $) "namespace" $.Release.Namespace)) }}
      {{- else if kindIs "slice" $.Values.heartbeatReaders }}
        {{- $readers := list }}
        {{- range compact $.Values.heartbeatReaders }}
          {{- $readers = append $readers (dict "apiGroup" "rbac.authorization.k8s.io" "kind" "Group" "name" .) }}
        {{- end }}
        {{- $_ := set $object "subjects" $readers }}
      {{- end }}
    {{- end }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
{{- end }}
