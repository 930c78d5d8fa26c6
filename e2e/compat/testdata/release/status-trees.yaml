items:
- current: 1
  members:
  - group: apps
    kind: StatefulSet
    message: 'pod ledger-0: 0/3 nodes are available: 3 Insufficient memory.'
    name: ledger
    namespace: ""
    reason: Unschedulable
    since: "2026-12-25T12:12:17Z"
    status: Failed
  - group: example.com
    kind: Database
    message: the database is Fenced
    name: fenced
    namespace: ""
    reason: RuleFailed
    since: "2026-12-25T12:12:17Z"
    status: Failed
  - group: example.com
    kind: Queue
    message: no more queues
    name: stalled
    namespace: ""
    reason: QuotaExceeded
    since: "2026-12-25T12:12:17Z"
    status: Failed
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: ""
    status: Current
  message: '1/4 current; StatefulSet shop/ledger: Unschedulable (+2 more)'
  name: failed
  namespace: shop
  reason: Failed
  since: "2026-12-25T12:12:17Z"
  status: Failed
  total: 4
- current: 4
  members:
  - group: example.com
    kind: Queue
    name: stalled
    namespace: ""
    reason: QuotaExceeded
    since: "2026-12-25T12:12:16Z"
    status: Failed
  - group: ""
    kind: ConfigMap
    name: absent
    namespace: ""
    reason: NotFound
    since: "2026-12-25T12:12:16Z"
    status: NotFound
  - group: ""
    kind: ConfigMap
    message: the group's status has no entry for it
    name: packaged
    namespace: ""
    reason: NoStatus
    status: Unknown
  - group: apps
    kind: Deployment
    message: the group's status has no entry for it
    name: web
    namespace: ""
    reason: NoStatus
    status: Unknown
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
  message: '4/6 current; Queue shop/stalled: QuotaExceeded (+1 more); 2 entries omitted
    to fit the size limit'
  name: oversized
  namespace: shop
  reason: Failed
  since: "2026-12-25T12:12:16Z"
  status: Failed
  total: 6
- current: 0
  members:
  - actuation: Failed
    group: ""
    kind: ConfigMap
    message: the syncer failed to apply this object
    name: synced
    namespace: shop
    reason: ApplyFailed
    since: "2026-12-25T12:12:16Z"
    sourceHash: 9fceb02
    status: Unknown
    strategy: Apply
  - actuation: Failed
    group: ""
    kind: ConfigMap
    message: the syncer failed to delete this object
    name: packaged
    namespace: shop
    reason: DeleteFailed
    since: "2026-12-25T12:12:16Z"
    status: Unknown
    strategy: Delete
  - actuation: Skipped
    group: ""
    kind: ConfigMap
    message: the syncer chose not to apply this object
    name: settings
    namespace: shop
    reason: ApplySkipped
    since: "2026-12-25T12:12:16Z"
    status: Unknown
    strategy: Apply
  message: '0/3 current; ConfigMap shop/synced: ApplyFailed (+2 more)'
  name: sync-failed
  namespace: shop
  reason: ApplyFailed
  since: "2026-12-25T12:12:16Z"
  status: Failed
  total: 3
- current: 0
  message: 'its subgroups form a cycle: shop/cycle-a -> shop/cycle-b -> shop/cycle-a'
  name: cycle-a
  namespace: shop
  reason: SubgroupCycle
  status: Failed
  subgroups:
  - current: 0
    message: 'its subgroups form a cycle: shop/cycle-b -> shop/cycle-a -> shop/cycle-b'
    name: cycle-b
    namespace: shop
    reason: SubgroupCycle
    status: Failed
    subgroups:
    - current: 0
      message: this subgroup leads back to the group that lists it
      name: cycle-a
      namespace: shop
      reason: SubgroupCycle
      repeated: true
      since: "2026-12-25T12:12:15Z"
      status: Unknown
      total: 0
    total: 1
  total: 1
- current: 0
  message: 'its subgroups form a cycle: shop/cycle-b -> shop/cycle-a -> shop/cycle-b'
  name: cycle-b
  namespace: shop
  reason: SubgroupCycle
  status: Failed
  subgroups:
  - current: 0
    message: 'its subgroups form a cycle: shop/cycle-a -> shop/cycle-b -> shop/cycle-a'
    name: cycle-a
    namespace: shop
    reason: SubgroupCycle
    status: Failed
    subgroups:
    - current: 0
      message: this subgroup leads back to the group that lists it
      name: cycle-b
      namespace: shop
      reason: SubgroupCycle
      repeated: true
      since: "2026-12-25T12:12:15Z"
      status: Unknown
      total: 0
    total: 1
  total: 1
- current: 2
  members:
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
  message: '2/2 current; Kustomization shop/failed: BuildFailed'
  name: kustomization-failed
  namespace: shop
  reason: Failed
  revision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
  since: "2026-12-25T12:12:17Z"
  source:
    group: kustomize.toolkit.fluxcd.io
    kind: Kustomization
    message: kustomize build failed
    name: failed
    namespace: shop
    reason: BuildFailed
    status: Failed
  status: Failed
  total: 2
- current: 2
  message: '2/6 current; ResourceGroup shop/failed: SubgroupStalled (+3 more)'
  name: parent-failed
  namespace: shop
  reason: Failed
  since: "2026-12-25T12:12:15Z"
  status: Failed
  subgroups:
  - current: 1
    members:
    - group: apps
      kind: StatefulSet
      message: 'pod ledger-0: 0/3 nodes are available: 3 Insufficient memory.'
      name: ledger
      namespace: ""
      reason: Unschedulable
      since: "2026-12-25T12:12:17Z"
      status: Failed
    - group: example.com
      kind: Database
      message: the database is Fenced
      name: fenced
      namespace: ""
      reason: RuleFailed
      since: "2026-12-25T12:12:17Z"
      status: Failed
    - group: example.com
      kind: Queue
      message: no more queues
      name: stalled
      namespace: ""
      reason: QuotaExceeded
      since: "2026-12-25T12:12:17Z"
      status: Failed
    - group: ""
      kind: ConfigMap
      name: settings
      namespace: ""
      status: Current
    message: '1/4 current; StatefulSet shop/ledger: Unschedulable (+2 more)'
    name: failed
    namespace: shop
    reason: Failed
    since: "2026-12-25T12:12:17Z"
    status: Failed
    total: 4
  - current: 0
    message: no such group
    name: absent
    namespace: shop
    reason: NotFound
    status: NotFound
    total: 0
  - current: 0
    members:
    - group: ""
      kind: ConfigMap
      name: settings
      namespace: ""
      reason: StatusDisabled
      status: Unknown
    message: the annotation configsync.gke.io/status turns this group's status off
    name: disabled
    namespace: shop
    reason: StatusDisabled
    status: Unknown
    total: 1
  - current: 0
    members:
    - group: example.com
      kind: Queue
      message: status.phase is Sideways; a HealthRule can say what that means
      name: strange
      namespace: ""
      reason: UnrecognizedPhase
      since: "2026-12-25T12:12:16Z"
      status: Unknown
    - group: example.com
      kind: Cache
      message: 'rule caches: spec.current: 1:1: gives string, want bool'
      name: sessions
      namespace: ""
      reason: InvalidRule
      since: "2026-12-25T12:12:16Z"
      status: Unknown
    - group: ""
      kind: Secret
      message: 'Rollcall needs permission to list and watch secrets: injected by the
        proxy'
      name: forbidden
      namespace: ""
      reason: Forbidden
      since: "2026-12-25T12:12:16Z"
      status: Unknown
    - group: ""
      kind: Binding
      message: the API server cannot list and watch bindings
      name: unwatchable
      namespace: ""
      reason: NotWatchable
      since: "2026-12-25T12:12:16Z"
      status: Unknown
    message: '0/4 current; Queue shop/strange: UnrecognizedPhase (+3 more)'
    name: unknown
    namespace: shop
    reason: Unknown
    since: "2026-12-25T12:12:16Z"
    status: NotReady
    total: 4
  - current: 0
    message: 0/0 current
    name: empty
    namespace: shop
    reason: AllCurrent
    repeated: true
    since: "2026-12-25T12:12:15Z"
    status: Ready
    total: 0
  - current: 3
    message: 3/3 current
    name: parent-ready
    namespace: shop
    reason: AllCurrent
    since: "2026-12-25T12:12:19Z"
    status: Ready
    subgroups:
    - current: 0
      message: 0/0 current
      name: empty
      namespace: shop
      reason: AllCurrent
      since: "2026-12-25T12:12:15Z"
      status: Ready
      total: 0
    - current: 2
      members:
      - group: ""
        kind: ConfigMap
        message: the group's status has no entry for it
        name: settings
        namespace: ""
        reason: NoStatus
        status: Unknown
      - group: apps
        kind: Deployment
        message: the group's status has no entry for it
        name: web
        namespace: ""
        reason: NoStatus
        status: Unknown
      message: 2/2 current; 2 entries omitted to fit the size limit
      name: oversized-ready
      namespace: shop
      reason: AllCurrent
      since: "2026-12-25T12:12:16Z"
      status: Ready
      total: 2
    - current: 3
      members:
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
      message: 3/3 current
      name: spellings
      namespace: shop
      reason: AllCurrent
      since: "2026-12-25T12:12:16Z"
      status: Ready
      total: 3
    total: 3
  total: 6
- current: 0
  members:
  - group: ""
    kind: ConfigMap
    name: settings
    namespace: ""
    reason: StatusDisabled
    status: Unknown
  message: the annotation configsync.gke.io/status turns this group's status off
  name: disabled
  namespace: shop
  reason: StatusDisabled
  status: Unknown
  total: 1
- current: 0
  members:
  - group: ""
    kind: ConfigMap
    message: the object does not exist
    name: absent
    namespace: ""
    reason: NotFound
    since: "2026-12-25T12:12:16Z"
    status: NotFound
  - group: apps
    kind: Deploymnet
    message: 'no such kind is served: Deploymnet.apps; did you mean Deployment?'
    name: web
    namespace: ""
    reason: KindNotServed
    since: "2026-12-25T12:12:16Z"
    status: NotFound
  - group: absent.example.com
    kind: Widget
    message: 'no such kind is served: Widget.absent.example.com'
    name: widget
    namespace: ""
    reason: KindNotServed
    since: "2026-12-25T12:12:16Z"
    status: NotFound
  message: '0/3 current; ConfigMap shop/absent: NotFound (+2 more)'
  name: not-found
  namespace: shop
  reason: NotFound
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 3
- current: 0
  members:
  - actuation: Pending
    group: ""
    kind: ConfigMap
    message: the syncer has yet to apply this object
    name: synced
    namespace: shop
    reason: ApplyPending
    since: "2026-12-25T12:12:16Z"
    sourceHash: 9fceb02
    status: Unknown
    strategy: Apply
  - actuation: Pending
    group: ""
    kind: ConfigMap
    message: the syncer has yet to delete this object
    name: packaged
    namespace: shop
    reason: DeletePending
    since: "2026-12-25T12:12:16Z"
    status: Unknown
    strategy: Delete
  message: '0/2 current; ConfigMap shop/synced: ApplyPending (+1 more)'
  name: sync-applying
  namespace: shop
  reason: Applying
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 2
- current: 1
  members:
  - actuation: Postponed
    group: ""
    kind: ConfigMap
    message: the syncer reports the actuation "Postponed", which Rollcall does not
      know
    name: settings
    namespace: shop
    reason: UnknownActuation
    since: "2026-12-25T12:12:16Z"
    status: Unknown
    strategy: Apply
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    message: the syncer pruned this object, but it still exists
    name: packaged
    namespace: shop
    reason: StillExists
    since: "2026-12-25T12:12:16Z"
    status: Current
    strategy: Delete
  - actuation: Skipped
    group: ""
    kind: ConfigMap
    message: the syncer chose not to delete this object
    name: synced
    namespace: shop
    reason: DeleteSkipped
    since: "2026-12-25T12:12:16Z"
    sourceHash: 9fceb02
    status: Unknown
    strategy: Delete
  message: '1/3 current; ConfigMap shop/settings: UnknownActuation (+1 more)'
  name: sync-pruning
  namespace: shop
  reason: Unknown
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 3
- current: 0
  members:
  - group: example.com
    kind: Queue
    message: status.phase is Sideways; a HealthRule can say what that means
    name: strange
    namespace: ""
    reason: UnrecognizedPhase
    since: "2026-12-25T12:12:16Z"
    status: Unknown
  - group: example.com
    kind: Cache
    message: 'rule caches: spec.current: 1:1: gives string, want bool'
    name: sessions
    namespace: ""
    reason: InvalidRule
    since: "2026-12-25T12:12:16Z"
    status: Unknown
  - group: ""
    kind: Secret
    message: 'Rollcall needs permission to list and watch secrets: injected by the
      proxy'
    name: forbidden
    namespace: ""
    reason: Forbidden
    since: "2026-12-25T12:12:16Z"
    status: Unknown
  - group: ""
    kind: Binding
    message: the API server cannot list and watch bindings
    name: unwatchable
    namespace: ""
    reason: NotWatchable
    since: "2026-12-25T12:12:16Z"
    status: Unknown
  message: '0/4 current; Queue shop/strange: UnrecognizedPhase (+3 more)'
  name: unknown
  namespace: shop
  reason: Unknown
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 4
- current: 0
  members:
  - group: apps
    kind: Deployment
    message: 'pod search-5f8fb69975-gvgcj: 0/3 nodes are available: 3 Insufficient
      cpu.'
    name: search
    namespace: ""
    reason: Unschedulable
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  - group: ""
    kind: PersistentVolumeClaim
    message: no volume is bound to it
    name: unbound
    namespace: ""
    reason: NotBound
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  - group: example.com
    kind: Database
    message: the database is Joining
    name: joining
    namespace: ""
    reason: RuleInProgress
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  - group: example.com
    kind: Database
    message: the database is Standby
    name: standby
    namespace: ""
    reason: RuleNotMet
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  - group: example.com
    kind: Queue
    message: the status is about an older spec
    name: stale
    namespace: ""
    reason: LatestGenerationNotObserved
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  - group: storage.cnrm.cloud.google.com
    kind: StorageBucket
    message: Update in progress
    name: assets
    namespace: ""
    reason: Updating
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  - group: example.com
    kind: Queue
    message: no controller has reported on it yet
    name: silent
    namespace: ""
    reason: NoStatus
    since: "2026-12-25T12:12:17Z"
    status: InProgress
  message: '0/7 current; Deployment shop/search: Unschedulable (+6 more)'
  name: in-progress
  namespace: shop
  reason: InProgress
  since: "2026-12-25T12:12:17Z"
  status: NotReady
  total: 7
- current: 2
  members:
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
  message: '2/2 current; Kustomization shop/applying: NotApplied'
  name: kustomization-applying
  namespace: shop
  reason: NotApplied
  revision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
  since: "2026-12-25T12:12:17Z"
  source:
    group: kustomize.toolkit.fluxcd.io
    kind: Kustomization
    message: Flux has not yet applied the newest revision and spec
    name: applying
    namespace: shop
    reason: NotApplied
    status: InProgress
  status: NotReady
  total: 2
- current: 3
  members:
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    name: synced
    namespace: shop
    sourceHash: 9fceb02
    status: Current
    strategy: Apply
  - actuation: Skipped
    group: ""
    kind: ConfigMap
    message: the syncer chose not to apply this object
    name: drifting
    namespace: shop
    reason: ApplySkipped
    sourceHash: 9fceb02
    status: Current
    strategy: Apply
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    message: the object does not exist
    name: pruned
    namespace: shop
    reason: NotFound
    since: "2026-12-25T12:12:15Z"
    status: NotFound
    strategy: Delete
  message: 3/3 current
  name: root-sync
  namespace: config-management-system
  reason: AllCurrent
  revision: 9fceb02
  since: "2026-12-25T12:12:15Z"
  status: Ready
  total: 3
- current: 0
  message: 0/0 current
  name: empty
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:15Z"
  status: Ready
  total: 0
- current: 2
  members:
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
  message: 2/2 current
  name: kustomization-applied
  namespace: shop
  reason: AllCurrent
  revision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  since: "2026-12-25T12:12:17Z"
  source:
    group: kustomize.toolkit.fluxcd.io
    kind: Kustomization
    name: applied
    namespace: shop
    status: Current
  status: Ready
  total: 2
- current: 2
  members:
  - group: ""
    kind: ConfigMap
    message: the group's status has no entry for it
    name: settings
    namespace: ""
    reason: NoStatus
    status: Unknown
  - group: apps
    kind: Deployment
    message: the group's status has no entry for it
    name: web
    namespace: ""
    reason: NoStatus
    status: Unknown
  message: 2/2 current; 2 entries omitted to fit the size limit
  name: oversized-ready
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:16Z"
  status: Ready
  total: 2
- current: 3
  members:
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    name: packaged
    namespace: shop
    status: Current
    strategy: Apply
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    message: the object belongs to another inventory, root-sync
    name: synced
    namespace: shop
    reason: Overlap
    since: "2026-12-25T12:12:16Z"
    sourceHash: 9fceb02
    status: Current
    strategy: Apply
  - actuation: Succeeded
    group: ""
    kind: ConfigMap
    name: settings
    namespace: shop
    status: Current
    strategy: Apply
  message: 3/3 current
  name: package
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:16Z"
  status: Ready
  total: 3
- current: 3
  message: 3/3 current
  name: parent-ready
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:19Z"
  status: Ready
  subgroups:
  - current: 0
    message: 0/0 current
    name: empty
    namespace: shop
    reason: AllCurrent
    since: "2026-12-25T12:12:15Z"
    status: Ready
    total: 0
  - current: 2
    members:
    - group: ""
      kind: ConfigMap
      message: the group's status has no entry for it
      name: settings
      namespace: ""
      reason: NoStatus
      status: Unknown
    - group: apps
      kind: Deployment
      message: the group's status has no entry for it
      name: web
      namespace: ""
      reason: NoStatus
      status: Unknown
    message: 2/2 current; 2 entries omitted to fit the size limit
    name: oversized-ready
    namespace: shop
    reason: AllCurrent
    since: "2026-12-25T12:12:16Z"
    status: Ready
    total: 2
  - current: 3
    members:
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
    message: 3/3 current
    name: spellings
    namespace: shop
    reason: AllCurrent
    since: "2026-12-25T12:12:16Z"
    status: Ready
    total: 3
  total: 3
- current: 9
  members:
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
  - group: ""
    kind: PersistentVolumeClaim
    message: StorageClass local binds it once a pod uses it
    name: scratch
    namespace: ""
    reason: WaitForFirstConsumer
    since: "2026-12-25T12:12:17Z"
    status: Current
  - group: batch
    kind: Job
    message: the Job completed, so its removal by ttlSecondsAfterFinished is expected
    name: migrate
    namespace: ""
    reason: JobCompleted
    since: "2026-12-25T12:12:17Z"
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
  - group: example.com
    kind: Queue
    message: spec.paused is set
    name: paused
    namespace: ""
    reason: Paused
    since: "2026-12-25T12:12:17Z"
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
  message: 9/9 current
  name: ready
  namespace: shop
  reason: AllCurrent
  revision: 4f2a9c1
  since: "2026-12-25T12:12:17Z"
  status: Ready
  total: 9
- current: 3
  members:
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
  message: 3/3 current
  name: spellings
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:16Z"
  status: Ready
  total: 3
