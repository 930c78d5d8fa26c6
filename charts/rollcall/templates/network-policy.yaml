{{- if (.Values.networkPolicy).enabled }}
{{- if not .Values.networkPolicy.egress }}
  {{- fail "networkPolicy.egress is empty, so the controller could not reach the API server" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "rollcall.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "rollcall.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- pick .Values.networkPolicy "ingress" "egress" | toYaml | nindent 2 }}
{{- end }}
