# Source: NVIDIA/gpu-operator controllers/clusterpolicy_controller.go
# Source: NVIDIA/gpu-operator internal/conditions/clusterpolicy.go

# Error is True all the while that the driver and the other operands start, which takes minutes.
- apiVersion: nvidia.com/v1
  kind: ClusterPolicy
  passing: |-
    status.?conditions.orValue([]).exists(c, c.type == 'Error' && c.status == 'True' && c.?reason.orValue('') == 'OperandNotReady')
