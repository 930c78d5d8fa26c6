{{/* The controller's arguments, as a YAML list. */}}
{{- define "rollcall.arguments" -}}
{{- $args := list "--enable-leader-election" -}}
{{- /* Without the flag, the controller does not complain of a missing agent. */ -}}
{{- $exporters := .Values.exporters | default list | compact | join "," -}}
{{- if or .Values.agent.enabled (ne $exporters "ocagent,prometheus") -}}
  {{- $args = append $args (printf "--metrics-exporters=%s" $exporters) -}}
{{- end -}}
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
{{- with .Values.stuckAfter -}}
  {{- $args = append $args (printf "--stuck-after=%s" .) -}}
{{- end -}}
{{- with .Values.mirrors | default list | compact -}}
  {{- $args = append $args (printf "--mirror=%s" (join "," .)) -}}
{{- end -}}
{{- with .Values.propagateLabels | default list | compact -}}
  {{- $args = append $args (printf "--propagate-labels=%s" (join "," .)) -}}
{{- end -}}
{{- concat $args (.Values.extraArgs | default list) | toYaml -}}
{{- end -}}
