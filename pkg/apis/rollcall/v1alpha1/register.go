// Package v1alpha1 holds Rollcall's own APIs.
//
// +kubebuilder:object:generate=true
// +groupName=rollcall.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The names under which the API server serves HealthRules.
const (
	Kind     = "HealthRule"
	Resource = "healthrules"
)

// GroupVersion is the API group and version of all kinds here.
var GroupVersion = schema.GroupVersion{Group: "rollcall.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &HealthRule{}, &HealthRuleList{})
	scheme.AddKnownTypes(GroupVersion, &ResourceGroupHistory{}, &ResourceGroupHistoryList{})
	scheme.AddKnownTypes(GroupVersion, &Notifier{}, &NotifierList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
