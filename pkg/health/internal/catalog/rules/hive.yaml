# Source: openshift/hive apis/hive/v1/clusterdeployment_types.go

# Every condition starts as Unknown, and those of unused features stay so. A failed provision is
# tried again until ProvisionStopped.
- apiVersion: hive.openshift.io/v1
  kind: ClusterDeployment
  failed: status.conditions.exists(c, c.type == 'ProvisionStopped' && c.status == 'True')
  failing: status.conditions.exists(c, c.type in ['AuthenticationFailure', 'SyncSetFailed'] && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Provisioned' && c.status == 'True') &&
    (spec.?powerState.orValue('') == 'Hibernating' ?
      status.conditions.exists(c, c.type == 'Hibernating' && c.status == 'True' && c.?reason.orValue('') == 'Hibernating') :
      !status.conditions.exists(c, c.type in ['Unreachable', 'Hibernating'] && c.status == 'True' || c.type == 'Ready' && c.status == 'False'))
