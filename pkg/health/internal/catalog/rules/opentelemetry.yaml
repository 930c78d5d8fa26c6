# Source: open-telemetry/opentelemetry-operator internal/status/collector/collector.go
# Ready only says that the workload was written. statusReplicas is READY/ALL of its pods. A sidecar
# has none, nor has a DaemonSet in older versions.
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  current: |-
    status.size() > 0 && status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True') &&
    [status.?scale.?statusReplicas.orValue('').split('/')].all(pods, pods.size() != 2 ||
      pods[0] == pods[1] && (pods[0] != '0' || spec.?replicas.orValue(1) == 0 || spec.?mode.orValue('') == 'daemonset'))
  message: "status.?conditions.orValue([]).exists(c, c.status == 'False') ? '' : status.scale.statusReplicas + ' pods are ready'"
