# Source: akuity/kargo api/v1alpha1/promotion_types.go

# A promotion runs to an end.
- apiVersion: kargo.akuity.io/v1alpha1
  kind: Promotion
  failed: status.phase in ['Aborted', 'Errored', 'Failed']
  current: status.phase == 'Succeeded'
