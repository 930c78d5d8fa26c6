# Source: dragonflydb/dragonfly-operator api/v1alpha1/dragonfly_types.go
# Source: dragonflydb/dragonfly-operator internal/controller/util.go

# Its resources are created long before it serves.
- apiVersion: dragonflydb.io/v1alpha1
  kind: Dragonfly
  current: status.phase in ['ready', 'Ready'] && !status.?isRollingUpdate.orValue(false)
