# Source: open-cluster-management-io/api cluster/v1/types.go

# The hub accepts a cluster before it has joined. Available is Unknown while its agent is silent.
- apiVersion: cluster.open-cluster-management.io/v1
  kind: ManagedCluster
  passing: status.conditions.exists(c, c.type == 'ManagedClusterConditionAvailable' && c.status == 'False')
  failed: status.conditions.exists(c, c.type == 'HubDeniedManagedCluster' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'ManagedClusterConditionAvailable' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'HubAcceptedManagedCluster' && c.status == 'False')
