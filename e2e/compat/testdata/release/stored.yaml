apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: Namespace
metadata:
  name: config-management-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databases.example.com
spec:
  group: example.com
  names:
    kind: Database
    plural: databases
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.com
spec:
  group: example.com
  names:
    kind: Queue
    plural: queues
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.example.com
spec:
  group: example.com
  names:
    kind: Cache
    plural: caches
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: storagebuckets.storage.cnrm.cloud.google.com
spec:
  group: storage.cnrm.cloud.google.com
  names:
    kind: StorageBucket
    plural: storagebuckets
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kustomizations.kustomize.toolkit.fluxcd.io
spec:
  group: kustomize.toolkit.fluxcd.io
  names:
    kind: Kustomization
    plural: kustomizations
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: rollcall.dev/v1alpha1
kind: HealthRule
metadata:
  generation: 1
  name: databases
spec:
  apiVersion: example.com/v1
  current: status.role == 'Primary'
  failed: status.role == 'Fenced'
  inProgress: status.role == 'Joining'
  kind: Database
  message: '''the database is '' + status.role'
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: the rule is in force
    observedGeneration: 1
    reason: Accepted
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: rollcall.dev/v1alpha1
kind: HealthRule
metadata:
  generation: 1
  name: databases-shadowed
spec:
  apiVersion: example.com/v1
  current: "true"
  kind: Database
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: the rule databases covers the same kinds, and its name sorts first
    observedGeneration: 1
    reason: Shadowed
    status: "False"
    type: Ready
  observedGeneration: 1
---
apiVersion: rollcall.dev/v1alpha1
kind: HealthRule
metadata:
  generation: 1
  name: caches
spec:
  apiVersion: example.com/v1
  current: '''warm'''
  kind: Cache
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:14Z"
    message: 'spec.current: 1:1: gives string, want bool'
    observedGeneration: 1
    reason: InvalidRule
    status: "False"
    type: Ready
  observedGeneration: 1
---
apiVersion: rollcall.dev/v1alpha1
kind: HealthRule
metadata:
  generation: 1
  name: configmaps
spec:
  apiVersion: v1
  current: "false"
  kind: ConfigMap
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: 'ConfigMap: only the metadata of this kind is watched'
    observedGeneration: 1
    reason: MetadataOnly
    status: "False"
    type: Ready
  observedGeneration: 1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: root-sync
    configmanagement.gke.io/token: 9fceb02d0ae598e95dc970b74767f19372d61af8
  name: synced
  namespace: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    client.lifecycle.config.k8s.io/mutation: ignore
    config.k8s.io/owning-inventory: root-sync
    configmanagement.gke.io/token: 9fceb02d0ae598e95dc970b74767f19372d61af8
  name: drifting
  namespace: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: package
  name: packaged
  namespace: shop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - image: web:1
        name: web
status:
  availableReplicas: 1
  conditions:
  - reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  - reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: shop
spec:
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
    spec:
      containers:
      - image: search:1
        name: search
status:
  conditions:
  - reason: ReplicaSetUpdated
    status: "True"
    type: Progressing
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  labels:
    app: search
    pod-template-hash: 5f8fb69975
  name: search-5f8fb69975
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: search
spec:
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
    spec:
      containers:
      - image: search:1
        name: search
status:
  observedGeneration: 1
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: search
    pod-template-hash: 5f8fb69975
  name: search-5f8fb69975-gvgcj
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: ReplicaSet
    name: search-5f8fb69975
spec:
  containers:
  - image: search:1
    name: search
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: '0/3 nodes are available: 3 Insufficient cpu.'
    reason: Unschedulable
    status: "False"
    type: PodScheduled
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    status: "False"
    type: Ready
  phase: Pending
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
  namespace: shop
spec:
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      containers:
      - image: ledger:1
        name: ledger
status:
  currentRevision: ledger-789764fdd5
  observedGeneration: 1
  replicas: 1
  updateRevision: ledger-789764fdd5
  updatedReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: ledger
    controller-revision-hash: ledger-789764fdd5
  name: ledger-0
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: StatefulSet
    name: ledger
spec:
  containers:
  - image: ledger:1
    name: ledger
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: '0/3 nodes are available: 3 Insufficient memory.'
    reason: Unschedulable
    status: "False"
    type: PodScheduled
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    status: "False"
    type: Ready
  phase: Pending
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
provisioner: example.com/local
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: scratch
  namespace: shop
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: local
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: unbound
  namespace: shop
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: ""
---
apiVersion: example.com/v1
kind: Database
metadata:
  name: primary
  namespace: shop
status:
  role: Primary
---
apiVersion: example.com/v1
kind: Database
metadata:
  name: joining
  namespace: shop
status:
  role: Joining
---
apiVersion: example.com/v1
kind: Database
metadata:
  name: fenced
  namespace: shop
status:
  role: Fenced
---
apiVersion: example.com/v1
kind: Database
metadata:
  name: standby
  namespace: shop
status:
  role: Standby
---
apiVersion: example.com/v1
kind: Cache
metadata:
  name: sessions
  namespace: shop
status:
  phase: Ready
---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: ready
  namespace: shop
status:
  conditions:
  - status: "True"
    type: Ready
---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: paused
  namespace: shop
spec:
  paused: true
status:
  conditions:
  - status: "True"
    type: Ready
---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: stale
  namespace: shop
status:
  conditions:
  - status: "True"
    type: Ready
  observedGeneration: 0
---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: stalled
  namespace: shop
status:
  conditions:
  - message: no more queues
    reason: QuotaExceeded
    status: "True"
    type: Stalled
---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: strange
  namespace: shop
status:
  phase: Sideways
---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: silent
  namespace: shop
status:
  conditions: []
---
apiVersion: example.com/v1
kind: Queue
metadata:
  annotations:
    rollcall.dev/health: ignore
  name: ignored
  namespace: shop
status:
  phase: Failed
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: StorageBucket
metadata:
  name: assets
  namespace: shop
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: Update in progress
    reason: Updating
    status: "False"
    type: Ready
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: applied
  namespace: shop
status:
  conditions:
  - reason: ReconciliationSucceeded
    status: "True"
    type: Ready
  inventory:
    entries:
    - id: shop_web_apps_Deployment
      v: v1
    - id: shop_settings__ConfigMap
      v: v1
  lastAppliedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  lastAttemptedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: applying
  namespace: shop
status:
  conditions:
  - reason: Progressing
    status: Unknown
    type: Ready
  inventory:
    entries:
    - id: shop_web_apps_Deployment
      v: v1
    - id: shop_settings__ConfigMap
      v: v1
  lastAppliedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  lastAttemptedRevision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: failed
  namespace: shop
status:
  conditions:
  - message: kustomize build failed
    reason: BuildFailed
    status: "False"
    type: Ready
  inventory:
    entries:
    - id: shop_web_apps_Deployment
      v: v1
    - id: shop_settings__ConfigMap
      v: v1
  lastAppliedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  lastAttemptedRevision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
  observedGeneration: 1
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  labels:
    app.kubernetes.io/managed-by: configmanagement.gke.io
    cli-utils.sigs.k8s.io/inventory-id: root-sync
  name: root-sync
  namespace: config-management-system
spec:
  resources:
  - kind: ConfigMap
    name: synced
    namespace: shop
  - kind: ConfigMap
    name: drifting
    namespace: shop
  - kind: ConfigMap
    name: pruned
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: 3/3 current
    reason: AllCurrent
    status: "True"
    type: Ready
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    reason: ByAnotherWriter
    status: "True"
    type: Audited
  observedGeneration: 1
  resourceStatuses:
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    name: synced
    namespace: shop
    reconcile: Succeeded
    sourceHash: 9fceb02
    status: Current
    strategy: Apply
  - actuation: Skipped
    group: ""
    kind: ConfigMap
    name: drifting
    namespace: shop
    reconcile: Succeeded
    sourceHash: 9fceb02
    status: Current
    strategy: Apply
  - actuation: Succeeded
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: the object does not exist
      reason: NotFound
      status: "False"
      type: Healthy
    group: ""
    kind: ConfigMap
    name: pruned
    namespace: shop
    reconcile: Succeeded
    status: NotFound
    strategy: Delete
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: cycle-a
  namespace: shop
spec:
  subgroups:
  - name: cycle-b
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: shop/cycle-a -> shop/cycle-b -> shop/cycle-a
    reason: SubgroupCycle
    status: "True"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: '0/1 current; ResourceGroup shop/cycle-b: SubgroupCycle'
    reason: Unknown
    status: "False"
    type: Ready
  observedGeneration: 1
  subgroupStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: this subgroup leads back to the group that lists it
      reason: SubgroupCycle
      status: Unknown
      type: Healthy
    name: cycle-b
    namespace: ""
    status: Unknown
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: cycle-b
  namespace: shop
spec:
  subgroups:
  - name: cycle-a
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: shop/cycle-b -> shop/cycle-a -> shop/cycle-b
    reason: SubgroupCycle
    status: "True"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: '0/1 current; ResourceGroup shop/cycle-a: SubgroupCycle'
    reason: Unknown
    status: "False"
    type: Ready
  observedGeneration: 1
  subgroupStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: this subgroup leads back to the group that lists it
      reason: SubgroupCycle
      status: Unknown
      type: Healthy
    name: cycle-a
    namespace: ""
    status: Unknown
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  annotations:
    configsync.gke.io/status: disabled
  generation: 1
  name: disabled
  namespace: shop
spec:
  resources:
  - kind: ConfigMap
    name: settings
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: empty
  namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: 0/0 current
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: failed
  namespace: shop
spec:
  resources:
  - group: apps
    kind: StatefulSet
    name: ledger
  - group: example.com
    kind: Database
    name: fenced
  - group: example.com
    kind: Queue
    name: stalled
  - kind: ConfigMap
    name: settings
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: The following components failed:apps/StatefulSet/shop/ledger, example.com/Database/shop/fenced,
      example.com/Queue/shop/stalled
    reason: ComponentFailed
    status: "True"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: '1/4 current; StatefulSet shop/ledger: Unschedulable (+2 more)'
    reason: Failed
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: 'pod ledger-0: 0/3 nodes are available: 3 Insufficient memory.'
      reason: Unschedulable
      status: "False"
      type: Healthy
    group: apps
    kind: StatefulSet
    name: ledger
    namespace: ""
    status: Failed
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: the database is Fenced
      reason: RuleFailed
      status: "False"
      type: Healthy
    group: example.com
    kind: Database
    name: fenced
    namespace: ""
    status: Failed
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: no more queues
      reason: QuotaExceeded
      status: "False"
      type: Healthy
    group: example.com
    kind: Queue
    name: stalled
    namespace: ""
    status: Failed
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: ""
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: in-progress
  namespace: shop
spec:
  resources:
  - group: apps
    kind: Deployment
    name: search
  - kind: PersistentVolumeClaim
    name: unbound
  - group: example.com
    kind: Database
    name: joining
  - group: example.com
    kind: Database
    name: standby
  - group: example.com
    kind: Queue
    name: stale
  - group: storage.cnrm.cloud.google.com
    kind: StorageBucket
    name: assets
  - group: example.com
    kind: Queue
    name: silent
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: '0/7 current; Deployment shop/search: Unschedulable (+6 more)'
    reason: InProgress
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: 'pod search-5f8fb69975-gvgcj: 0/3 nodes are available: 3 Insufficient
        cpu.'
      reason: Unschedulable
      status: "False"
      type: Healthy
    group: apps
    kind: Deployment
    name: search
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: no volume is bound to it
      reason: NotBound
      status: "False"
      type: Healthy
    group: ""
    kind: PersistentVolumeClaim
    name: unbound
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: the database is Joining
      reason: RuleInProgress
      status: "False"
      type: Healthy
    group: example.com
    kind: Database
    name: joining
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: the database is Standby
      reason: RuleNotMet
      status: "False"
      type: Healthy
    group: example.com
    kind: Database
    name: standby
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: the status is about an older spec
      reason: LatestGenerationNotObserved
      status: "False"
      type: Healthy
    group: example.com
    kind: Queue
    name: stale
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: Update in progress
      reason: Updating
      status: "False"
      type: Healthy
    - lastTransitionTime: "2020-01-01T00:00:00Z"
      message: Update in progress
      reason: Updating
      status: "False"
      type: Ready
    group: storage.cnrm.cloud.google.com
    kind: StorageBucket
    name: assets
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: no controller has reported on it yet
      reason: NoStatus
      status: "False"
      type: Healthy
    group: example.com
    kind: Queue
    name: silent
    namespace: ""
    status: InProgress
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  annotations:
    rollcall.dev/source-status: '{"group":"kustomize.toolkit.fluxcd.io","kind":"Kustomization","namespace":"shop","name":"applied","status":"Current"}'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: rollcall.dev
  name: kustomization-applied
  namespace: shop
spec:
  descriptor:
    revision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
    type: Kustomization
  resources:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: 2/2 current
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    status: Current
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  annotations:
    rollcall.dev/source-status: '{"group":"kustomize.toolkit.fluxcd.io","kind":"Kustomization","namespace":"shop","name":"applying","status":"InProgress","reason":"NotApplied","message":"Flux
      has not yet applied the newest revision and spec"}'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: rollcall.dev
  name: kustomization-applying
  namespace: shop
spec:
  descriptor:
    revision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
    type: Kustomization
  resources:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: '2/2 current; Kustomization shop/applying: NotApplied'
    reason: InProgress
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    status: Current
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  annotations:
    rollcall.dev/source-status: '{"group":"kustomize.toolkit.fluxcd.io","kind":"Kustomization","namespace":"shop","name":"failed","status":"Failed","reason":"BuildFailed","message":"kustomize
      build failed"}'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: rollcall.dev
  name: kustomization-failed
  namespace: shop
spec:
  descriptor:
    revision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
    type: Kustomization
  resources:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: The following components failed:kustomize.toolkit.fluxcd.io/Kustomization/shop/failed
    reason: ComponentFailed
    status: "True"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: '2/2 current; Kustomization shop/failed: BuildFailed'
    reason: Failed
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    status: Current
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: not-found
  namespace: shop
spec:
  resources:
  - kind: ConfigMap
    name: absent
  - group: apps
    kind: Deploymnet
    name: web
  - group: absent.example.com
    kind: Widget
    name: widget
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: '0/3 current; ConfigMap shop/absent: NotFound (+2 more)'
    reason: NotFound
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object does not exist
      reason: NotFound
      status: "False"
      type: Healthy
    group: ""
    kind: ConfigMap
    name: absent
    namespace: ""
    status: NotFound
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: 'no such kind is served: Deploymnet.apps; did you mean Deployment?'
      reason: KindNotServed
      status: "False"
      type: Healthy
    group: apps
    kind: Deploymnet
    name: web
    namespace: ""
    status: NotFound
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: 'no such kind is served: Widget.absent.example.com'
      reason: KindNotServed
      status: "False"
      type: Healthy
    group: absent.example.com
    kind: Widget
    name: widget
    namespace: ""
    status: NotFound
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  annotations:
    compat.rollcall.dev/padding: "1240000"
  generation: 1
  name: oversized
  namespace: shop
spec:
  descriptor:
    type: padded
  resources:
  - group: example.com
    kind: Queue
    name: stalled
  - kind: ConfigMap
    name: absent
  - kind: ConfigMap
    name: settings
  - kind: ConfigMap
    name: synced
  - kind: ConfigMap
    name: packaged
  - group: apps
    kind: Deployment
    name: web
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: The following components failed:example.com/Queue/shop/stalled
    reason: ComponentFailed
    status: "True"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: '4/6 current; Queue shop/stalled: QuotaExceeded (+1 more); 2 entries
      omitted to fit the size limit'
    reason: Failed
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      reason: QuotaExceeded
      status: "False"
      type: Healthy
    group: example.com
    kind: Queue
    name: stalled
    namespace: ""
    status: Failed
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      reason: NotFound
      status: "False"
      type: Healthy
    group: ""
    kind: ConfigMap
    name: absent
    namespace: ""
    status: NotFound
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: ""
    status: Current
  - group: ""
    kind: ConfigMap
    name: synced
    namespace: ""
    sourceHash: 9fceb02
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  annotations:
    compat.rollcall.dev/padding: "1250000"
  generation: 1
  name: oversized-ready
  namespace: shop
spec:
  descriptor:
    type: padded
  resources:
  - kind: ConfigMap
    name: settings
  - group: apps
    kind: Deployment
    name: web
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: 2/2 current; 2 entries omitted to fit the size limit
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  labels:
    cli-utils.sigs.k8s.io/inventory-id: package
  name: package
  namespace: shop
spec:
  resources:
  - kind: ConfigMap
    name: packaged
    namespace: shop
  - kind: ConfigMap
    name: synced
    namespace: shop
  - kind: ConfigMap
    name: settings
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: 3/3 current
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    name: packaged
    namespace: shop
    reconcile: Succeeded
    status: Current
    strategy: Apply
  - actuation: Succeeded
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object belongs to another inventory, root-sync
      reason: Overlap
      status: "True"
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: synced
    namespace: shop
    reconcile: Succeeded
    sourceHash: 9fceb02
    status: Current
    strategy: Apply
  - actuation: Succeeded
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object has no annotation config.k8s.io/owning-inventory, so its
        owner is not known
      reason: Unknown
      status: Unknown
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    reconcile: Succeeded
    status: Current
    strategy: Apply
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: parent-failed
  namespace: shop
spec:
  subgroups:
  - name: parent-ready
  - name: empty
  - name: failed
  - name: unknown
  - name: absent
  - name: disabled
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:19Z"
    message: The following components failed:kpt.dev/ResourceGroup/shop/failed
    reason: ComponentFailed
    status: "True"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: '2/6 current; ResourceGroup shop/failed: SubgroupStalled (+3 more)'
    reason: Failed
    status: "False"
    type: Ready
  observedGeneration: 1
  subgroupStatuses:
  - name: parent-ready
    namespace: ""
    status: Current
  - name: empty
    namespace: ""
    status: Current
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: the subgroup is stalled; its own status says why
      reason: SubgroupStalled
      status: "False"
      type: Healthy
    name: failed
    namespace: ""
    status: Failed
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: the subgroup is not ready; its own status says why
      reason: SubgroupNotReady
      status: "False"
      type: Healthy
    name: unknown
    namespace: ""
    status: InProgress
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: the object does not exist
      reason: NotFound
      status: "False"
      type: Healthy
    name: absent
    namespace: ""
    status: NotFound
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:15Z"
      message: the subgroup is not ready; its own status says why
      reason: SubgroupNotReady
      status: "False"
      type: Healthy
    name: disabled
    namespace: ""
    status: InProgress
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: parent-ready
  namespace: shop
spec:
  resources:
  - group: kpt.dev
    kind: ResourceGroup
    name: spellings
  subgroups:
  - name: empty
  - name: oversized-ready
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:15Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:19Z"
    message: 3/3 current
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - group: kpt.dev
    kind: ResourceGroup
    name: spellings
    namespace: ""
    status: Current
  subgroupStatuses:
  - name: empty
    namespace: ""
    status: Current
  - name: oversized-ready
    namespace: ""
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: ready
  namespace: shop
spec:
  descriptor:
    description: The shop
    links:
    - description: Runbook
      url: https://example.com/shop
    revision: 4f2a9c1
    type: application
  resources:
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
  - kind: ConfigMap
    name: settings
  - kind: PersistentVolumeClaim
    name: scratch
  - group: batch
    kind: Job
    name: migrate
  - group: example.com
    kind: Database
    name: primary
  - group: example.com
    kind: Queue
    name: ready
  - group: example.com
    kind: Queue
    name: paused
  - group: example.com
    kind: Queue
    name: ignored
  - group: apiextensions.k8s.io
    kind: CustomResourceDefinition
    name: queues.example.com
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:17Z"
    message: 9/9 current
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - group: apps
    kind: Deployment
    name: web
    namespace: shop
    status: Current
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: ""
    status: Current
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: StorageClass local binds it once a pod uses it
      reason: WaitForFirstConsumer
      status: "True"
      type: Healthy
    group: ""
    kind: PersistentVolumeClaim
    name: scratch
    namespace: ""
    status: Current
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: the Job completed, so its removal by ttlSecondsAfterFinished is expected
      reason: JobCompleted
      status: "True"
      type: Healthy
    group: batch
    kind: Job
    name: migrate
    namespace: ""
    status: Current
  - group: example.com
    kind: Database
    name: primary
    namespace: ""
    status: Current
  - group: example.com
    kind: Queue
    name: ready
    namespace: ""
    status: Current
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:17Z"
      message: spec.paused is set
      reason: Paused
      status: "True"
      type: Healthy
    group: example.com
    kind: Queue
    name: paused
    namespace: ""
    status: Current
  - group: example.com
    kind: Queue
    name: ignored
    namespace: ""
    status: Current
  - group: apiextensions.k8s.io
    kind: CustomResourceDefinition
    name: queues.example.com
    namespace: ""
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: spellings
  namespace: shop
spec:
  resources:
  - group: apps/v1
    kind: deployments
    name: web
  - kind: deploy
    name: ' web '
  - group: core
    kind: cm
    name: settings
  - group: v1
    kind: configmap
    name: settings
  - kind: Namespace
    name: shop
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: 3/3 current
    reason: AllCurrent
    status: "True"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - group: apps/v1
    kind: deployments
    name: web
    namespace: ""
    status: Current
  - group: ""
    kind: deploy
    name: ' web '
    namespace: ""
    status: Current
  - group: core
    kind: cm
    name: settings
    namespace: ""
    status: Current
  - group: v1
    kind: configmap
    name: settings
    namespace: ""
    status: Current
  - group: ""
    kind: Namespace
    name: shop
    namespace: shop
    status: Current
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  labels:
    app.kubernetes.io/managed-by: configmanagement.gke.io
    cli-utils.sigs.k8s.io/inventory-id: root-sync
  name: sync-applying
  namespace: shop
spec:
  resources:
  - kind: ConfigMap
    name: synced
    namespace: shop
  - kind: ConfigMap
    name: packaged
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: '0/2 current; ConfigMap shop/synced: ApplyPending (+1 more)'
    reason: Applying
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - actuation: Pending
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer has yet to apply this object
      reason: ApplyPending
      status: Unknown
      type: Healthy
    group: ""
    kind: ConfigMap
    name: synced
    namespace: shop
    reconcile: Pending
    sourceHash: 9fceb02
    status: Unknown
    strategy: Apply
  - actuation: Pending
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer has yet to delete this object
      reason: DeletePending
      status: Unknown
      type: Healthy
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object belongs to another inventory, package
      reason: Overlap
      status: "True"
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: packaged
    namespace: shop
    reconcile: Pending
    status: Unknown
    strategy: Delete
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  labels:
    app.kubernetes.io/managed-by: configmanagement.gke.io
    cli-utils.sigs.k8s.io/inventory-id: root-sync
  name: sync-failed
  namespace: shop
spec:
  resources:
  - kind: ConfigMap
    name: synced
    namespace: shop
  - kind: ConfigMap
    name: packaged
    namespace: shop
  - kind: ConfigMap
    name: settings
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: '0/3 current; ConfigMap shop/synced: ApplyFailed (+2 more)'
    reason: Unknown
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - actuation: Failed
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer failed to apply this object
      reason: ApplyFailed
      status: Unknown
      type: Healthy
    group: ""
    kind: ConfigMap
    name: synced
    namespace: shop
    reconcile: Skipped
    sourceHash: 9fceb02
    status: Unknown
    strategy: Apply
  - actuation: Failed
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer failed to delete this object
      reason: DeleteFailed
      status: Unknown
      type: Healthy
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object belongs to another inventory, package
      reason: Overlap
      status: "True"
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: packaged
    namespace: shop
    reconcile: Skipped
    status: Unknown
    strategy: Delete
  - actuation: Skipped
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer chose not to apply this object
      reason: ApplySkipped
      status: Unknown
      type: Healthy
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object has no annotation config.k8s.io/owning-inventory, so its
        owner is not known
      reason: Unknown
      status: Unknown
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    reconcile: Skipped
    status: Unknown
    strategy: Apply
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  labels:
    app.kubernetes.io/managed-by: configmanagement.gke.io
    cli-utils.sigs.k8s.io/inventory-id: root-sync
  name: sync-pruning
  namespace: shop
spec:
  resources:
  - kind: ConfigMap
    name: synced
    namespace: shop
  - kind: ConfigMap
    name: packaged
    namespace: shop
  - kind: ConfigMap
    name: settings
    namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: '1/3 current; ConfigMap shop/settings: UnknownActuation (+1 more)'
    reason: Unknown
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - actuation: Skipped
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer chose not to delete this object
      reason: DeleteSkipped
      status: Unknown
      type: Healthy
    group: ""
    kind: ConfigMap
    name: synced
    namespace: shop
    reconcile: Skipped
    sourceHash: 9fceb02
    status: Unknown
    strategy: Delete
  - actuation: Succeeded
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer pruned this object, but it still exists
      reason: StillExists
      status: "True"
      type: Healthy
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object belongs to another inventory, package
      reason: Overlap
      status: "True"
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: packaged
    namespace: shop
    reconcile: Failed
    status: Current
    strategy: Delete
  - actuation: Postponed
    conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the syncer reports the actuation "Postponed", which Rollcall does not
        know
      reason: UnknownActuation
      status: Unknown
      type: Healthy
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the object has no annotation config.k8s.io/owning-inventory, so its
        owner is not known
      reason: Unknown
      status: Unknown
      type: OwnershipOverlap
    group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    reconcile: Pending
    status: Unknown
    strategy: Apply
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  generation: 1
  name: unknown
  namespace: shop
spec:
  resources:
  - group: example.com
    kind: Queue
    name: strange
  - group: example.com
    kind: Cache
    name: sessions
  - kind: Secret
    name: forbidden
  - kind: Binding
    name: unwatchable
status:
  conditions:
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: finish reconciling
    reason: FinishReconciling
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-25T12:12:16Z"
    message: '0/4 current; Queue shop/strange: UnrecognizedPhase (+3 more)'
    reason: Unknown
    status: "False"
    type: Ready
  observedGeneration: 1
  resourceStatuses:
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: status.phase is Sideways; a HealthRule can say what that means
      reason: UnrecognizedPhase
      status: Unknown
      type: Healthy
    group: example.com
    kind: Queue
    name: strange
    namespace: ""
    status: Unknown
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: 'rule caches: spec.current: 1:1: gives string, want bool'
      reason: InvalidRule
      status: Unknown
      type: Healthy
    group: example.com
    kind: Cache
    name: sessions
    namespace: ""
    status: Unknown
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: 'Rollcall needs permission to list and watch secrets: injected by the
        proxy'
      reason: Forbidden
      status: Unknown
      type: Healthy
    group: ""
    kind: Secret
    name: forbidden
    namespace: ""
    status: Unknown
  - conditions:
    - lastTransitionTime: "2026-12-25T12:12:16Z"
      message: the API server cannot list and watch bindings
      reason: NotWatchable
      status: Unknown
      type: Healthy
    group: ""
    kind: Binding
    name: unwatchable
    namespace: ""
    status: Unknown
