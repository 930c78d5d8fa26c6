# Source: percona/percona-server-mongodb-operator pkg/apis/psmdb/v1/psmdb_types.go
# Source: percona/percona-server-mongodb-operator pkg/controller/perconaservermongodb/status.go
# Source: percona/percona-xtradb-cluster-operator pkg/apis/pxc/v1/pxc_types.go
# Source: percona/percona-xtradb-cluster-operator pkg/controller/pxc/status.go

# The conditions are a history; state is the present. It is error after any pass that failed, until
# the next one works.
- apiVersion: psmdb.percona.com/v1
  kind: PerconaServerMongoDB
  inProgress: &newError |-
    status.state == 'error' && status.?conditions.orValue([]).exists(c, c.type in ['error', 'Error'] && !lasted(c, '1m'))
  failing: &failing status.state == 'error'
  current: &current "status.state == (spec.?pause.orValue(false) ? 'paused' : 'ready')"
- {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster, inProgress: *newError, failing: *failing, current: *current}
