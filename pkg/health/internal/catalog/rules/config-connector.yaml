# Source: GoogleCloudPlatform/k8s-config-connector pkg/k8s/constants.go
# Source: GoogleCloudPlatform/k8s-config-connector operator/pkg/apis/core/v1beta1/configconnector_types.go
# Every resource gets Ready, however long its controller takes.
- apiVersion: '*.cnrm.cloud.google.com/v1beta1'
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# The operator's own objects have a flag in its place.
- apiVersion: core.cnrm.cloud.google.com/v1beta1
  current: status.healthy
