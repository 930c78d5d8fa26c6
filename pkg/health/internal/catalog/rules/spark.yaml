# Source: kubeflow/spark-operator api/v1beta2/sparkapplication_types.go
# Source: kubeflow/spark-operator pkg/util/sparkapplication.go

# Only FAILED and COMPLETED are final; the restart policy decides what follows a failed submission.
# A streaming application runs for good, and no field marks one. So RUNNING counts once it has its
# executors, unless it is never to be restarted. Lost executors stay listed.
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  failed: |-
    status.applicationState.state == 'FAILED' ||
    status.applicationState.state == 'SUBMISSION_FAILED' && !(spec.?restartPolicy.?type.orValue('') in ['Always', 'OnFailure'])
  current: |-
    status.applicationState.state == 'COMPLETED' ||
    status.applicationState.state == 'RUNNING' && spec.?restartPolicy.?type.orValue('') != 'Never' &&
    status.executorState.filter(pod, status.executorState[pod] == 'RUNNING').size() >= int(
      spec.?dynamicAllocation.?minExecutors
        .or(spec.?sparkConf[?'spark.dynamicAllocation.minExecutors'])
        .or(spec.?sparkConf[?'spark.streaming.dynamicAllocation.minExecutors'])
        .or(spec.?executor.?instances).orValue(1))
