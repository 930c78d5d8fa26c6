apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: {{.Home}}/volume-plugins

# Go on without the sysctls, cgroups and iptables rules that a kubelet would set.
featureGates:
  KubeletInUserNamespace: true
cgroupsPerQOS: false
enforceNodeAllocatable: []
makeIPTablesUtilChains: false
oomScoreAdj: {{.OOMScoreAdj}}

# The machine's swap, cgroup version and free space are not the node's business.
failSwapOn: false
failCgroupV1: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard:
  memory.available: 1Mi

# There is no DNS, but pods get a Warning Event unless a server is named.
clusterDNS: [{{.APIServerIP}}]
resolvConf: ""

# Only the sandbox can reach the kubelet, and the API server has no certificate to show it.
authentication:
  anonymous:
    enabled: true
  webhook:
    enabled: false
authorization:
  mode: AlwaysAllow
