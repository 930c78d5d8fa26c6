# The cluster that a release is recorded on. Objects are created in this order,
# with their status. Times are long past, so no verdict depends on the day.
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: config-management-system}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com}
spec:
  group: example.com
  names: {kind: Database, plural: databases}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  names: {kind: Queue, plural: queues}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: caches.example.com}
spec:
  group: example.com
  names: {kind: Cache, plural: caches}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: storagebuckets.storage.cnrm.cloud.google.com}
spec:
  group: storage.cnrm.cloud.google.com
  names: {kind: StorageBucket, plural: storagebuckets}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kustomizations.kustomize.toolkit.fluxcd.io}
spec:
  group: kustomize.toolkit.fluxcd.io
  names: {kind: Kustomization, plural: kustomizations}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}

# Rules: in force, shadowed, invalid, and for a kind without a status.
---
apiVersion: rollcall.dev/v1alpha1
kind: HealthRule
metadata: {name: databases}
spec:
  apiVersion: example.com/v1
  kind: Database
  inProgress: status.role == 'Joining'
  failed: status.role == 'Fenced'
  current: status.role == 'Primary'
  message: "'the database is ' + status.role"
---
{apiVersion: rollcall.dev/v1alpha1, kind: HealthRule, metadata: {name: databases-shadowed}, spec: {apiVersion: example.com/v1, kind: Database, current: "true"}}
---
{apiVersion: rollcall.dev/v1alpha1, kind: HealthRule, metadata: {name: caches}, spec: {apiVersion: example.com/v1, kind: Cache, current: "'warm'"}}
---
{apiVersion: rollcall.dev/v1alpha1, kind: HealthRule, metadata: {name: configmaps}, spec: {apiVersion: v1, kind: ConfigMap, current: "false"}}

# Members.
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: settings}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: shop
  name: synced
  annotations: {config.k8s.io/owning-inventory: root-sync, configmanagement.gke.io/token: 9fceb02d0ae598e95dc970b74767f19372d61af8}
---
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: shop
  name: drifting
  annotations:
    config.k8s.io/owning-inventory: root-sync
    configmanagement.gke.io/token: 9fceb02d0ae598e95dc970b74767f19372d61af8
    client.lifecycle.config.k8s.io/mutation: ignore
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: packaged, annotations: {config.k8s.io/owning-inventory: package}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
  - {type: Available, status: "True", reason: MinimumReplicasAvailable}
  - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: search}
spec:
  selector: {matchLabels: {app: search}}
  template: {metadata: {labels: {app: search}}, spec: {containers: [{name: search, image: "search:1"}]}}
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  namespace: shop
  name: search-5f8fb69975
  labels: {app: search, pod-template-hash: 5f8fb69975}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: search, controller: true}]
spec:
  selector: {matchLabels: {app: search}}
  template: {metadata: {labels: {app: search}}, spec: {containers: [{name: search, image: "search:1"}]}}
status: {observedGeneration: 1, replicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: search-5f8fb69975-gvgcj
  labels: {app: search, pod-template-hash: 5f8fb69975}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: search-5f8fb69975, controller: true}]
spec: {containers: [{name: search, image: "search:1"}]}
status:
  phase: Pending
  conditions:
  - {type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available: 3 Insufficient cpu.", lastTransitionTime: "2020-01-01T00:00:00Z"}
  - {type: Ready, status: "False", lastTransitionTime: "2020-01-01T00:00:00Z"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: shop, name: ledger}
spec:
  selector: {matchLabels: {app: ledger}}
  template: {metadata: {labels: {app: ledger}}, spec: {containers: [{name: ledger, image: "ledger:1"}]}}
status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, currentRevision: ledger-789764fdd5, updateRevision: ledger-789764fdd5}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: ledger-0
  labels: {app: ledger, controller-revision-hash: ledger-789764fdd5}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: ledger, controller: true}]
spec: {containers: [{name: ledger, image: "ledger:1"}]}
status:
  phase: Pending
  conditions:
  - {type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available: 3 Insufficient memory.", lastTransitionTime: "2020-01-01T00:00:00Z"}
  - {type: Ready, status: "False", lastTransitionTime: "2020-01-01T00:00:00Z"}
---
# The record leaves this Job out, as its TTL would have removed it.
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: migrate}
spec:
  ttlSecondsAfterFinished: 60
  template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "migrate:1"}]}}
status:
  succeeded: 1
  startTime: "2020-01-01T00:00:00Z"
  completionTime: "2020-01-01T00:01:00Z"
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: example.com/local, volumeBindingMode: WaitForFirstConsumer}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: scratch}
spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: unbound}
spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
{apiVersion: example.com/v1, kind: Database, metadata: {namespace: shop, name: primary}, status: {role: Primary}}
---
{apiVersion: example.com/v1, kind: Database, metadata: {namespace: shop, name: joining}, status: {role: Joining}}
---
{apiVersion: example.com/v1, kind: Database, metadata: {namespace: shop, name: fenced}, status: {role: Fenced}}
---
{apiVersion: example.com/v1, kind: Database, metadata: {namespace: shop, name: standby}, status: {role: Standby}}
---
{apiVersion: example.com/v1, kind: Cache, metadata: {namespace: shop, name: sessions}, status: {phase: Ready}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: ready}, status: {conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: paused}, spec: {paused: true}, status: {conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: stale}, status: {observedGeneration: 0, conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: stalled}, status: {conditions: [{type: Stalled, status: "True", reason: QuotaExceeded, message: no more queues}]}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: strange}, status: {phase: Sideways}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: silent}, status: {conditions: []}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: shop, name: ignored, annotations: {rollcall.dev/health: ignore}}, status: {phase: Failed}}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: StorageBucket
metadata: {namespace: shop, name: assets}
status: {conditions: [{type: Ready, status: "False", reason: Updating, message: Update in progress, lastTransitionTime: "2020-01-01T00:00:00Z"}]}

# Groups that nobody else writes to.
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: ready}
spec:
  descriptor: {type: application, revision: 4f2a9c1, description: The shop, links: [{description: Runbook, url: "https://example.com/shop"}]}
  resources:
  - {group: apps, kind: Deployment, namespace: shop, name: web}
  - {kind: ConfigMap, name: settings}
  - {kind: PersistentVolumeClaim, name: scratch}
  - {group: batch, kind: Job, name: migrate}
  - {group: example.com, kind: Database, name: primary}
  - {group: example.com, kind: Queue, name: ready}
  - {group: example.com, kind: Queue, name: paused}
  - {group: example.com, kind: Queue, name: ignored}
  - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: queues.example.com}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: in-progress}
spec:
  resources:
  - {group: apps, kind: Deployment, name: search}
  - {kind: PersistentVolumeClaim, name: unbound}
  - {group: example.com, kind: Database, name: joining}
  - {group: example.com, kind: Database, name: standby}
  - {group: example.com, kind: Queue, name: stale}
  - {group: storage.cnrm.cloud.google.com, kind: StorageBucket, name: assets}
  - {group: example.com, kind: Queue, name: silent}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: failed}
spec:
  resources:
  - {group: apps, kind: StatefulSet, name: ledger}
  - {group: example.com, kind: Database, name: fenced}
  - {group: example.com, kind: Queue, name: stalled}
  - {kind: ConfigMap, name: settings}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: not-found}
spec:
  resources:
  - {kind: ConfigMap, name: absent}
  - {group: apps, kind: Deploymnet, name: web}
  - {group: absent.example.com, kind: Widget, name: widget}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: unknown}
spec:
  resources:
  - {group: example.com, kind: Queue, name: strange}
  - {group: example.com, kind: Cache, name: sessions}
  - {kind: Secret, name: forbidden} # The tests deny the controller Secrets.
  - {kind: Binding, name: unwatchable}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: spellings}
spec:
  resources:
  - {group: apps/v1, kind: deployments, name: web}
  - {kind: deploy, name: " web "}
  - {group: core, kind: cm, name: settings}
  - {group: v1, kind: configmap, name: settings}
  - {kind: Namespace, namespace: shop, name: shop}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: empty}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: disabled, annotations: {configsync.gke.io/status: disabled}}
spec: {resources: [{kind: ConfigMap, name: settings}]}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: oversized, annotations: {compat.rollcall.dev/padding: "1240000"}}
spec:
  descriptor: {type: padded}
  resources:
  - {group: example.com, kind: Queue, name: stalled}
  - {kind: ConfigMap, name: absent}
  - {kind: ConfigMap, name: settings}
  - {kind: ConfigMap, name: synced}
  - {kind: ConfigMap, name: packaged}
  - {group: apps, kind: Deployment, name: web}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: oversized-ready, annotations: {compat.rollcall.dev/padding: "1250000"}}
spec:
  descriptor: {type: padded}
  resources: [{kind: ConfigMap, name: settings}, {group: apps, kind: Deployment, name: web}]
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: parent-ready}
spec: {subgroups: [{name: empty}, {name: oversized-ready}], resources: [{group: kpt.dev, kind: ResourceGroup, name: spellings}]}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: parent-failed}
spec: {subgroups: [{name: parent-ready}, {name: empty}, {name: failed}, {name: unknown}, {name: absent}, {name: disabled}]}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: cycle-a}
spec: {subgroups: [{name: cycle-b}]}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata: {namespace: shop, name: cycle-b}
spec: {subgroups: [{name: cycle-a}]}

# Groups with the status that Config Sync or kpt left.
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  namespace: config-management-system
  name: root-sync
  labels: {app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: root-sync}
spec:
  resources:
  - {kind: ConfigMap, namespace: shop, name: synced}
  - {kind: ConfigMap, namespace: shop, name: drifting}
  - {kind: ConfigMap, namespace: shop, name: pruned}
status:
  observedGeneration: 1
  conditions: [{type: Audited, status: "True", reason: ByAnotherWriter, lastTransitionTime: "2020-01-01T00:00:00Z"}]
  resourceStatuses:
  - {kind: ConfigMap, namespace: shop, name: synced, status: Unknown, strategy: Apply, actuation: Succeeded, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: drifting, status: Unknown, strategy: Apply, actuation: Skipped, reconcile: Skipped}
  - {kind: ConfigMap, namespace: shop, name: pruned, status: Unknown, strategy: Delete, actuation: Succeeded, reconcile: Pending}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  namespace: shop
  name: sync-applying
  labels: {app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: root-sync}
spec:
  resources:
  - {kind: ConfigMap, namespace: shop, name: synced}
  - {kind: ConfigMap, namespace: shop, name: packaged}
status:
  observedGeneration: 1
  resourceStatuses:
  - {kind: ConfigMap, namespace: shop, name: synced, status: Unknown, strategy: Apply, actuation: Pending, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: packaged, status: Unknown, strategy: Delete, actuation: Pending, reconcile: Pending}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  namespace: shop
  name: sync-failed
  labels: {app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: root-sync}
spec:
  resources:
  - {kind: ConfigMap, namespace: shop, name: synced}
  - {kind: ConfigMap, namespace: shop, name: packaged}
  - {kind: ConfigMap, namespace: shop, name: settings}
status:
  observedGeneration: 1
  resourceStatuses:
  - {kind: ConfigMap, namespace: shop, name: synced, status: Unknown, strategy: Apply, actuation: Failed, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: packaged, status: Unknown, strategy: Delete, actuation: Failed, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: settings, status: Unknown, strategy: Apply, actuation: Skipped, reconcile: Pending}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  namespace: shop
  name: sync-pruning
  labels: {app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: root-sync}
spec:
  resources:
  - {kind: ConfigMap, namespace: shop, name: synced}
  - {kind: ConfigMap, namespace: shop, name: packaged}
  - {kind: ConfigMap, namespace: shop, name: settings}
status:
  observedGeneration: 1
  resourceStatuses:
  - {kind: ConfigMap, namespace: shop, name: synced, status: Unknown, strategy: Delete, actuation: Skipped, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: packaged, status: Unknown, strategy: Delete, actuation: Succeeded, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: settings, status: Unknown, strategy: Apply, actuation: Postponed, reconcile: Pending}
---
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  namespace: shop
  name: package
  labels: {cli-utils.sigs.k8s.io/inventory-id: package}
spec:
  resources:
  - {kind: ConfigMap, namespace: shop, name: packaged}
  - {kind: ConfigMap, namespace: shop, name: synced}
  - {kind: ConfigMap, namespace: shop, name: settings}
status:
  observedGeneration: 1
  resourceStatuses:
  - {kind: ConfigMap, namespace: shop, name: packaged, status: Unknown, strategy: Apply, actuation: Succeeded, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: synced, status: Unknown, strategy: Apply, actuation: Succeeded, reconcile: Pending}
  - {kind: ConfigMap, namespace: shop, name: settings, status: Unknown, strategy: Apply, actuation: Succeeded, reconcile: Pending}

# Sources, which the controller mirrors.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {namespace: shop, name: applied}
status:
  observedGeneration: 1
  lastAppliedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  lastAttemptedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded}]
  inventory: {entries: [{id: shop_web_apps_Deployment, v: v1}, {id: shop_settings__ConfigMap, v: v1}]}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {namespace: shop, name: applying}
status:
  observedGeneration: 1
  lastAppliedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  lastAttemptedRevision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
  conditions: [{type: Ready, status: Unknown, reason: Progressing}]
  inventory: {entries: [{id: shop_web_apps_Deployment, v: v1}, {id: shop_settings__ConfigMap, v: v1}]}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {namespace: shop, name: failed}
status:
  observedGeneration: 1
  lastAppliedRevision: main@sha1:4f2a9c1d0ae598e95dc970b74767f19372d61af8
  lastAttemptedRevision: main@sha1:9fceb02d0ae598e95dc970b74767f19372d61af8
  conditions: [{type: Ready, status: "False", reason: BuildFailed, message: kustomize build failed}]
  inventory: {entries: [{id: shop_web_apps_Deployment, v: v1}, {id: shop_settings__ConfigMap, v: v1}]}
