# Source: kubernetes-csi/external-snapshotter client/apis/volumesnapshot/v1/types.go

# The controller keeps trying after an error, and clears it when it succeeds.
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshot
  failing: &failing has(status.error) && !status.?readyToUse.orValue(false)
  current: &current status.readyToUse
  message: &message status.error.message
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent, failing: *failing, current: *current, message: *message}
