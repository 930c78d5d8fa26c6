# Source: cloudnative-pg/cloudnative-pg api/v1/cluster_types.go
# Source: cloudnative-pg/cloudnative-pg api/v1/database_funcs.go
# The phase is a sentence, and a failover ends by itself. readyInstances is left out at zero, while
# the phase and Ready may still be good. A hibernated cluster has no instances on purpose.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  inProgress: |-
    status.?phase.orValue('') == 'Failing over' ||
    status.?phase.orValue('') == 'Cluster in healthy state' &&
    status.?readyInstances.orValue(0) < spec.?instances.orValue(status.?instances.orValue(0)) &&
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('') != 'on'
  failing: |-
    status.phase.matches('^(Cluster (cannot|has incomplete|is unrecoverable)|Unable to|Invalid)') ||
    status.?conditions.orValue([]).exists(c, c.type in ['ContinuousArchiving', 'LastBackupSucceeded'] &&
      c.status == 'False' && c.?reason.orValue('').contains('Fail'))
  current: |-
    status.phase == 'Cluster in healthy state' &&
    (status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True') ||
      metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on')
  message: |-
    status.phase != 'Cluster in healthy state' ? status.phase + (has(status.phaseReason) ? ': ' + status.phaseReason : '') :
      status.?readyInstances.orValue(0) < spec.instances ? 'not all instances are ready' : ''

# applied is False after an error, and absent while it waits for its cluster. An error leaves
# observedGeneration behind.
- &applied
  apiVersion: postgresql.cnpg.io/v1
  kind: Database
  stale: status.applied && status.observedGeneration < metadata.generation
  failing: '!status.applied'
  current: status.applied
- {<<: *applied, kind: Publication}
- {<<: *applied, kind: Subscription}
