package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The names under which the API server serves ResourceGroupHistories.
const (
	HistoryKind     = "ResourceGroupHistory"
	HistoryResource = "resourcegrouphistories"
)

// ResourceGroupHistory holds the latest rollouts and outages of the
// ResourceGroup of the same name, which owns it. Only the controller writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=resourcegrouphistories,shortName=rgh
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.entries[0].revision`
// +kubebuilder:printcolumn:name="Outcome",type=string,JSONPath=`.entries[0].outcome`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.entries[0].reason`
// +kubebuilder:printcolumn:name="Started",type=date,JSONPath=`.entries[0].startedAt`
type ResourceGroupHistory struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// GroupUID tells the group from an earlier one of the same name.
	GroupUID types.UID `json:"groupUID"`
	// Sequence is the highest sequence that any entry has had.
	Sequence int64 `json:"sequence"`
	// Entries are the latest 50, newest first.
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	Entries []HistoryEntry `json:"entries,omitempty"`
	// Deployed is what the next rollout is told from.
	// +optional
	Deployed Deployed `json:"deployed,omitzero"`
}

// ResourceGroupHistoryList is a list of ResourceGroupHistories.
//
// +kubebuilder:object:root=true
type ResourceGroupHistoryList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ResourceGroupHistory `json:"items"`
}

// EntryType says what an entry is about.
type EntryType string

// The types of entry.
const (
	Rollout EntryType = "Rollout"
	Outage  EntryType = "Outage"
)

// Outcome is how an entry has ended, or that it has not.
type Outcome string

// A rollout is InProgress, and then Succeeded, Failed or Superseded for good.
// An outage is Ongoing, and then Recovered for good.
const (
	OutcomeInProgress Outcome = "InProgress"
	OutcomeSucceeded  Outcome = "Succeeded"
	OutcomeFailed     Outcome = "Failed"
	OutcomeSuperseded Outcome = "Superseded"
	OutcomeOngoing    Outcome = "Ongoing"
	OutcomeRecovered  Outcome = "Recovered"
)

// HistoryEntry is one rollout or outage. It never changes once it has ended.
type HistoryEntry struct {
	// ID is the sequence that the entry began with.
	ID int64 `json:"id"`
	// Sequence is raised above all others of the group when the entry begins,
	// when it ends, and when it gets its revision or a cause that needs a person.
	Sequence int64 `json:"sequence"`
	// Type is Rollout or Outage.
	Type EntryType `json:"type"`
	// Outcome is InProgress, Succeeded, Failed or Superseded for a rollout, and Ongoing or Recovered for an outage.
	Outcome Outcome `json:"outcome"`
	// Revision is the group's, in full. It is empty if the group names none.
	// +optional
	Revision string `json:"revision"`
	// Repository is the address of the revision's Git repository, without credentials, if the deploy tool records one.
	Repository string `json:"repository,omitempty"`
	// ChartVersion is that of a Helm release.
	ChartVersion string `json:"chartVersion,omitempty"`
	// AppVersion is that of a Helm release.
	AppVersion string `json:"appVersion,omitempty"`
	// StartedAt is when it began, or was first seen.
	StartedAt metav1.Time `json:"startedAt"`
	// EndedAt is absent while the entry is open.
	EndedAt *metav1.Time `json:"endedAt,omitempty"`

	Cause `json:",inline"`

	// Images are the first 10 images that changed.
	// +listType=atomic
	Images []ImageChange `json:"images,omitempty"`
	// MoreImages counts the rest.
	MoreImages int32 `json:"moreImages,omitempty"`
}

// Cause says why a group is or was not Ready. A rollout that has succeeded has none.
type Cause struct {
	// Object is the member, source or subgroup at fault.
	// +optional
	Object ObjectName `json:"object,omitzero"`
	// Reason is one word, such as ImagePullBackOff.
	// +optional
	Reason string `json:"reason"`
	// Message has the details.
	// +optional
	Message string `json:"message"`
	// TroubleSince is when it was first seen to have failed or to need a
	// person. It is absent if the cause is only what the group has long waited for.
	TroubleSince *metav1.Time `json:"troubleSince,omitempty"`
}

// ObjectName names an object for people.
type ObjectName struct {
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Namespace is empty for the group's own, and for a cluster-scoped object.
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// ImageChange is a container whose image changed.
type ImageChange struct {
	// Workload has the container in its pod template.
	Workload ObjectName `json:"workload"`
	// Container is the container's name.
	Container string `json:"container"`
	// From is empty for a new container.
	From string `json:"from,omitempty"`
	// To is empty for a container that was removed.
	To string `json:"to,omitempty"`
}

// Deployed is what a group's last rollout deployed.
type Deployed struct {
	// Revision is the last that the group named.
	Revision string `json:"revision,omitempty"`
	// Generation is the group's.
	Generation int64 `json:"generation,omitempty"`
	// Workloads are the first 200 members with a pod template.
	// +listType=atomic
	Workloads []Workload `json:"workloads,omitempty"`
	// Complete is true if a workload that is not among Workloads is new.
	Complete bool `json:"complete,omitempty"`
}

// Workload is a member with a pod template.
type Workload struct {
	ObjectName `json:",inline"`
	// Template is a digest of the pod template.
	Template string `json:"template"`
	// Containers has each container's image.
	// +listType=atomic
	Containers []ContainerImage `json:"containers,omitempty"`
}

// ContainerImage is the image of one container.
type ContainerImage struct {
	// Name is the container's.
	Name string `json:"name"`
	// Image is as the pod template gives it.
	Image string `json:"image"`
}
