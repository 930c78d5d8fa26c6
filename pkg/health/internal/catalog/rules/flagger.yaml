# Source: fluxcd/flagger pkg/apis/flagger/v1beta1/status.go
# The first deploy ends at Initialized, with no analysis.
- apiVersion: flagger.app/v1beta1
  kind: Canary
  failed: status.phase == 'Failed'
  current: status.phase in ['Initialized', 'Succeeded']
