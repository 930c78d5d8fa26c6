# Source: kubevirt/api core/v1/types.go
# Source: kubevirt/containerized-data-importer doc/datavolumes.md
# Source: kubevirt/containerized-data-importer doc/cdi-populators.md

# observedGeneration is the generation that the last instance started with, and desiredGeneration the
# one that the controller has seen. A machine that is meant to be off is not Ready, and is as it should
# be. One that needs a restart still runs an older spec.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  stale: status.?created.orValue(false) && has(status.desiredGeneration) && status.desiredGeneration < metadata.?generation.orValue(0)
  passing: |-
    status.?printableStatus.orValue('') in ['DataVolumeError', 'ErrImagePull', 'ErrorPvcNotFound', 'ErrorUnschedulable', 'ImagePullBackOff']
  failed: status.?conditions.orValue([]).exists(c, c.type == 'ManualRecoveryRequired' && c.status == 'True')
  failing: |-
    status.?printableStatus.orValue('') == 'CrashLoopBackOff' ||
    status.?conditions.orValue([]).exists(c, c.type == 'Failure' && c.status == 'True')
  current: |-
    status.?printableStatus.orValue('') == 'Stopped' ?
      !spec.?running.orValue(true) || spec.?runStrategy.orValue('') in ['Halted', 'Manual'] ||
        spec.?runStrategy.orValue('') == 'Once' && status.?created.orValue(false) :
      spec.?running.orValue(true) && spec.?runStrategy.orValue('') != 'Halted' &&
        status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
        !status.conditions.exists(c, c.type == 'RestartRequired' && c.status == 'True')

# Like a claim, it may wait for its first consumer.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  current: status.phase in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation']
