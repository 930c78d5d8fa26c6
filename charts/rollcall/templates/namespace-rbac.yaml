{{- /* A Role cannot grant to list or watch a namespace, only to get its own. */}}
{{- if and (include "rollcall.isOn" (.Values.rbac).create) .Values.singleNamespace (.Values.mirrors | default list | compact) (.Values.propagateLabels | default list | compact) }}
{{- $name := include "rollcall.name" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-namespace
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-namespace
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-namespace
subjects:
  - kind: ServiceAccount
    name: {{ include "rollcall.serviceAccount" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
