# Source: vmware-tanzu/velero pkg/apis/velero/v1/backup_types.go
# Source: vmware-tanzu/velero pkg/apis/velero/v1/backupstoragelocation_types.go
# Source: vmware-tanzu/velero pkg/apis/velero/v1/restore_types.go

# The schema has no conditions, and errors and warnings are counts. A phase that ends in
# PartiallyFailed can only become PartiallyFailed.
- apiVersion: velero.io/v1
  kind: Backup
  failed: &failed status.phase in ['Failed', 'FailedValidation'] || status.phase.endsWith('PartiallyFailed')
  current: &current status.phase == 'Completed'
- {apiVersion: velero.io/v1, kind: Restore, failed: *failed, current: *current}

# The location is checked again and again.
- apiVersion: velero.io/v1
  kind: BackupStorageLocation
  failing: status.phase == 'Unavailable'
  current: status.phase == 'Available'
