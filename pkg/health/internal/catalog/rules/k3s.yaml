# Source: k3s-io/helm-controller pkg/apis/helm.cattle.io/v1/types.go
# The status says only that the Job was created, and whether it has failed for good.
- apiVersion: helm.cattle.io/v1
  kind: HelmChart
  failed: status.?conditions.orValue([]).exists(c, c.type == 'Failed' && c.status == 'True')
  current: |-
    has(status.conditions) ? status.conditions.exists(c, c.type == 'JobCreated' && c.status == 'True') : has(status.jobName)
