# Source: grafana/grafana-operator api/v1beta1/grafana_types.go
# Source: grafana/grafana-operator controllers/grafana_controller.go

# stageStatus is only about the stage that it has reached. A stage that failed is tried again. Only
# the conditions, which old versions lack, have a generation.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  failing: status.stageStatus == 'failed'
  current: |-
    status.stage == 'complete' && status.stageStatus == 'success' &&
    (!has(status.conditions) || status.conditions.exists(c, c.status == 'True'))
