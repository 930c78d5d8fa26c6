{{- if (.Values.rbac).writeGroups }}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "Role" "ClusterRole" (not (empty .Values.singleNamespace)) }}
metadata:
  name: {{ include "rollcall.name" . }}-write-groups
  {{- if .Values.singleNamespace }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
    {{- if not .Values.singleNamespace }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
  # Without the status, so that nobody can write their own Ready.
  - apiGroups: [kpt.dev]
    resources: [resourcegroups]
    verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
