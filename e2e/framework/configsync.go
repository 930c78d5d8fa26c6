package framework

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ConfigSyncGroup is a group as Config Sync labels it. Its inventory id is its name.
func (f *Fixture) ConfigSyncGroup(name string, members ...client.Object) *v1alpha1.ResourceGroup {
	group := f.Group(name, members...)
	group.Labels[v1alpha1.LabelManagedBy] = v1alpha1.ManagedByConfigSync
	group.Labels[v1alpha1.LabelInventoryID] = name
	return group
}

// Actuated is an entry as a syncer writes it.
func Actuated(member client.Object, strategy v1alpha1.Strategy, actuation v1alpha1.Actuation) v1alpha1.ResourceStatus {
	return v1alpha1.ResourceStatus{
		ObjectRef: objects.Ref(member), Status: v1alpha1.Unknown, Strategy: strategy, Actuation: actuation, Reconcile: v1alpha1.ReconcilePending,
	}
}

// Applied is the entry of a member that a syncer has applied.
func Applied(member client.Object) v1alpha1.ResourceStatus {
	return Actuated(member, v1alpha1.StrategyApply, v1alpha1.ActuationSucceeded)
}

// WriteAsConfigSync writes the spec and then the entries, retries conflicts,
// and leaves the conditions as they were.
func (f *Fixture) WriteAsConfigSync(group *v1alpha1.ResourceGroup, entries ...v1alpha1.ResourceStatus) {
	f.T.Helper()
	f.Update(group, func() {
		group.Spec.Resources = nil
		for _, entry := range entries {
			group.Spec.Resources = append(group.Spec.Resources, entry.ObjectRef)
		}
	})
	f.UpdateStatus(group, func() {
		group.Status.ObservedGeneration, group.Status.ResourceStatuses = group.Generation, slices.Clone(entries)
	})
}
