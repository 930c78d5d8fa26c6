package v1alpha1

// Status is the state of a member or subgroup.
type Status string

// The states of a member or subgroup.
const (
	Current     Status = "Current"
	InProgress  Status = "InProgress"
	Failed      Status = "Failed"
	Terminating Status = "Terminating"
	NotFound    Status = "NotFound"
	Unknown     Status = "Unknown"
)

// Strategy is what a syncer means to do with a member.
type Strategy string

// The strategies of a syncer.
const (
	StrategyApply  Strategy = "Apply"
	StrategyDelete Strategy = "Delete"
)

// Actuation is how far a syncer got with its strategy.
type Actuation string

// The results of a syncer's attempt.
const (
	ActuationPending   Actuation = "Pending"
	ActuationSucceeded Actuation = "Succeeded"
	ActuationSkipped   Actuation = "Skipped"
	ActuationFailed    Actuation = "Failed"
)

// Reconcile is whether the cluster followed a syncer's actuation.
type Reconcile string

// The outcomes of an actuation.
const (
	ReconcilePending   Reconcile = "Pending"
	ReconcileSucceeded Reconcile = "Succeeded"
	ReconcileSkipped   Reconcile = "Skipped"
	ReconcileTimeout   Reconcile = "Timeout"
	ReconcileFailed    Reconcile = "Failed"
)

// ConditionStatus says whether a condition holds.
type ConditionStatus string

// The values of a condition's status.
const (
	ConditionTrue    ConditionStatus = "True"
	ConditionFalse   ConditionStatus = "False"
	ConditionUnknown ConditionStatus = "Unknown"
)

// The conditions of a group, in the order in which they are written.
const (
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
	ConditionReady       = "Ready"
	// ConditionWarnings is there only while a member or subgroup has a warning.
	ConditionWarnings = "Warnings"
)

// The conditions of an entry.
const (
	// ConditionHealthy gives the reason for a status other than Current, or a
	// note on a Current one.
	ConditionHealthy = "Healthy"
	// ConditionOwnershipOverlap says that the object may belong to another inventory.
	ConditionOwnershipOverlap = "OwnershipOverlap"
)

// Reasons of a group's conditions. Ready=False also uses the worst Status
// present as its reason.
const (
	ReasonFinishReconciling = "FinishReconciling"
	ReasonComponentFailed   = "ComponentFailed"
	ReasonSubgroupCycle     = "SubgroupCycle"
	ReasonAllCurrent        = "AllCurrent"
	ReasonApplying          = "Applying"
)

// Labels and annotations of a group.
const (
	// LabelManagedBy names the program that writes the group.
	LabelManagedBy = "app.kubernetes.io/managed-by"
	// ManagedByConfigSync is the value of LabelManagedBy on Config Sync's groups.
	ManagedByConfigSync = "configmanagement.gke.io"
	// ManagedByRollcall is the value of LabelManagedBy on mirrored groups.
	ManagedByRollcall = "rollcall.dev"
	// LabelInventoryID identifies a syncer's inventory.
	LabelInventoryID = "cli-utils.sigs.k8s.io/inventory-id"
	// AnnotationStatus, set to StatusDisabled, turns a group's status off.
	AnnotationStatus = "configsync.gke.io/status"
	// StatusDisabled is the value of AnnotationStatus that turns the status off.
	StatusDisabled = "disabled"
	// AnnotationSourceStatus carries the verdict on a mirrored group's source.
	AnnotationSourceStatus = "rollcall.dev/source-status"
)

// Annotations of a member.
const (
	// AnnotationOwningInventory names the inventory that owns the object.
	AnnotationOwningInventory = "config.k8s.io/owning-inventory"
	// AnnotationSyncToken is the revision that Config Sync applied.
	AnnotationSyncToken = "configmanagement.gke.io/token"
	// AnnotationMutation, set to MutationIgnore, lets the object drift.
	AnnotationMutation = "client.lifecycle.config.k8s.io/mutation"
	// MutationIgnore is the value of AnnotationMutation that lets the object drift.
	MutationIgnore = "ignore"
)
