package resourcegroup

import (
	"testing"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/resourcemap"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAMirrorSpeaksForARoutinePassButNotForANewSpec(t *testing.T) {
	source := groupstatus.Source{ObjectRef: kpt.ObjectRef{Kind: "Kustomization", Name: "apps"}, Status: kpt.Current}
	object := &kpt.ResourceGroup{}
	object.Annotations = map[string]string{kpt.AnnotationSourceStatus: source.Annotation()}
	for reason, want := range map[string]kpt.Status{"Progressing": kpt.Current, "LatestGenerationNotObserved": kpt.InProgress} {
		view := resourcemap.View{Spec: &resourcemap.Spec{}, Members: []aggregate.Observed{{ID: source.ObjectRef, Status: kpt.InProgress, Reason: reason}}}
		if passOver(object).useMirrorVerdicts(object, &view); view.Members[0].Status != want {
			t.Errorf("%s gave %s, want %s", reason, view.Members[0].Status, want)
		}
	}
}
