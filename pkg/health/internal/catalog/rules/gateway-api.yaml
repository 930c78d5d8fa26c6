# Source: kubernetes-sigs/gateway-api apis/v1/shared_types.go
# Source: kubernetes-sigs/gateway-api apis/v1/gateway_types.go
# Source: kubernetes-sigs/gateway-api apis/v1/gatewayclass_types.go
# Source: kubernetes-sigs/gateway-api apis/v1/policy_types.go
# The conventions know this API's parents, ancestors and listeners, since many others copy them.
# These kinds do nothing until a controller has answered.
- {apiVersion: gateway.networking.k8s.io/v1, kind: BackendTLSPolicy}
- {apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute}
- {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute}
- {apiVersion: gateway.networking.k8s.io/v1, kind: TCPRoute}
- {apiVersion: gateway.networking.k8s.io/v1, kind: TLSRoute}
- {apiVersion: gateway.networking.k8s.io/v1, kind: UDPRoute}

# A Gateway is accepted before it is programmed.
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  inProgress: |-
    status.conditions.all(c, c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'True')

# A controller may accept a class whose CRDs are of a version that it does not support.
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  current: status.conditions.exists(c, c.type == 'Accepted' && c.status == 'True')
