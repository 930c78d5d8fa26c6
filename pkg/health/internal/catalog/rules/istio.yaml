# Source: istio/api meta/v1alpha1/status.proto
# Source: istio/api analysis/v1alpha1/message.proto
# Every kind declares conditions, but most objects get no status unless analysis or ambient mode is on.
# status.observedGeneration is deprecated, and stays behind once nothing writes it.
- &config
  apiVersion: networking.istio.io/v1
  stale: 'false'
  passing: status.?conditions.orValue([]).exists(c, c.status == 'False')
  failing: |-
    status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') in ['ERROR', 'Error', 3]) &&
    (!has(status.observedGeneration) || int(status.observedGeneration) >= metadata.?generation.orValue(0))
  current: status.?conditions.orValue([]).all(c, c.status == 'True')
  message: |-
    (status.?conditions.orValue([]).filter(c, c.status != 'True' && has(c.message)).map(c, c.message) +
      status.?validationMessages.orValue([]).map(m, (m.type.code + ' ' + m.type.?name.orValue('')).trim())).join('; ')
- {<<: *config, apiVersion: extensions.istio.io/v1alpha1}
- {<<: *config, apiVersion: security.istio.io/v1}
- {<<: *config, apiVersion: telemetry.istio.io/v1}
