# Source: aws-controllers-k8s/runtime apis/core/v1alpha1/conditions.go
# The ARN is recorded before any condition. Terminal means that the spec must change. Recoverable
# means that AWS refused a call which will be retried, as with a permission that is missing.
- apiVersion: '*.services.k8s.aws/v1alpha1'
  passing: |-
    status.conditions.exists(c, c.type == 'ACK.Recoverable' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'ACK.Terminal' && c.status == 'True')
  failed: status.conditions.exists(c, c.type == 'ACK.Terminal' && c.status == 'True')
  failing: status.conditions.exists(c, c.type == 'ACK.ReferencesResolved' && c.status == 'False')
  current: |-
    status.conditions.exists(c, c.type == 'ACK.ResourceSynced' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
