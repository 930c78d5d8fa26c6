items:
- decidedBy: kubernetes
  group: ""
  kind: Namespace
  message: ""
  name: shop
  namespace: ""
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: ""
  kind: Namespace
  message: ""
  name: config-management-system
  namespace: ""
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  message: the kind is not served yet
  name: databases.example.com
  namespace: ""
  reason: Installing
  status: InProgress
- decidedBy: kubernetes
  group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  message: the kind is not served yet
  name: queues.example.com
  namespace: ""
  reason: Installing
  status: InProgress
- decidedBy: kubernetes
  group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  message: the kind is not served yet
  name: caches.example.com
  namespace: ""
  reason: Installing
  status: InProgress
- decidedBy: kubernetes
  group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  message: the kind is not served yet
  name: storagebuckets.storage.cnrm.cloud.google.com
  namespace: ""
  reason: Installing
  status: InProgress
- decidedBy: kubernetes
  group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  message: the kind is not served yet
  name: kustomizations.kustomize.toolkit.fluxcd.io
  namespace: ""
  reason: Installing
  status: InProgress
- decidedBy: kubernetes
  group: ""
  kind: ConfigMap
  message: ""
  name: settings
  namespace: shop
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: ""
  kind: ConfigMap
  message: ""
  name: synced
  namespace: shop
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: ""
  kind: ConfigMap
  message: ""
  name: drifting
  namespace: shop
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: ""
  kind: ConfigMap
  message: ""
  name: packaged
  namespace: shop
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: apps
  kind: Deployment
  message: ""
  name: web
  namespace: shop
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: apps
  kind: Deployment
  message: not all pods are available
  name: search
  namespace: shop
  reason: PodsNotReady
  status: InProgress
- decidedBy: kubernetes
  group: apps
  kind: ReplicaSet
  message: not all pods are available
  name: search-5f8fb69975
  namespace: shop
  reason: PodsNotReady
  status: InProgress
- decidedBy: kubernetes
  group: ""
  kind: Pod
  message: '0/3 nodes are available: 3 Insufficient cpu.'
  name: search-5f8fb69975-gvgcj
  namespace: shop
  reason: Unschedulable
  status: Failed
- decidedBy: kubernetes
  group: apps
  kind: StatefulSet
  message: not all pods are of the latest revision
  name: ledger
  namespace: shop
  reason: RollingOut
  status: InProgress
- decidedBy: kubernetes
  group: ""
  kind: Pod
  message: '0/3 nodes are available: 3 Insufficient memory.'
  name: ledger-0
  namespace: shop
  reason: Unschedulable
  status: Failed
- decidedBy: kubernetes
  group: storage.k8s.io
  kind: StorageClass
  message: ""
  name: local
  namespace: ""
  reason: ""
  status: Current
- decidedBy: kubernetes
  group: ""
  kind: PersistentVolumeClaim
  message: no volume is bound to it
  name: scratch
  namespace: shop
  reason: NotBound
  status: InProgress
- decidedBy: kubernetes
  group: ""
  kind: PersistentVolumeClaim
  message: no volume is bound to it
  name: unbound
  namespace: shop
  reason: NotBound
  status: InProgress
- decidedBy: HealthRule/databases
  group: example.com
  kind: Database
  message: ""
  name: primary
  namespace: shop
  reason: ""
  status: Current
- decidedBy: HealthRule/databases
  group: example.com
  kind: Database
  message: the rule's current expression does not hold
  name: joining
  namespace: shop
  reason: RuleNotMet
  status: InProgress
- decidedBy: HealthRule/databases
  group: example.com
  kind: Database
  message: the rule's failed expression holds
  name: fenced
  namespace: shop
  reason: RuleFailed
  status: Failed
- decidedBy: HealthRule/databases
  group: example.com
  kind: Database
  message: the rule's current expression does not hold
  name: standby
  namespace: shop
  reason: RuleNotMet
  status: InProgress
- decidedBy: conventions
  group: example.com
  kind: Cache
  message: ""
  name: sessions
  namespace: shop
  reason: ""
  status: Current
- decidedBy: conventions
  group: example.com
  kind: Queue
  message: ""
  name: ready
  namespace: shop
  reason: ""
  status: Current
- decidedBy: conventions
  group: example.com
  kind: Queue
  message: spec.paused is set
  name: paused
  namespace: shop
  reason: Paused
  status: Current
- decidedBy: conventions
  group: example.com
  kind: Queue
  message: ""
  name: stale
  namespace: shop
  reason: ""
  status: Current
- decidedBy: conventions
  group: example.com
  kind: Queue
  message: no more queues
  name: stalled
  namespace: shop
  reason: QuotaExceeded
  status: Failed
- decidedBy: conventions
  group: example.com
  kind: Queue
  message: status.phase is Sideways; a HealthRule can say what that means
  name: strange
  namespace: shop
  reason: UnrecognizedPhase
  status: Unknown
- decidedBy: conventions
  group: example.com
  kind: Queue
  message: no controller has reported on it yet
  name: silent
  namespace: shop
  reason: NoStatus
  status: InProgress
- decidedBy: annotation
  group: example.com
  kind: Queue
  message: ""
  name: ignored
  namespace: shop
  reason: ""
  status: Current
- decidedBy: built-in/config-connector
  group: storage.cnrm.cloud.google.com
  kind: StorageBucket
  message: Update in progress
  name: assets
  namespace: shop
  reason: Updating
  status: InProgress
- decidedBy: built-in/flux
  group: kustomize.toolkit.fluxcd.io
  kind: Kustomization
  message: ""
  name: applied
  namespace: shop
  reason: ""
  status: Current
- decidedBy: built-in/flux
  group: kustomize.toolkit.fluxcd.io
  kind: Kustomization
  message: condition Ready does not hold
  name: applying
  namespace: shop
  reason: Progressing
  status: InProgress
- decidedBy: built-in/flux
  group: kustomize.toolkit.fluxcd.io
  kind: Kustomization
  message: kustomize build failed
  name: failed
  namespace: shop
  reason: BuildFailed
  status: Failed
