package groupstatus

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestSummary(t *testing.T) {
	ready := func(status, reason, message string) string {
		return fmt.Sprintf("conditions: [{type: Ready, status: %q, reason: %s, message: %q}]\n", status, reason, message)
	}
	unchanged := func(*kpt.ResourceGroup) {}
	oneMore := func(object *kpt.ResourceGroup) {
		object.Spec.Resources = append(object.Spec.Resources, kpt.ObjectRef{Kind: "Pod", Name: "b"})
	}
	const omitted = "1 entries omitted to fit the size limit"
	for name, c := range map[string]struct {
		status string
		edit   func(*kpt.ResourceGroup)
		want   *Summary
	}{
		"no condition":       {broken, unchanged, &Summary{0, 1, "Pod a: Failed"}},
		"an old condition":   {ready("True", "AllCurrent", "7/7 current") + broken, unchanged, &Summary{0, 1, "Pod a: Failed"}},
		"a resolved name":    {ready("False", "Failed", "0/1 current; Pod ns/a: Failed") + broken, unchanged, &Summary{0, 1, "Pod ns/a: Failed"}},
		"an omitted entry":   {ready("True", "AllCurrent", "2/2 current; "+omitted) + healthy, oneMore, &Summary{2, 2, omitted}},
		"a lost entry":       {ready("True", "AllCurrent", "2/2 current") + healthy, oneMore, &Summary{1, 2, "Pod b: NoStatus"}},
		"a wrong note":       {ready("True", "AllCurrent", "12/12 current; 1"+omitted) + healthy, oneMore, &Summary{1, 2, "Pod b: NoStatus"}},
		"an internal error":  {ready("False", "Unknown", "InternalError: oops") + healthy, unchanged, nil},
		"another generation": {ready("True", "AllCurrent", "1/1 current") + healthy, respecified, nil},
	} {
		if diff := cmp.Diff(c.want, group(t, "g", c.status, c.edit).Reading.Summary); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
