# Source: emqx/emqx-operator apis/apps/v2beta1/status.go

# The conditions are the steps that it has passed, so those about progress stay True.
- apiVersion: apps.emqx.io/v2beta1
  kind: EMQX
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    [?status.?coreNodesStatus, ?status.?replicantNodesStatus].all(n, n.?readyReplicas.orValue(0) >= n.?replicas.orValue(0))
