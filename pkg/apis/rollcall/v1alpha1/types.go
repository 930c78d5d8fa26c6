package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnnotationHealth, set to HealthIgnore on an object, makes it Current for as
// long as it exists.
const (
	AnnotationHealth = "rollcall.dev/health"
	HealthIgnore     = "ignore"
)

// AnnotationStuckAfter is a duration, such as 30m, for which the trouble of an
// object may last before it is Failed.
const AnnotationStuckAfter = "rollcall.dev/stuck-after"

// ConditionReady is the one condition of a HealthRule: whether it is in force.
const ConditionReady = "Ready"

// The reasons of a HealthRule's Ready condition.
const (
	// ReasonAccepted means that the rule is in force.
	ReasonAccepted = "Accepted"
	// ReasonInvalidRule means that the rule does not compile, and its kinds are Unknown.
	ReasonInvalidRule = "InvalidRule"
	// ReasonMetadataOnly means that the rule is ignored, because only the metadata of its kind is watched.
	ReasonMetadataOnly = "MetadataOnly"
	// ReasonShadowed means that another rule for the same kind decides instead.
	ReasonShadowed = "Shadowed"
)

// HealthRule says how to judge the objects of a kind or an API group.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="API",type=string,JSONPath=`.spec.apiVersion`
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type HealthRule struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the rule.
	Spec HealthRuleSpec `json:"spec"`
	// Status says whether the rule is in force.
	// +optional
	Status HealthRuleStatus `json:"status,omitzero"`
}

// HealthRuleList is a list of HealthRules.
//
// +kubebuilder:object:root=true
type HealthRuleList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []HealthRule `json:"items"`
}

// HealthRuleSpec has the fields of an item of Flux's healthCheckExprs, and a
// message. The expressions are CEL over the object's top-level keys, tried in
// the order inProgress, failed, current. If none holds, the object is InProgress.
type HealthRuleSpec struct {
	// APIVersion names the API group to judge. Its version is ignored.
	// +kubebuilder:validation:MinLength=1
	APIVersion string `json:"apiVersion"`
	// Kind is the kind to judge. Without it, the rule covers the whole API group.
	Kind string `json:"kind,omitempty"`
	// InProgress holds while the object is on its way.
	InProgress string `json:"inProgress,omitempty"`
	// Failed holds when the object needs a person.
	Failed string `json:"failed,omitempty"`
	// Current holds when the object works.
	// +kubebuilder:validation:MinLength=1
	Current string `json:"current"`
	// Message gives the text to show with the verdict.
	Message string `json:"message,omitempty"`
}

// HealthRuleStatus says whether a rule is in force.
type HealthRuleStatus struct {
	// ObservedGeneration is the generation of the spec that the status is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions holds Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
