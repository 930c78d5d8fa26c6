package groupstatus

import (
	"testing"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestIsSubgroup(t *testing.T) {
	for ref, want := range map[kpt.ObjectRef]bool{
		{Group: "kpt.dev", Kind: "ResourceGroup"}:             true,
		{Group: " KPT.dev /v1alpha1", Kind: " RG "}:           true,
		{Kind: "resourcegroups"}:                              true,
		{Group: "resources.azure.com", Kind: "ResourceGroup"}: false,
		{Group: "v1", Kind: "ResourceGroup"}:                  false,
		{Group: "kpt.dev", Kind: "Kptfile"}:                   false,
	} {
		if got := IsSubgroup(ref); got != want {
			t.Errorf("%+v: got %t", ref, got)
		}
	}
}
