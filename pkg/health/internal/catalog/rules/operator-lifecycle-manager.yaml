# Source: operator-framework/api pkg/operators/v1alpha1/subscription_types.go
# Source: operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/subscription/state.go

# CatalogSourcesUnhealthy is True for any catalog in sight, also one that is starting, so it matters
# only before the first install. Neither a deleted InstallPlan nor an upgrade that waits for approval
# harms the installed operator. Resolution is tried again whenever a catalog changes.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  passing: |-
    !has(status.currentCSV) && !has(status.installedCSV) &&
    status.?conditions.orValue([]).exists(c, c.type == 'CatalogSourcesUnhealthy' && c.status == 'True')
  failed: |-
    status.?state.orValue('') == 'UpgradeFailed' ||
    status.?conditions.orValue([]).exists(c, c.type in ['BundleUnpackFailed', 'InstallPlanFailed'] && c.status == 'True')
  failing: status.?conditions.orValue([]).exists(c, c.type == 'ResolutionFailed' && c.status == 'True')
  current: |-
    has(status.installedCSV) &&
    [status.?conditions.orValue([]).filter(c, c.type in ['BundleUnpacking', 'InstallPlanPending'] && c.status == 'True')].all(waits,
      status.state == 'AtLatestKnown' && waits.size() == 0 ||
      status.state == 'UpgradePending' && waits.exists(c, c.?reason.orValue('') == 'RequiresApproval'))
