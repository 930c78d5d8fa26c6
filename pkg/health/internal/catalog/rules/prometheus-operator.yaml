# Source: prometheus-operator/prometheus-operator pkg/operator/statefulset_reporter.go
# Available has the status Degraded while some pods are not ready, and False while none is. Every
# start and rolling update passes through one of them.
- &server
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  passing: |-
    status.conditions.exists(c, c.type == 'Available' && c.status in ['Degraded', 'False']) &&
    !status.conditions.exists(c, c.type == 'Reconciled' && c.status == 'False')
- {<<: *server, kind: Alertmanager}
- {<<: *server, kind: PrometheusAgent}
- {<<: *server, kind: ThanosRuler}
