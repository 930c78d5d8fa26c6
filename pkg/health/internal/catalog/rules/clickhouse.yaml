# Source: Altinity/clickhouse-operator pkg/apis/clickhouse.altinity.com/v1/type_status.go
# Source: Altinity/clickhouse-operator pkg/apis/clickhouse.altinity.com/v1/const.go
# Source: https://github.com/Altinity/clickhouse-operator/issues/1389

# The errors are a history; status is the present. The operator aborts a rollout whose pods do not start.
- apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  failed: status.status == 'Aborted'
  current: status.status == 'Completed'
