# Source: banzaicloud/koperator api/v1beta1/common_types.go
# Source: banzaicloud/koperator api/v1beta1/kafkacluster_types.go

# The cluster reads as running while a broker still has an old configuration, and the status has no
# generation.
- apiVersion: kafka.banzaicloud.io/v1beta1
  kind: KafkaCluster
  failing: |-
    status.brokersState.exists(id, status.brokersState[id].?perBrokerConfigurationState.orValue('') == 'PerBrokerConfigError')
  current: |-
    status.state == 'ClusterRunning' &&
    status.?cruiseControlTopicStatus.orValue('CruiseControlTopicReady') == 'CruiseControlTopicReady' &&
    spec.?brokers.orValue([]).all(b, string(b.id) in status.brokersState) &&
    status.brokersState.all(id, status.brokersState[id].configurationState == 'ConfigInSync' &&
      status.brokersState[id].?perBrokerConfigurationState.orValue('') != 'PerBrokerConfigOutOfSync')
