# Source: kedacore/keda apis/keda/v1alpha1/condition_types.go
# Source: kedacore/keda pkg/scaling/executor/scale_scaledobjects.go
# Active only says whether there is load. Fallback means that a trigger keeps failing. New pods have
# no metrics for a while in every rollout. Where the condition has no time, nothing tells how
# long that has lasted.
- &scaled
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  passing: |-
    status.conditions.exists(c, c.type == 'Ready' && c.?reason.orValue('') == 'HPAMetricsUnavailable' && has(c.lastTransitionTime))
  failing: |-
    status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True' ||
      c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') != 'HPAMetricsUnavailable')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {<<: *scaled, kind: ScaledJob}
