# Source: longhorn/longhorn-manager k8s/pkg/apis/longhorn/v1beta2/volume.go

# A volume that nothing uses is detached, and its robustness is then unknown. A degraded one rebuilds
# its replicas, however long that takes, if they have somewhere to go. A standby restores for good.
- apiVersion: longhorn.io/v1beta2
  kind: Volume
  passing: |-
    status.?robustness.orValue('') != 'faulted' &&
    status.?conditions.orValue([]).exists(c, c.type == 'Scheduled' && c.status == 'False')
  failing: |-
    status.?robustness.orValue('') == 'faulted' || status.?cloneStatus.?state.orValue('') == 'failed' ||
    status.?conditions.orValue([]).exists(c, c.?reason.orValue('') in ['GetBackingImageFailed', 'RestoreFailure'])
  current: |-
    (status.state == 'detached' || status.state == 'attached' && status.robustness == 'healthy') &&
    (!status.?restoreRequired.orValue(false) || status.?isStandby.orValue(false)) &&
    status.?cloneStatus.?state.orValue('') in ['', 'completed']
