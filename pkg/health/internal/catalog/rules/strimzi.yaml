# Source: strimzi/strimzi-kafka-operator operator-common/src/main/java/io/strimzi/operator/common/model/StatusUtils.java
# Source: strimzi/strimzi-kafka-operator topic-operator/src/main/java/io/strimzi/operator/topic/BatchingTopicController.java
# Source: strimzi/strimzi-kafka-operator api/src/main/java/io/strimzi/api/kafka/model/nodepool/KafkaNodePoolStatus.java
# Source: https://docs.redhat.com/en/documentation/red_hat_streams_for_apache_kafka/2.7/html/streams_for_apache_kafka_api_reference/type-KafkaConnectorStatus-reference
# Only Ready speaks for the whole; it can come long after the first status. NotReady takes its place
# after an error, with the name of the exception as its reason.
- &ready
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {<<: *ready, kind: KafkaBridge}
- {<<: *ready, kind: KafkaConnect}
- {<<: *ready, kind: KafkaMirrorMaker2}
- {<<: *ready, kind: KafkaUser}

# A node pool gets no condition while all is well. Its Kafka says whether the nodes are ready.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  current: has(status.replicas) && !status.?conditions.orValue([]).exists(c, c.type == 'NotReady' && c.status == 'True')

# A topic that the operator was told to leave alone is Unmanaged in place of Ready.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaTopic
  current: status.conditions.exists(c, c.type in ['Ready', 'Unmanaged'] && c.status == 'True')

# connectorStatus is Kafka Connect's own. Older operators say Ready beside a task that has failed.
- <<: *ready
  kind: KafkaConnector
  failing: |-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True') ||
    status.?connectorStatus.?connector.?state.orValue('') == 'FAILED' ||
    status.?connectorStatus.?tasks.orValue([]).exists(t, t.state == 'FAILED')
