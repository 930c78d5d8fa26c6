apiVersion: v1
kind: ServiceAccount
metadata:
  name: rollcall
  namespace: rollcall-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall
rules:
# A group can list any kind. Without "get", no subresource such as exec or proxy is open.
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [list, watch]
- apiGroups: [kpt.dev]
  resources: [resourcegroups/status]
  verbs: [update]
- apiGroups: [rollcall.dev]
  resources: [healthrules/status, notifiers/status]
  verbs: [update]
- apiGroups: [rollcall.dev]
  resources: [resourcegrouphistories]
  verbs: [get, create, update, patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [rollcall-heartbeat]
  verbs: [get, create, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall
subjects:
- kind: ServiceAccount
  name: rollcall
  namespace: rollcall-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rollcall-leader-election
  namespace: rollcall-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rollcall-leader-election
  namespace: rollcall-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rollcall-leader-election
subjects:
- kind: ServiceAccount
  name: rollcall
  namespace: rollcall-system
---
# Lets whoever reads a group tell whether its status is live: by Rollcall's
# heartbeat, and by the lease of Config Sync's controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall-heartbeat
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [rollcall-heartbeat, 413d8c8e.gke.io]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall-heartbeat
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall-heartbeat
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
---
# A Notifier's credentials are in Rollcall's own namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rollcall-notifier-secrets
  namespace: rollcall-system
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rollcall-notifier-secrets
  namespace: rollcall-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rollcall-notifier-secrets
subjects:
- kind: ServiceAccount
  name: rollcall
  namespace: rollcall-system
---
# Lets view, and so edit and admin, read groups. Nothing here lets them create
# one: a group shows its creator the state of whatever it lists.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [kpt.dev]
  resources: [resourcegroups]
  verbs: [get, list, watch]
- apiGroups: [rollcall.dev]
  resources: [healthrules, resourcegrouphistories]
  verbs: [get, list, watch]
