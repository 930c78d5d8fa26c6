package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestPartsAddUpToTheWholeEncoding(t *testing.T) {
	var members []kpt.ObjectRef
	for i := range 2*itemsPerPart + 1 {
		members = append(members, kpt.ObjectRef{Kind: "resources:\n\n", Name: fmt.Sprint(i, strings.Repeat(" word", i%30))})
	}
	wrap := func(members []kpt.ObjectRef) kpt.ResourceGroupSpec {
		return kpt.ResourceGroupSpec{Descriptor: &kpt.Descriptor{Revision: "resources:\n"}, Resources: members, Subgroups: []kpt.GroupRef{{Name: "db"}}}
	}
	for _, f := range []format{formatJSON, formatYAML} {
		var got strings.Builder
		err := printInParts(newConsole(&got), f, "resources", members, wrap)
		want, _ := encode(f, wrap(members))
		if diff := cmp.Diff(want, got.String()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", f, err, diff)
		}
	}
}
