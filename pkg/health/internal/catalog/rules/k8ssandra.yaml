# Source: k8ssandra/cass-operator apis/cassandra/v1beta1/cassandradatacenter_types.go

# Ready stays True through every operation. Healthy is only about the quorum of the nodes that have started.
- apiVersion: cassandra.datastax.com/v1beta1
  kind: CassandraDatacenter
  failed: status.conditions.exists(c, c.type == 'Valid' && c.status == 'False')
  current: |-
    status.cassandraOperatorProgress == 'Ready' &&
    status.conditions.exists(c, c.type in ['Ready', 'Stopped'] && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Healthy' && c.status == 'False' || c.status == 'True' &&
      c.type in ['ReplacingNodes', 'ResizingVolumes', 'Resuming', 'RollingRestart', 'ScalingDown', 'ScalingUp', 'Updating'])
