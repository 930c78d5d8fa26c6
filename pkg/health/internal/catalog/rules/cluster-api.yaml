# Source: kubernetes-sigs/cluster-api core/reconcilers/cluster/cluster_controller_status.go
# Source: kubernetes-sigs/cluster-api core/reconcilers/machinehealthcheck/machinehealthcheck_controller.go
# Source: kubernetes-sigs/cluster-api api/core/v1beta2/machine_phase_types.go
# A new cluster says ProbeFailed until its control plane first answers. The API's v1beta1 has
# that condition under status.v1beta2.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  passing: |-
    status.?phase.orValue('') != 'Failed' && status.?v1beta2.orValue(status).?conditions.orValue([]).exists(c,
      c.type == 'RemoteConnectionProbe' && c.status == 'False')

# Its conditions say only whether it may remediate. A count of zero is left out.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  current: status.size() > 0 && status.?currentHealthy.orValue(0) >= status.?expectedMachines.orValue(0)

# In v1beta1, Ready is True once the machine exists, before it has become a node.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  inProgress: |-
    status.phase == 'Provisioned' && status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True')
