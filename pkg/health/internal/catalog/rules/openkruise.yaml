# Source: openkruise/kruise apis/apps/v1alpha1/cloneset_types.go
# Source: openkruise/kruise-api apps/v1beta1/statefulset_types.go

# A partition keeps some pods on the old revision on purpose. Pods above spec.replicas are a surge, or
# have yet to be scaled down. expectedUpdatedReplicas is absent at zero, and in old versions.
- apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  current: |-
    status.?availableReplicas.or(status.?readyReplicas).orValue(status.updatedReadyReplicas) >= spec.?replicas.orValue(1) &&
    status.?replicas.orValue(0) <= spec.?replicas.orValue(status.?replicas.orValue(0)) &&
    [spec.?updateStrategy.?partition.orValue(0)].all(partition,
      status.updatedReadyReplicas >= status.?expectedUpdatedReplicas.orValue(
        type(partition) == int ? spec.?replicas.orValue(1) - partition : partition == '0%' ? spec.?replicas.orValue(1) : 0))

- apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  current: |-
    status.replicas <= spec.?replicas.orValue(status.replicas) &&
    status.?availableReplicas.or(status.?readyReplicas).or(status.?updatedReadyReplicas).orValue(0) >= spec.?replicas.orValue(1) &&
    (spec.?updateStrategy.?type.orValue('') == 'OnDelete' ||
      status.?updatedReadyReplicas.or(status.?updatedReplicas).orValue(0) >=
        spec.?replicas.orValue(1) - spec.?updateStrategy.?rollingUpdate.?partition.orValue(0))
