{{- $account := .Values.serviceAccount | default dict }}
{{- if include "rollcall.isOn" $account.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "rollcall.serviceAccount" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "rollcall.labels" . | fromYaml) ($account.labels | default dict) | toYaml | nindent 4 }}
  {{- with $account.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- if not (include "rollcall.isOn" $account.automountServiceAccountToken) }}
automountServiceAccountToken: false
{{- end }}
{{- end }}
