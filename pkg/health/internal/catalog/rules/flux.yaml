# Source: fluxcd/source-controller api/v1
# Kustomizations and HelmReleases are judged in internal/flux.
# These kinds always get Ready. Alerts and Providers have no status.
- apiVersion: image.toolkit.fluxcd.io/v1
  kind: ImagePolicy
  current: &current status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageRepository, current: *current}
- {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageUpdateAutomation, current: *current}
- {apiVersion: notification.toolkit.fluxcd.io/v1, kind: Receiver, current: *current}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: Bucket, current: *current}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, current: *current}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, current: *current}
- {apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, current: *current}

# A repository of type oci is only data, and is never reconciled.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  current: |-
    spec.?type.orValue('') == 'oci' && !has(status.conditions) ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
