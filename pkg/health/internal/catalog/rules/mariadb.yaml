# Source: mariadb-operator/mariadb-operator api/v1alpha1/condition_types.go
# Source: mariadb-operator/mariadb-operator api/v1alpha1/restore_types.go
# Source: mariadb-operator/mariadb-operator api/v1alpha1/sqljob_types.go
# Source: mariadb-operator/mariadb-operator config/crd/bases/mariadb.mmontes.io_mariadbs.yaml
# Source: mariadb-operator/mariadb-operator pkg/condition/complete.go
# Source: mariadb-operator/mariadb-operator pkg/condition/ready.go
# Source: mariadb-operator/mariadb-operator pkg/controller/sql/controller.go

# Ready is True too early when the init job ends, and while the pods wait for an update. The operator
# tries again after a failure.
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: MariaDB
  failing: &failing status.conditions.exists(c, c.type in ['Complete', 'Ready'] && c.status == 'False' && c.?reason.orValue('') == 'Failed')
  current: &ready |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && !(c.?reason.orValue('') in ['Initializing', 'PendingUpdate'])) &&
    !status.conditions.exists(c, c.type == 'Updated' && c.status == 'False')
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: Database, failing: *failing, current: *ready}
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: Grant, failing: *failing, current: *ready}
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: User, failing: *failing, current: *ready}
- {apiVersion: mariadb.mmontes.io/v1alpha1, kind: MariaDB, failing: *failing, current: *ready}

# Complete is True for a job that failed, too. One with a schedule is at rest before and during a run,
# like a CronJob; only the message tells that from a run that failed.
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: Backup
  failed: &jobFailed |-
    status.conditions.exists(c, c.type == 'Complete' &&
      (c.?reason.orValue('') == 'JobFailed' || c.?reason.orValue('').startsWith('CronJob') && c.?message.orValue('') == 'Failed'))
  failing: *failing
  current: &complete status.conditions.exists(c, c.type == 'Complete' && (c.status == 'True' || c.?reason.orValue('').startsWith('CronJob')))
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: Restore, failed: *jobFailed, failing: *failing, current: *complete}
- {apiVersion: k8s.mariadb.com/v1alpha1, kind: SqlJob, failed: *jobFailed, failing: *failing, current: *complete}
