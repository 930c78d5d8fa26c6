# Source: VictoriaMetrics/operator internal/controller/operator/factory/reconcile/status.go
# Source: https://github.com/VictoriaMetrics/operator/issues/2649
# These only configure something else. One that nothing selects gets no status.
- &config
  apiVersion: operator.victoriametrics.com/v1beta1
  kind: VMServiceScrape
  failing: status.?updateStatus.orValue('') == 'failed'
  current: status.?updateStatus.orValue('') in ['', 'operational', 'ignored']
- {<<: *config, kind: VMAlertmanagerConfig}
- {<<: *config, kind: VMNodeScrape}
- {<<: *config, kind: VMPodScrape}
- {<<: *config, kind: VMProbe}
- {<<: *config, kind: VMRule}
- {<<: *config, kind: VMScrapeConfig}
- {<<: *config, kind: VMStaticScrape}
- {<<: *config, kind: VMUser}
