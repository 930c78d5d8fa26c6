# Source: bitnami-labs/sealed-secrets pkg/controller/controller.go

# Synced has no reason, and is False only when unsealing has failed. The controller soon gives up.
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  failed: status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Synced' && c.status == 'True')
