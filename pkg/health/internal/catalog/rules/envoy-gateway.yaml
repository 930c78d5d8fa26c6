# Source: envoyproxy/gateway api/v1alpha1/securitypolicy_types.go
# Source: envoyproxy/gateway api/v1alpha1/backendtrafficpolicy_types.go
# Source: envoyproxy/gateway api/v1alpha1/clienttrafficpolicy_types.go
# Source: envoyproxy/gateway api/v1alpha1/envoyextensionypolicy_types.go
# Source: envoyproxy/gateway api/v1alpha1/envoypatchpolicy_types.go
# A policy has the Gateway API's ancestors, and is not in force until one has answered.
- {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: BackendTrafficPolicy}
- {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: ClientTrafficPolicy}
- {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: EnvoyExtensionPolicy}
- {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: EnvoyPatchPolicy}
- {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: SecurityPolicy}
