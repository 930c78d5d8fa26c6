# Source: rook/rook pkg/apis/ceph.rook.io/v1/types.go
# Source: rook/rook pkg/operator/ceph/controller/conditions.go

# The phase is the operator's, and the state is Error after a pass that it will try again. ceph.health
# is Ceph's own, and HEALTH_WARN whenever a daemon restarts.
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  failed: status.?ceph.?health.orValue('') == 'HEALTH_ERR' && lasted(status.ceph.?lastChanged, '1m')
  failing: status.?state.orValue('') == 'Error'
  current: |-
    status.ceph.health == 'HEALTH_OK' &&
    status.?phase.orValue('Ready') in ['Ready', 'Connected'] && status.?state.orValue('Created') in ['Created', 'Connected']
