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
}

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
