# The controller's image, with a tag or a digest. `make image PUSH=ref` builds one.
image: ""
imagePullPolicy: ""
imagePullSecrets: []

# One replica leads and the rest stand by. More than one adds a
# PodDisruptionBudget and spreads the pods over nodes.
replicas: 1

resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 512Mi

# Serve only the release's namespace, with Roles and no ClusterRole.
singleNamespace: false

# The namespaces whose groups may see other namespaces. null trusts all, [] none.
trustedNamespaces: null

# How many members the groups of one untrusted namespace may have between them.
# null is 30000, and 0 any number.
maxNamespaceMembers: null

# A label selector. Only the groups that match it are served.
watchFilter: ""

# The groups of users who may read the heartbeat, and so can tell that a status is not live.
heartbeatReaders: ["system:authenticated"]

# Any of flux, argocd, helm and workloads. helm needs trustedNamespaces or singleNamespace.
mirrors: []

# Keys of labels, such as team, for mirrored groups, the info metric and the alerts.
propagateLabels: []

# Any of ocagent, prometheus and otlp.
exporters: [ocagent, prometheus]

# A Service, a ServiceMonitor, alerts and a dashboard. Needs the Prometheus Operator.
monitoring:
  enabled: false
  # For a Prometheus that selects monitors and rules by label.
  labels: {}

# An OpenTelemetry Collector beside the controller, to receive its pushes.
agent:
  enabled: false
  # Current versions have no OpenCensus receiver.
  image: otel/opentelemetry-collector-contrib:0.130.1
  resources:
    requests:
      cpu: 10m
      memory: 64Mi
    limits:
      memory: 256Mi
  # Merged over files/agent.yaml, which only logs what arrives.
  config: {}

# Added to the controller's container.
extraArgs: []
env: []
volumeMounts: []

# Set on the pod.
volumes: []
podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
