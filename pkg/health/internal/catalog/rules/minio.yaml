# Source: minio/operator pkg/controller/main-controller.go
# Source: minio/operator pkg/controller/monitoring.go

# currentState is a sentence about what the operator is doing, until it is Initialized. Health is
# absent until a pool is up, and red until there is a quorum.
- apiVersion: minio.min.io/v2
  kind: Tenant
  passing: status.currentState == 'Initialized' && status.?healthStatus.orValue('') == 'red'
  failing: |-
    status.currentState in [
      'Another MinIO Tenant already exists in the namespace', 'Pool Decommissioning Not Allowed',
      'Statefulset not controlled by operator', 'Tenant credentials are not set properly']
  current: status.currentState == 'Initialized' && status.healthStatus == 'green'
  message: |-
    status.currentState + (has(status.healthStatus) ? '; health is ' + status.healthStatus : '')
