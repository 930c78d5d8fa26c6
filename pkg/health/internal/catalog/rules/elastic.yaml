# Source: elastic/cloud-on-k8s pkg/apis/elasticsearch/v1/status.go
# Source: elastic/cloud-on-k8s pkg/apis/logstash/v1alpha1/logstash_types.go
# Source: elastic/cloud-on-k8s pkg/controller/common/status.go
# Source: elastic/cloud-on-k8s pkg/controller/agent/health.go
# Source: elastic/cloud-on-k8s pkg/controller/beat/common/health.go

# Yellow lacks replicas, and red lacks primary shards. Either is usual while the operator applies a
# change. Stalled means that a node cannot be emptied.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  failed: status.?phase.orValue('') in ['Invalid', 'Stalled']
  failing: status.health == 'red' && status.?phase.orValue('Ready') == 'Ready'
  current: |-
    status.health == 'green' && status.phase == 'Ready' &&
    !status.?conditions.orValue([]).exists(c, c.type in ['ReconciliationComplete', 'RunningDesiredVersion'] && c.status == 'False')

# Green only says that the Deployment is Available, as it is all through a rollout. Red is every
# start, and the status does not say since when. The version is the lowest that any pod runs.
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  failing: &unassociated status.exists(key, key.endsWith('ssociationStatus') && status[key] == 'Failed')
  current: &deployed |-
    status.health == 'green' &&
    status.?availableNodes.orValue(0) >= spec.?count.orValue(0) &&
    status.?availableNodes.orValue(0) >= status.?count.orValue(0) &&
    (!has(status.version) || !has(spec.version) || status.version == spec.version)
- {apiVersion: apm.k8s.elastic.co/v1, kind: ApmServer, failing: *unassociated, current: *deployed}
- {apiVersion: enterprisesearch.k8s.elastic.co/v1, kind: EnterpriseSearch, failing: *unassociated, current: *deployed}

# For these, green says that every pod is ready, whatever its version.
- apiVersion: agent.k8s.elastic.co/v1alpha1
  kind: Agent
  failing: *unassociated
  current: &green status.health == 'green' && (!has(status.version) || !has(spec.version) || status.version == spec.version)
- {apiVersion: beat.k8s.elastic.co/v1beta1, kind: Beat, failing: *unassociated, current: *green}
- {apiVersion: logstash.k8s.elastic.co/v1alpha1, kind: Logstash, failing: *unassociated, current: *green}
