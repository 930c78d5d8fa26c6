items:
- current: 1
  message: '1/4 current; StatefulSet shop/ledger: Unschedulable (+2 more)'
  name: failed
  namespace: shop
  reason: Failed
  since: "2026-12-25T12:12:17Z"
  status: Failed
  total: 4
- current: 4
  message: '4/6 current; Queue shop/stalled: QuotaExceeded (+1 more); 2 entries omitted
    to fit the size limit'
  name: oversized
  namespace: shop
  reason: Failed
  since: "2026-12-25T12:12:16Z"
  status: Failed
  total: 6
- current: 0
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
  total: 1
- current: 0
  message: 'its subgroups form a cycle: shop/cycle-b -> shop/cycle-a -> shop/cycle-b'
  name: cycle-b
  namespace: shop
  reason: SubgroupCycle
  status: Failed
  total: 1
- current: 2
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
  total: 6
- current: 0
  message: the annotation configsync.gke.io/status turns this group's status off
  name: disabled
  namespace: shop
  reason: StatusDisabled
  status: Unknown
  total: 1
- current: 0
  message: '0/3 current; ConfigMap shop/absent: NotFound (+2 more)'
  name: not-found
  namespace: shop
  reason: NotFound
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 3
- current: 0
  message: '0/2 current; ConfigMap shop/synced: ApplyPending (+1 more)'
  name: sync-applying
  namespace: shop
  reason: Applying
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 2
- current: 1
  message: '1/3 current; ConfigMap shop/settings: UnknownActuation (+1 more)'
  name: sync-pruning
  namespace: shop
  reason: Unknown
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 3
- current: 0
  message: '0/4 current; Queue shop/strange: UnrecognizedPhase (+3 more)'
  name: unknown
  namespace: shop
  reason: Unknown
  since: "2026-12-25T12:12:16Z"
  status: NotReady
  total: 4
- current: 0
  message: '0/7 current; Deployment shop/search: Unschedulable (+6 more)'
  name: in-progress
  namespace: shop
  reason: InProgress
  since: "2026-12-25T12:12:17Z"
  status: NotReady
  total: 7
- current: 2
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
  message: 2/2 current; 2 entries omitted to fit the size limit
  name: oversized-ready
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:16Z"
  status: Ready
  total: 2
- current: 3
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
  total: 3
- current: 9
  message: 9/9 current
  name: ready
  namespace: shop
  reason: AllCurrent
  revision: 4f2a9c1
  since: "2026-12-25T12:12:17Z"
  status: Ready
  total: 9
- current: 3
  message: 3/3 current
  name: spellings
  namespace: shop
  reason: AllCurrent
  since: "2026-12-25T12:12:16Z"
  status: Ready
  total: 3
