# Source: apache/flink-kubernetes-operator flink-kubernetes-operator-api/src/main/java/org/apache/flink/kubernetes/operator/api/lifecycle/ResourceLifecycleState.java
# Source: apache/flink-kubernetes-operator flink-kubernetes-operator-api/src/main/java/org/apache/flink/kubernetes/operator/api/status/CommonStatus.java
# Source: apache/flink-kubernetes-operator flink-kubernetes-operator-api/src/main/java/org/apache/flink/kubernetes/operator/api/status/JobManagerDeploymentStatus.java
# Source: apache/flink-kubernetes-operator flink-kubernetes-operator-api/src/main/java/org/apache/flink/kubernetes/operator/api/status/ReconciliationStatus.java

# The job manager and the job have separate states, and a session cluster has no job. A deployment
# may be rolled back until it is STABLE. One that is created suspended stays CREATED. While the
# operator upgrades, and before its first deployment, it retries after an error.
- apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  failed: |-
    !(status.?reconciliationStatus.?state.orValue('') in ['UPGRADING', 'ROLLING_BACK']) &&
    (status.?reconciliationStatus.?state.orValue('') == 'ROLLED_BACK' ||
      status.?jobManagerDeploymentStatus.orValue('') == 'ERROR' ||
      status.?jobStatus.?state.orValue('') == 'FAILED' && spec.?job.?state.orValue('') != 'suspended')
  failing: status.?error.orValue('') != ''
  current: |-
    spec.?job.?state.orValue('') == 'suspended' ?
      (has(status.lifecycleState) ? status.lifecycleState in ['CREATED', 'SUSPENDED'] :
        status.jobStatus.state in ['CANCELED', 'FINISHED', 'SUSPENDED']) :
      status.?lifecycleState.orValue('STABLE') == 'STABLE' &&
      status.?reconciliationStatus.?state.orValue('DEPLOYED') == 'DEPLOYED' &&
      status.jobManagerDeploymentStatus == 'READY' &&
      status.?jobStatus.?state.orValue(has(spec.job) ? '' : 'RUNNING') in ['RUNNING', 'FINISHED']
