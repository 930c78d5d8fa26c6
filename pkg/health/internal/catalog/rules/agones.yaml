# Source: googleforgames/agones pkg/apis/agones/v1/fleet.go

# A game server that is in use no longer counts as ready.
- apiVersion: agones.dev/v1
  kind: Fleet
  current: |-
    status.readyReplicas + status.?allocatedReplicas.orValue(0) + status.?reservedReplicas.orValue(0) >= spec.?replicas.orValue(0)
