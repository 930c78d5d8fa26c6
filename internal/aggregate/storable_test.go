package aggregate

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// crdSchemas are those that a cluster may have: ours, Config Sync's and kpt's.
func crdSchemas(t *testing.T) map[string]*spec.Schema {
	t.Helper()
	schemas := map[string]*spec.Schema{}
	for _, path := range []string{"manifests/base/crds/kpt.dev_resourcegroups.yaml", "e2e/syncers/testdata/configsync.yaml", "e2e/syncers/testdata/kpt.yaml"} {
		var crd struct {
			Spec struct {
				Versions []struct {
					Schema struct{ OpenAPIV3Schema *spec.Schema }
				}
			}
		}
		text, err := os.ReadFile("../../" + path)
		if err == nil {
			err = yaml.Unmarshal(text, &crd)
		}
		if err != nil {
			t.Fatal(err)
		}
		schemas[path] = crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	}
	return schemas
}

// hostile makes members of the worst values that an API server hands out.
type hostile struct{ *rand.Rand }

var (
	hostileTexts = append([]string{
		"", " ", "True", "true", "Maybe", "\x00\x1b[2J\n", "\xff\xfe", "größer€€€", "\u2028<&>", strings.Repeat("€", 20_000), strings.Repeat("<", 50_000),
	}, entryConditions...)
	hostileTimes = []string{
		"2030-01-01T00:00:00.123456789+05:30", "9999-12-31T23:59:59-01:00", "9999-12-31T23:59:59Z",
		"0000-01-01T00:00:00+01:00", "0000-01-01T00:00:00Z", "0001-01-01T00:00:00.5Z", "0001-01-01T00:00:00Z",
	}
)

func oneOf[T any](h hostile, values ...T) T { return values[h.IntN(len(values))] }

func (h hostile) text() string { return oneOf(h, hostileTexts...) }

func (h hostile) time() time.Time {
	parsed, _ := time.Parse(time.RFC3339, oneOf(h, hostileTimes...))
	return parsed
}

func (h hostile) observed(id kpt.ObjectRef) Observed {
	// An annotation has been through JSON, and so is UTF-8.
	annotation := func() string { return strings.ToValidUTF8(h.text(), "\uFFFD") }
	seen := Observed{
		ID: id, Status: oneOf(h, kpt.Current, kpt.InProgress, kpt.Failed, kpt.Terminating, kpt.Unknown), Reason: h.text(), Message: h.text(),
		Exists: true, StartedAt: h.time(), FailureOutlasts: h.IntN(8) == 0, Warning: groupstatus.Warning{Reason: h.text(), Message: h.text()},
		Marks: MarksOf(map[string]string{kpt.AnnotationSyncToken: annotation(), kpt.AnnotationOwningInventory: annotation()}),
	}
	for range h.IntN(14) {
		seen.Conditions = append(seen.Conditions, kpt.Condition{
			Type: h.text(), Status: kpt.ConditionStatus(h.text()), Reason: h.text(), Message: h.text(), LastTransitionTime: metav1.NewTime(h.time()),
		})
	}
	return seen
}

// input has a stored status too, with times that another writer may have left.
func (h hostile) input(t *testing.T) Input {
	t.Helper()
	in := Input{Group: &kpt.ResourceGroup{}, Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	stored := fmt.Sprintf(`{"metadata": {"generation": 1, "labels": {%q: "shop"}}, "status": {"observedGeneration": 1, "conditions": [
		{"type": "Stalled", "status": "False", "lastTransitionTime": %[2]q}, {"type": "Other", "status": "True", "lastTransitionTime": %[2]q}]}}`,
		oneOf(h, kpt.LabelInventoryID, "team"), oneOf(h, hostileTimes...))
	if err := json.Unmarshal([]byte(stored), in.Group); err != nil {
		t.Fatal(err)
	}
	for i := range 1 + h.IntN(3) {
		ref := kpt.ObjectRef{Group: oneOf(h, "", "apps"), Kind: "Deployment", Name: fmt.Sprint("member-", i)}
		in.Group.Spec.Resources, in.Members = append(in.Group.Spec.Resources, ref), append(in.Members, h.observed(ref))
	}
	child := kpt.GroupRef{Name: "child"}
	in.Group.Spec.Subgroups, in.Subgroups = []kpt.GroupRef{child}, []Observed{h.observed(groupstatus.SubgroupID(child))}
	return in
}

func TestNothingInAMemberBlocksAWrite(t *testing.T) {
	const maxEntryBytes = 16 * worstEscape * (groupstatus.MaxMessageBytes + itemOverhead)
	schemas := crdSchemas(t)
	for seed := range uint64(200) {
		in := hostile{rand.New(rand.NewPCG(seed, 0))}.input(t)
		written := *in.Group
		written.Status = Compute(in).Status
		var content map[string]any
		var stored kpt.ResourceGroup
		encoded, err := json.Marshal(&written)
		if err != nil || json.Unmarshal(encoded, &content) != nil || json.Unmarshal(encoded, &stored) != nil {
			t.Fatalf("seed %d: the status does not survive JSON: %v", seed, err)
		}
		for path, schema := range schemas {
			if err := validate.AgainstSchema(schema, content, strfmt.Default); err != nil {
				t.Fatalf("seed %d: %s refuses the status: %v", seed, path, err)
			}
		}
		for _, entry := range stored.Status.ResourceStatuses {
			if size := jsonSize(&entry); size > maxEntryBytes {
				t.Fatalf("seed %d: an entry takes %d bytes", seed, size)
			}
			for _, c := range entry.Conditions {
				if c.Status != kpt.ConditionTrue && c.Status != kpt.ConditionFalse && c.Status != kpt.ConditionUnknown {
					t.Fatalf("seed %d: a condition has the status %.40q", seed, c.Status)
				}
			}
		}
		if in.Group = &stored; !Equal(Compute(in).Status, stored.Status) {
			t.Fatalf("seed %d: the stored status would be written again:\n%.3000s", seed, cmp.Diff(stored.Status, Compute(in).Status))
		}
	}
}
