# Source: cilium/cilium Documentation/network/lb-ipam.rst

# A pool that overlaps another hands out no address. The other conditions carry counts, and are
# always Unknown.
- apiVersion: cilium.io/v2
  kind: CiliumLoadBalancerIPPool
  failed: status.conditions.exists(c, c.type.endsWith('/PoolConflict') && c.status == 'True')
  current: status.conditions.exists(c, c.type.endsWith('/PoolConflict') && c.status == 'False')
