# Source: zalando/postgres-operator pkg/apis/acid.zalan.do/v1/const.go
# Source: zalando/postgres-operator pkg/apis/acid.zalan.do/v1/postgresql_type.go

# The schema has no conditions. A later sync may mend any failure but an invalid spec.
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  failed: status.PostgresClusterStatus == 'Invalid'
  failing: status.PostgresClusterStatus in ['CreateFailed', 'SyncFailed', 'UpdateFailed']
  current: status.PostgresClusterStatus == 'Running'
