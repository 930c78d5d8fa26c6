# Source: Kong/kubernetes-configuration api/configuration/v1/kongplugin_types.go
# Source: https://github.com/Kong/kubernetes-ingress-controller/pull/4584
# A plugin declares the condition Programmed, with a default of Unknown, but no controller writes it.
- {apiVersion: configuration.konghq.com/v1, kind: KongClusterPlugin, current: 'true'}
- {apiVersion: configuration.konghq.com/v1, kind: KongPlugin, current: 'true'}
