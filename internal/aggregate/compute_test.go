package aggregate

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func deployment(name string) kpt.ObjectRef {
	return kpt.ObjectRef{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name}
}

// inputOf lists one Deployment per status, named m0, m1 and so on.
func inputOf(statuses ...kpt.Status) Input {
	in := Input{Group: &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "shop", Generation: 1}}, Now: noon}
	for i, status := range statuses {
		ref := deployment(fmt.Sprint("m", i))
		in.Group.Spec.Resources = append(in.Group.Spec.Resources, ref)
		seen := Observed{ID: ref, Status: status, Exists: status != kpt.NotFound}
		if status != kpt.Current {
			seen.Reason, seen.Message = "Why"+string(status), "the details"
		}
		in.Members = append(in.Members, seen)
	}
	return in
}

// stored returns the group as the API server would give it back with a status.
func stored(t rapid.TB, group *kpt.ResourceGroup, status kpt.ResourceGroupStatus) *kpt.ResourceGroup {
	written := *group
	written.Status = status
	encoded, err := json.Marshal(&written)
	if err != nil {
		t.Fatal(err)
	}
	read := &kpt.ResourceGroup{}
	if err := json.Unmarshal(encoded, read); err != nil {
		t.Fatal(err)
	}
	return read
}

func describe(c kpt.Condition) string {
	return fmt.Sprintf("%s=%s %s: %s", c.Type, c.Status, c.Reason, c.Message)
}

func TestGroupConditions(t *testing.T) {
	const notStalled = "Stalled=False FinishReconciling: finish reconciling"
	for _, c := range []struct {
		members        []kpt.Status
		stalled, ready string
	}{
		{nil, notStalled, "Ready=True AllCurrent: 0/0 current"},
		{[]kpt.Status{kpt.Current, kpt.Current}, notStalled, "Ready=True AllCurrent: 2/2 current"},
		{[]kpt.Status{kpt.Current, kpt.InProgress}, notStalled, "Ready=False InProgress: 1/2 current; Deployment shop/m1: WhyInProgress"},
		{[]kpt.Status{kpt.InProgress, kpt.Terminating}, notStalled, "Ready=False Terminating: 0/2 current; Deployment shop/m1: WhyTerminating (+1 more)"},
		{[]kpt.Status{kpt.Terminating, kpt.Unknown}, notStalled, "Ready=False Unknown: 0/2 current; Deployment shop/m1: WhyUnknown (+1 more)"},
		{[]kpt.Status{kpt.Unknown, kpt.NotFound}, notStalled, "Ready=False NotFound: 0/2 current; Deployment shop/m1: WhyNotFound (+1 more)"},
		{
			[]kpt.Status{kpt.NotFound, kpt.Failed, kpt.Failed},
			"Stalled=True ComponentFailed: The following components failed:apps/Deployment/shop/m1, apps/Deployment/shop/m2",
			"Ready=False Failed: 0/3 current; Deployment shop/m1: WhyFailed (+2 more)",
		},
	} {
		var got []string
		for _, condition := range Compute(inputOf(c.members...)).Status.Conditions {
			got = append(got, describe(condition))
		}
		if diff := cmp.Diff([]string{"Reconciling=False FinishReconciling: finish reconciling", c.stalled, c.ready}, got); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.members, diff)
		}
	}
}

func repeated(status kpt.Status, count int) []kpt.Status {
	statuses := make([]kpt.Status, count)
	for i := range statuses {
		statuses[i] = status
	}
	return statuses
}

func TestStalledCountsWhatItDoesNotName(t *testing.T) {
	message := Compute(inputOf(repeated(kpt.Failed, 25)...)).Status.Conditions[1].Message
	if !strings.HasSuffix(message, "shop/m9 (+15 more)") {
		t.Errorf("message = %q", message)
	}
}

func TestTransitionTimeMovesOnlyWithTheStatus(t *testing.T) {
	in := inputOf(kpt.InProgress)
	in.Group.Status.Conditions = []kpt.Condition{{Type: "Audited", Status: "True", Message: "by someone else"}}
	in.Group = stored(t, in.Group, Compute(in).Status)

	in.Now, in.Members[0].Status = noon.Add(time.Hour), kpt.Failed
	status := Compute(in).Status
	for i, want := range []time.Time{noon, in.Now, noon} {
		if got := status.Conditions[i]; !got.LastTransitionTime.Time.Equal(want) {
			t.Errorf("%s dates from %s, want %s", got.Type, got.LastTransitionTime, want)
		}
	}
	if got := describe(status.Conditions[3]); got != "Audited=True : by someone else" {
		t.Errorf("the foreign condition became %q", got)
	}
}

func TestAMemberListedTwiceIsAnsweredTwiceAndCountedOnce(t *testing.T) {
	in := inputOf(kpt.Failed)
	typed := kpt.ObjectRef{Kind: " deploy", Name: "m0"}
	in.Group.Spec.Resources, in.Members = append(in.Group.Spec.Resources, typed), append(in.Members, in.Members[0])
	result := Compute(in)
	if second := result.Status.ResourceStatuses[1]; second.ObjectRef != typed || second.Status != kpt.Failed {
		t.Errorf("second entry = %+v", second)
	}
	if message := result.Status.Conditions[2].Message; message != "0/1 current; Deployment shop/m0: WhyFailed" || len(result.Members) != 1 {
		t.Errorf("message = %q, with %d members", message, len(result.Members))
	}
}

func TestOldEntriesAreMatchedByIdentity(t *testing.T) {
	in := inputOf(kpt.Current, kpt.Current)
	in.Group.Status.ResourceStatuses = []kpt.ResourceStatus{
		{ObjectRef: deployment("dropped"), Strategy: kpt.StrategyDelete, Actuation: kpt.ActuationFailed},
		{ObjectRef: deployment("m0"), Strategy: kpt.StrategyApply, Actuation: kpt.ActuationSucceeded, Reconcile: "Deferred"},
	}
	want := []kpt.ResourceStatus{
		{ObjectRef: deployment("m0"), Status: kpt.Current, Strategy: kpt.StrategyApply, Actuation: kpt.ActuationSucceeded, Reconcile: "Deferred"},
		{ObjectRef: deployment("m1"), Status: kpt.Current},
	}
	if diff := cmp.Diff(want, Compute(in).Status.ResourceStatuses); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARemovedJobStaysCurrentForItsGeneration(t *testing.T) {
	in := inputOf(kpt.Current)
	in.Members[0].Completed, in.Members[0].Marks.SourceHash = true, "abc1234"
	completed := Compute(in).Status
	in.Group = stored(t, in.Group, completed)

	in.Members[0].Status = kpt.Terminating
	if !Equal(completed, Compute(in).Status) {
		t.Error("the removal's start changed the status")
	}
	in.Members[0] = Observed{ID: in.Members[0].ID, Status: kpt.NotFound}
	if !Equal(completed, Compute(in).Status) {
		t.Error("the removal changed the status")
	}
	in.Group.Generation++
	if got := Compute(in).Status.ResourceStatuses[0].Status; got != kpt.NotFound {
		t.Errorf("in the next generation it is %s, want NotFound", got)
	}
}

func TestASourceHoldsTheGroupBackLikeAMember(t *testing.T) {
	source := groupstatus.Source{ObjectRef: kpt.ObjectRef{Kind: "Kustomization", Namespace: "flux", Name: "shop"}, Status: kpt.Failed, Reason: "BuildFailed"}
	for annotation, want := range map[string]string{
		source.Annotation(): "Ready=False Failed: 1/1 current; Kustomization flux/shop: BuildFailed",
		`{"status":"Fine"}`: "Ready=False Unknown: 1/1 current; ResourceGroup shop/shop: InvalidSourceStatus",
	} {
		in := inputOf(kpt.Current)
		in.Group.Annotations = map[string]string{kpt.AnnotationSourceStatus: annotation}
		if got := describe(Compute(in).Status.Conditions[2]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMessagesAreBoundedPlainText(t *testing.T) {
	if got := groupstatus.Message("a\x1b[2J\nb\xff\u202ec"); got != "a [2J b  c" {
		t.Errorf("got %q", got)
	}
	if got := groupstatus.Message(strings.Repeat("é", 2000)); len(got) > groupstatus.MaxMessageBytes || !strings.HasSuffix(got, "é... (cut at the limit of 1024 bytes)") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}

func TestBrokenClaimsNothingAndKeepsTheSyncersFields(t *testing.T) {
	in := inputOf(kpt.Current)
	in.Group.Status.ResourceStatuses = []kpt.ResourceStatus{{ObjectRef: deployment("m0"), Strategy: "Apply", Actuation: "Succeeded"}}
	group := stored(t, in.Group, Compute(in).Status)
	group = stored(t, group, Broken(group, "index out of range", noon))
	if entry := group.Status.ResourceStatuses[0]; entry.Status != kpt.Unknown || entry.Actuation != "Succeeded" {
		t.Errorf("entry = %+v", entry)
	}
	if reading := groupstatus.Read(group); reading.State != groupstatus.NotReady || reading.Message != "InternalError: index out of range" {
		t.Errorf("reading = %+v", reading)
	}
	if !Equal(group.Status, Broken(group, "index out of range", noon.Add(time.Hour))) {
		t.Error("the same failure gives another status")
	}
}

// Anything less than a fixed point would be written for ever, and a status
// that reads otherwise than it says would never satisfy its parent.
func TestAStoredStatusIsAFixedPointAndReadsAsItSays(t *testing.T) {
	statuses := rapid.SampledFrom([]kpt.Status{kpt.Current, kpt.Current, kpt.Current, kpt.InProgress, kpt.Failed, kpt.Terminating, kpt.NotFound, kpt.Unknown})
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "\xff\xfe", strings.Repeat("世", 500)}))
	rapid.Check(t, func(t *rapid.T) {
		in := inputOf(rapid.SliceOfN(statuses, 0, 4).Draw(t, "statuses")...)
		in.Now = noon.Add(123 * time.Millisecond)
		in.Group.Labels = map[string]string{kpt.LabelInventoryID: "ours"}
		for i := range in.Members {
			seen := &in.Members[i]
			seen.Reason, seen.Message, seen.Completed = text.Draw(t, "reason"), text.Draw(t, "message"), rapid.Bool().Draw(t, "completed")
			seen.Conditions = []kpt.Condition{{Type: "Ready", Status: "False", Message: text.Draw(t, "own"), LastTransitionTime: metav1.NewTime(in.Now)}}
			seen.Marks = MarksOf(map[string]string{
				kpt.AnnotationOwningInventory: text.Draw(t, "owner"), kpt.AnnotationSyncToken: rapid.String().Draw(t, "token"),
				kpt.AnnotationMutation: rapid.SampledFrom([]string{"", "ignore"}).Draw(t, "mutation"),
			})
			in.Group.Status.ResourceStatuses = append(in.Group.Status.ResourceStatuses, kpt.ResourceStatus{
				ObjectRef: seen.ID,
				Strategy:  rapid.SampledFrom([]kpt.Strategy{"", "Apply", "Delete", "Other"}).Draw(t, "strategy"),
				Actuation: rapid.SampledFrom([]kpt.Actuation{"", "Pending", "Succeeded", "Skipped", "Failed", "Other"}).Draw(t, "actuation"),
			})
		}
		first := Compute(in).Status
		in.Group, in.Now = stored(t, in.Group, first), noon.Add(time.Hour)
		if second := Compute(in).Status; !Equal(in.Group.Status, second) {
			t.Fatalf("(-stored +again):\n%s", cmp.Diff(in.Group.Status, second))
		}
		applyFailed := slices.ContainsFunc(first.ResourceStatuses, func(entry kpt.ResourceStatus) bool {
			return entry.Actuation == kpt.ActuationFailed && groupstatus.ProblemOf(entry) != ""
		})
		state := groupstatus.Read(in.Group).State
		if (state == groupstatus.Failed) != (first.Conditions[1].Status == "True" || applyFailed) || (state == groupstatus.Ready) != (first.Conditions[2].Status == "True") {
			t.Fatalf("reads as %v: %+v", state, first)
		}
	})
}
