{{/* Fails on values that the schema allows but that cannot work together. */}}
{{- define "rollcall.check" -}}
{{- $exporters := .Values.exporters | default list -}}
{{- if not .Values.image -}}
  {{- fail "image is not set: push one with `make image PUSH=ref`, then pass --set image=ref" -}}
{{- end -}}
{{- if and (has "helm" (.Values.mirrors | default list)) (not .Values.singleNamespace) (not (kindIs "slice" .Values.trustedNamespaces)) -}}
  {{- fail "mirrors has helm, and whoever can create a Secret can forge a release: set trustedNamespaces or singleNamespace" -}}
{{- end -}}
{{- if and .Values.monitoring.enabled (not (has "prometheus" $exporters)) -}}
  {{- fail "monitoring.enabled needs prometheus among the exporters" -}}
{{- end -}}
{{- if and .Values.agent.enabled (not (or (has "ocagent" $exporters) (has "otlp" $exporters))) -}}
  {{- fail "agent.enabled needs ocagent or otlp among the exporters" -}}
{{- end -}}
{{- end -}}

{{/* The controller's arguments, as a YAML list. */}}
{{- define "rollcall.arguments" -}}
{{- $args := list "--enable-leader-election" -}}
{{- $args = append $args (printf "--metrics-exporters=%s" (.Values.exporters | default list | compact | join ",")) -}}
{{- if .Values.singleNamespace -}}
  {{- $args = append $args (printf "--namespace=%s" .Release.Namespace) -}}
{{- end -}}
{{- if kindIs "slice" .Values.trustedNamespaces -}}
  {{- $args = append $args (printf "--trusted-namespaces=%s" (.Values.trustedNamespaces | compact | join ",")) -}}
{{- end -}}
{{- if not (kindIs "invalid" .Values.maxNamespaceMembers) -}}
  {{- $args = append $args (printf "--max-namespace-members=%d" (int .Values.maxNamespaceMembers)) -}}
{{- end -}}
{{- with .Values.watchFilter -}}
  {{- $args = append $args (printf "--watch-filter=%s" .) -}}
{{- end -}}
{{- with .Values.mirrors | default list | compact -}}
  {{- $args = append $args (printf "--mirror=%s" (join "," .)) -}}
{{- end -}}
{{- with .Values.propagateLabels | default list | compact -}}
  {{- $args = append $args (printf "--propagate-labels=%s" (join "," .)) -}}
{{- end -}}
{{- concat $args (.Values.extraArgs | default list) | toYaml -}}
{{- end -}}
