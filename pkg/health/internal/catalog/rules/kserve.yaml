# Source: kserve/kserve pkg/apis/serving/v1beta1/inference_service_status.go

# Ready stays True for the old model while a new one loads, or fails to. A load counts as failed from
# the first crash of its container. status.observedGeneration is that of a child, so it can lag for
# good; it is heeded all the same, as nothing else tells an old answer from a new one.
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  failed: status.?modelStatus.?transitionStatus.orValue('') == 'InvalidSpec'
  failing: |-
    status.?modelStatus.?transitionStatus.orValue('') == 'BlockedByFailedLoad' ||
    status.conditions.exists(c, c.status == 'False' && c.?reason.orValue('') == 'ProgressDeadlineExceeded')
  current: |-
    status.conditions.exists(c, c.type == 'Stopped' && c.status == 'True') ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.?modelStatus.?transitionStatus.orValue('') in ['', 'UpToDate']
