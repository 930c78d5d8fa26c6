# Source: crossplane/crossplane-runtime pkg/reconciler/managed/reconciler.go
# Source: crossplane/crossplane-runtime pkg/reconciler/providerconfig/reconciler.go
# Source: crossplane/upjet pkg/resource/conditions.go
# Source: crossplane/crossplane apis/pkg/v1/conditions.go
# Source: crossplane-contrib/provider-helm apis/release/v1beta1/types.go
# A managed resource is Synced before it is Ready, and stays Ready while a change runs or fails.
# One that refers to another reports ReconcileError until that one is ready.
- &managed
  apiVersion: '*.aws.upbound.io/v1beta1'
  passing: |-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'False' &&
      c.?message.orValue('').startsWith('cannot resolve references'))
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type in ['LastAsyncOperation', 'AsyncOperation'] && c.status == 'False')
- {<<: *managed, apiVersion: '*.aws.m.upbound.io/v1beta1'}
- {<<: *managed, apiVersion: '*.azure.upbound.io/v1beta1'}
- {<<: *managed, apiVersion: '*.azure.m.upbound.io/v1beta1'}
- {<<: *managed, apiVersion: '*.gcp.upbound.io/v1beta1'}
- {<<: *managed, apiVersion: '*.gcp.m.upbound.io/v1beta1'}
- {<<: *managed, apiVersion: '*.aws.crossplane.io/v1beta1'}

# A release that Helm has failed is only Unavailable by its conditions.
- &release
  <<: *managed
  apiVersion: helm.crossplane.io/v1beta1
  kind: Release
  failing: |-
    status.?atProvider.?state.orValue('') == 'failed' || status.conditions.exists(c,
      c.type == 'Synced' && c.status == 'False' && c.?reason.orValue('') != 'ReconcilePaused')
- {<<: *release, apiVersion: helm.m.crossplane.io/v1beta1}

# A package needs both of its conditions, and is unhealthy until its pod has started.
- &package
  apiVersion: pkg.crossplane.io/v1
  kind: Configuration
  passing: status.conditions.exists(c, c.type == 'Healthy' && c.status == 'False')
  current: |-
    status.conditions.exists(c, c.type == 'Installed' && c.status == 'True') &&
    status.conditions.exists(c, c.type == 'Healthy' && c.status == 'True')
- {<<: *package, kind: Function}
- {<<: *package, kind: Provider}

# A provider's configuration declares conditions, but its status only counts its users.
- &config
  apiVersion: '*.crossplane.io/v1beta1'
  kind: ProviderConfig
  current: "!status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status != 'True')"
- {<<: *config, kind: ClusterProviderConfig}
- {<<: *config, apiVersion: '*.upbound.io/v1beta1'}
- {<<: *config, apiVersion: '*.upbound.io/v1beta1', kind: ClusterProviderConfig}
