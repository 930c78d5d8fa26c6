package groupstatus

import (
	"encoding/json"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Source is the verdict on the inventory that a group mirrors: Current once
// its newest revision is applied, InProgress before that, Failed if the apply
// failed, Unknown if it cannot be read.
type Source struct {
	kpt.ObjectRef `json:",inline"`
	Status        kpt.Status `json:"status"`
	Reason        string     `json:"reason,omitempty"`
	Message       string     `json:"message,omitempty"`
	// Failing is true if it is InProgress only because its tool retries what has failed.
	Failing bool `json:"failing,omitempty"`
	// Remote is true if it deploys to another cluster, so that Status is its tool's word on the members too.
	Remote bool `json:"remote,omitempty"`

	// Heads are the branches that it follows.
	Heads []Head `json:"heads,omitempty"`
	// Automatic is true if it applies each new commit without being asked.
	Automatic bool `json:"automatic,omitempty"`
	// Followed is true if a source below it follows one of its branches automatically.
	Followed bool `json:"followed,omitempty"`

	// Syncs is the mirror's own memory.
	Syncs Syncs `json:"syncs,omitzero"`
	// Release is set for a Helm release.
	Release *Release `json:"release,omitempty"`
}

// RemoteNote is part of the Ready message of a group whose source is Remote.
const RemoteNote = "its members are in another cluster, and are not seen"

// Annotation returns the value for kpt.AnnotationSourceStatus.
func (s Source) Annotation() string {
	s.Reason, s.Message = Reason(s.Reason), Message(s.Message)
	encoded, _ := json.Marshal(s) //nolint:errchkjson // Strings always encode.
	return string(encoded)
}

// SourceOf returns the verdict on a group's source, or nil if it has no source.
// An annotation that cannot be understood is Unknown.
func SourceOf(group *kpt.ResourceGroup) *Source {
	annotation, ok := group.Annotations[kpt.AnnotationSourceStatus]
	if !ok {
		return nil
	}
	var source Source
	if err := json.Unmarshal([]byte(annotation), &source); err == nil && (source.Status == kpt.Current || Severity(source.Status) > 0) {
		return &source
	}
	return &Source{
		ObjectRef: SubgroupID(kpt.GroupRef{Namespace: group.Namespace, Name: group.Name}),
		Status:    kpt.Unknown,
		Reason:    "InvalidSourceStatus",
		Message:   "the annotation " + kpt.AnnotationSourceStatus + " cannot be read",
	}
}
