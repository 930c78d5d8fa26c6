package gate

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// entryOf reads "KIND/NAME STATUS [REASON[:MESSAGE]] [old] [pending] [@SECOND]",
// the last being when its containers started.
func entryOf(text string) kpt.ResourceStatus {
	words := strings.Fields(text)
	kind, name, _ := strings.Cut(words[0], "/")
	entry := kpt.ResourceStatus{ObjectRef: kpt.ObjectRef{Kind: kind, Name: name}, Status: kpt.Status(words[1])}
	for _, word := range words[2:] {
		switch word {
		case "old":
			entry.Conditions = append(entry.Conditions, kpt.Condition{Type: groupstatus.ConditionFailedBefore, Status: kpt.ConditionTrue})
		case "pending":
			entry.Actuation = kpt.ActuationPending
		default:
			if second, err := strconv.Atoi(strings.TrimPrefix(word, "@")); err == nil {
				entry.Conditions = append(entry.Conditions, kpt.Condition{Type: groupstatus.ConditionStarted, LastTransitionTime: metav1.Unix(int64(second), 0)})
				continue
			}
			reason, message, _ := strings.Cut(word, ":")
			entry.Conditions = append(entry.Conditions, kpt.Condition{Type: kpt.ConditionHealthy, Reason: reason, Message: message})
		}
	}
	return entry
}

func sourceOf(text, revision string) groupstatus.Source {
	words := strings.Fields(text)
	source := groupstatus.Source{Status: kpt.Status(words[0]), Automatic: true}
	for _, word := range words[1:] {
		switch word {
		case "failing":
			source.Failing = true
		case "manual":
			source.Automatic = false
		case "followed":
			source.Followed = true
		default:
			source.Heads = append(source.Heads, groupstatus.Head{Branch: word, Revision: revision})
		}
	}
	return source
}

// sceneOf reads groups separated by "|", each with items separated by commas.
// An item is an entry, "name=", "revision=", "source=STATUS [failing] [manual] [followed] [BRANCH]",
// "respecified", "stale", "warnings", "awaited", "denied", "ahead=" or "lost". The first group is awaited, and the revision is 2 unless given.
func sceneOf(text string) query.View {
	view := query.View{Index: groupstatus.Index{}}
	for i, description := range strings.Split(text, "|") {
		object := &kpt.ResourceGroup{Spec: kpt.ResourceGroupSpec{Descriptor: &kpt.Descriptor{Revision: "2"}}}
		object.Name = "app"
		awaited, denied := i == 0, false
		for item := range strings.SplitSeq(description, ",") {
			switch key, value, _ := strings.Cut(strings.TrimSpace(item), "="); key {
			case "name":
				object.Name = value
			case "revision":
				object.Spec.Descriptor.Revision = value
			case "source":
				object.Annotations = map[string]string{kpt.AnnotationSourceStatus: sourceOf(value, object.Spec.Descriptor.Revision).Annotation()}
			case "respecified":
				object.Generation, object.Status.ObservedGeneration = 1, 1
			case "warnings":
				object.Status.Conditions = []kpt.Condition{{Type: kpt.ConditionWarnings, Status: kpt.ConditionTrue}}
			case "stale":
				object.Status.ObservedGeneration--
			case "awaited":
				awaited = true
			case "denied":
				denied = true
			case "ahead":
				view.ServerAhead, _ = time.ParseDuration(value)
			case "lost":
				view.Trouble = errors.New("cut")
			default:
				entry := entryOf(key)
				object.Spec.Resources = append(object.Spec.Resources, entry.ObjectRef)
				object.Status.ResourceStatuses = append(object.Status.ResourceStatuses, entry)
			}
		}
		group := groupstatus.NewGroup(object)
		view.Index[group.Ref()] = groupstatus.Lookup{Group: group}
		if denied {
			view.Index[group.Ref()] = groupstatus.Lookup{Denied: errors.New("forbidden")}
		}
		if awaited {
			view.Roots = append(view.Roots, group.Ref())
		}
	}
	return view
}

// scenes has what the watch shows from each second on.
type scenes map[int]string

// timeline is a wait that is played second by second.
type timeline struct {
	Options
	scenes scenes
	// pods has what a reading finds from each second on. Without any, pods cannot be read.
	pods map[int]Crashes
	// timeout is 600 unless set.
	timeout *int

	// want is Waiting for a time-out.
	want Outcome
	at   int
}

func (c timeline) play() (Outcome, int) {
	gate, timeout := New(c.Options), *cmp.Or(c.timeout, new(600))
	var view query.View
	var crashes Crashes
	for second := 0; ; second++ {
		now := time.Unix(int64(second), 0)
		if scene, ok := c.scenes[second]; ok {
			view = sceneOf(scene)
		}
		if found, ok := c.pods[second]; ok {
			crashes = found
		}
		gate.Observe(view, now)
		for _, id := range gate.PodsWanted() {
			gate.ObserveCrashes(id, crashes)
		}
		if second == timeout {
			gate.Expire()
		}
		if decision := gate.Observe(view, now); decision.Final(now) {
			return decision.Outcome, second
		}
		if second == timeout {
			return Waiting, second
		}
	}
}

func playAll(t *testing.T, timelines map[string]timeline) {
	t.Helper()
	names := []string{Ready: "Ready", Waiting: "a time-out", Failed: "Failed", Superseded: "Superseded"}
	for name, c := range timelines {
		if got, at := c.play(); got != c.want || at != c.at {
			t.Errorf("%s: got %s at %d s, want %s at %d s", name, names[got], at, names[c.want], c.at)
		}
	}
}

func TestNewContainersProveThemselves(t *testing.T) {
	const current, started, rolling = "Deployment/web Current", "Deployment/web Current @0", "Deployment/web InProgress RollingOut"
	playAll(t, map[string]timeline{
		"nothing has started":       {scenes: scenes{0: current}, want: Ready},
		"a start":                   {scenes: scenes{0: current + " @-9"}, want: Ready, at: 10},
		"an old start":              {scenes: scenes{0: current + " @-11"}, want: Ready},
		"our clock is behind":       {scenes: scenes{0: current + " @3500, ahead=1h"}, want: Ready},
		"our clock is ahead":        {scenes: scenes{0: current + " @-3601, ahead=-1h"}, want: Ready, at: 10},
		"a quick restart":           {scenes: scenes{0: started, 7: current + " @6"}, want: Ready, at: 17},
		"no record, but a rollout":  {scenes: scenes{0: rolling, 5: current}, want: Ready, at: 15},
		"a loosely spelled kind":    {scenes: scenes{0: "sts/db InProgress", 5: "sts/db Current"}, want: Ready, at: 15},
		"old pods go last":          {scenes: scenes{0: rolling, 3: "Deployment/web InProgress ScalingDown", 5: current}, want: Ready, at: 15},
		"a crash starts it again":   {scenes: scenes{0: started, 8: rolling, 9: current}, want: Ready, at: 19},
		"an outage starts it again": {scenes: scenes{0: started, 5: current + ", lost", 7: current}, want: Ready, at: 17},
		"in a subgroup":             {scenes: scenes{0: "rg/db Current | name=db," + started, 2: "rg/db Current | name=db," + current}, want: Ready, at: 10},
		"only scaling down":         {scenes: scenes{0: "Deployment/web InProgress ScalingDown", 5: current}, want: Ready, at: 5},
		"only a new generation":     {scenes: scenes{0: "Deployment/web InProgress LatestGenerationNotObserved", 5: current}, want: Ready, at: 5},
		"only a replaced template":  {scenes: scenes{0: "Deployment/web InProgress TemplateReplaced", 3: current}, want: Ready, at: 3},
		"only a late status":        {scenes: scenes{0: current + ", stale", 5: current}, want: Ready, at: 5},
		"a Job":                     {scenes: scenes{0: "Job/migrate InProgress", 5: "Job/migrate Current"}, want: Ready, at: 5},
		"a short time-out":          {scenes: scenes{0: started}, timeout: new(3), want: Ready, at: 3},
		"one check":                 {scenes: scenes{0: started}, timeout: new(0), want: Ready},
		"not ready at the time-out": {scenes: scenes{0: started, 2: rolling}, timeout: new(3), want: Waiting, at: 3},
		"stable for 0":              {Options: Options{StableFor: new(time.Duration(0))}, scenes: scenes{0: started}, want: Ready},
		"stable for 3 s":            {Options: Options{StableFor: new(3 * time.Second)}, scenes: scenes{0: started}, want: Ready, at: 3},
		"stable for too long":       {Options: Options{StableFor: new(5 * time.Second)}, scenes: scenes{0: rolling, 4: current}, timeout: new(6), want: Waiting, at: 6},
	})
}

var failAfter45 = Options{Revision: "2", FailAfter: 45 * time.Second}

const (
	noImage  = "Deployment/web InProgress ImagePullBackOff"
	crashing = "Deployment/web InProgress CrashLoopBackOff"
	dbStarts = ", StatefulSet/db InProgress ReadinessNotReached"
	dbIsUp   = ", StatefulSet/db Current"
)

func TestOnlyTroubleThatNeedsAPersonFailsEarly(t *testing.T) {
	timelines := map[string]timeline{"off by default": {scenes: scenes{0: noImage}, want: Waiting, at: 600}}
	for reason := range strings.FieldsSeq(`ImagePullBackOff InvalidImageName ErrImageNeverPull ImageInspectError CrashLoopBackOff
		RunContainerError PostStartHookError CreateContainerConfigError CreateContainerError FailedMount FailedAttachVolume
		ClaimNotFound StorageClassNotFound ProvisioningFailed FailedCreate`) {
		timelines[reason] = timeline{Options: failAfter45, scenes: scenes{0: "Database/db InProgress " + reason}, want: Failed, at: 45}
	}
	for reason := range strings.FieldsSeq(`Unschedulable SchedulingGated InitContainerRunning ReadinessNotReached NodeNotReady
		FailedCreatePodSandBox PodFailed PodPending`) {
		timelines[reason] = timeline{Options: failAfter45, scenes: scenes{0: "Deployment/web InProgress " + reason}, want: Waiting, at: 600}
	}
	playAll(t, timelines)
}

func TestTheClockOfTrouble(t *testing.T) {
	flapping := scenes{}
	for second := 0; second < 600; second += 20 {
		flapping[second], flapping[second+10] = noImage+dbStarts, noImage+dbIsUp
	}
	timelines := map[string]timeline{
		"another such reason":      {scenes: scenes{0: noImage, 30: "Deployment/web InProgress FailedMount"}, at: 45},
		"a break":                  {scenes: scenes{0: noImage, 30: "Deployment/web InProgress PodPending", 35: noImage}, at: 80},
		"an autoscaler's change":   {scenes: scenes{0: noImage, 30: "Deployment/web InProgress LatestGenerationNotObserved", 31: noImage}, at: 46},
		"a new spec":               {scenes: scenes{0: noImage, 30: noImage + ", respecified"}, at: 75},
		"an older revision":        {scenes: scenes{0: noImage + ", revision=1", 100: noImage}, at: 145},
		"an old status":            {scenes: scenes{0: noImage + ", stale", 100: noImage}, at: 145},
		"an unapplied source":      {scenes: scenes{0: noImage + ", source=InProgress", 100: noImage + ", source=Current"}, at: 145},
		"an outage":                {scenes: scenes{0: noImage, 30: noImage + ", lost", 100: noImage}, at: 115},
		"a slow neighbour":         {scenes: scenes{0: noImage + dbStarts, 100: noImage + dbIsUp}, at: 145},
		"a late neighbour":         {scenes: scenes{0: noImage, 40: noImage + dbStarts, 100: noImage + dbIsUp}, at: 145},
		"a flapping neighbour":     {scenes: flapping, at: 95},
		"a pending apply":          {scenes: scenes{0: noImage + ", Secret/s NotFound pending", 100: noImage + ", Secret/s NotFound"}, at: 145},
		"an unknown neighbour":     {scenes: scenes{0: noImage + ", Secret/s Unknown", 100: noImage}, at: 145},
		"a terminating neighbour":  {scenes: scenes{0: noImage + ", Secret/s Terminating", 100: noImage}, at: 145},
		"a missing neighbour":      {scenes: scenes{0: noImage + ", Secret/s NotFound"}, at: 45},
		"another pod crashes":      {scenes: scenes{0: crashing + ":a", 30: crashing + ":b"}, at: 75},
		"two ways to crash":        {scenes: scenes{0: crashing + ":a", 10: crashing + ":b", 20: crashing + ":a", 30: crashing + ":b"}, at: 55},
		"two apps that crash":      {scenes: scenes{0: crashing + ", Deployment/api InProgress CrashLoopBackOff"}, at: 45},
		"in a subgroup":            {scenes: scenes{0: "rg/sub InProgress | name=sub," + noImage}, at: 45},
		"progress in a subgroup":   {scenes: scenes{0: noImage + ", rg/sub InProgress | name=sub" + dbStarts, 100: noImage + ", rg/sub Current | name=sub" + dbIsUp}, at: 145},
		"an unread subgroup":       {scenes: scenes{0: noImage + ", rg/sub InProgress", 100: noImage + ", rg/sub Current"}, at: 145},
		"progress in another root": {scenes: scenes{0: noImage + " | name=other, awaited" + dbStarts}, at: 45},
	}
	for name, c := range timelines {
		c.Options, c.want = failAfter45, Failed
		timelines[name] = c
	}
	timelines["it heals"] = timeline{Options: failAfter45, scenes: scenes{0: noImage, 44: "Deployment/web Current"}, want: Ready, at: 54}
	timelines["a time-out before D"] = timeline{Options: failAfter45, scenes: scenes{0: noImage}, timeout: new(44), want: Waiting, at: 44}
	timelines["a neighbour that never ends"] = timeline{Options: failAfter45, scenes: scenes{0: noImage + dbStarts}, want: Waiting, at: 600}
	playAll(t, timelines)
}

func TestACrashLoopGetsItsChance(t *testing.T) {
	down := func(ended int32) Crashes { return Crashes{"a": {Ended: ended}} }
	running := func(ended int32) Crashes { return Crashes{"a": {Ended: ended, Running: true}} }
	alone, afterDB := scenes{0: crashing}, scenes{0: crashing + dbStarts, 160: crashing + dbIsUp}
	flapping := scenes{}
	for second := 0; second < 600; second += 20 {
		flapping[second], flapping[second+10] = crashing+dbStarts, crashing+dbIsUp
	}
	timelines := map[string]timeline{
		"alone and down":                {scenes: alone, pods: map[int]Crashes{0: down(3)}, want: Failed, at: 45},
		"a proving run that ends":       {scenes: alone, pods: map[int]Crashes{0: running(3), 51: down(4)}, want: Failed, at: 51},
		"a run that ends unseen":        {scenes: alone, pods: map[int]Crashes{0: running(3), 51: running(4)}, want: Failed, at: 51},
		"a proving run that holds":      {scenes: scenes{0: crashing, 70: "Deployment/web Current"}, pods: map[int]Crashes{0: running(3)}, want: Ready, at: 80},
		"one runs and one is down":      {scenes: alone, pods: map[int]Crashes{0: {"a": {3, true}, "b": {3, false}}}, want: Failed, at: 45},
		"one reading fails":             {scenes: alone, pods: map[int]Crashes{0: running(3), 47: nil, 50: running(3), 61: down(4)}, want: Failed, at: 61},
		"pods stay unreadable":          {scenes: alone, pods: map[int]Crashes{0: running(3), 47: nil}, want: Failed, at: 55},
		"the time-out in a proving run": {scenes: alone, pods: map[int]Crashes{0: running(3)}, timeout: new(60), want: Failed, at: 60},
		"its start came within D":       {scenes: afterDB, pods: map[int]Crashes{0: down(5), 170: down(6)}, want: Failed, at: 205},
		"its start comes late":          {scenes: afterDB, pods: map[int]Crashes{0: down(6), 310: running(6), 313: down(7)}, want: Failed, at: 313},
		"a run from before is no start": {scenes: afterDB, pods: map[int]Crashes{0: running(5), 162: down(6), 313: down(7)}, want: Failed, at: 313},
		"its late start works": {
			scenes: scenes{0: crashing + dbStarts, 160: crashing + dbIsUp, 322: "Deployment/web Current" + dbIsUp},
			pods:   map[int]Crashes{0: down(6), 310: running(6)}, want: Ready, at: 332,
		},
		"its database healed":           {scenes: scenes{0: crashing + ", Pod/db InProgress FailedMount", 40: crashing + ", Pod/db Current"}, pods: map[int]Crashes{0: down(4), 121: down(5)}, want: Failed, at: 121},
		"the time-out before its start": {scenes: afterDB, pods: map[int]Crashes{0: down(6)}, timeout: new(250), want: Failed, at: 250},
		"unseen, a young loop":          {scenes: scenes{0: crashing + dbStarts, 5: crashing + dbIsUp}, want: Failed, at: 5 + 20 + 30},
		"unseen, an older loop":         {scenes: afterDB, want: Failed, at: 160 + 160 + 30},
		"unseen, the longest back-off":  {scenes: scenes{0: crashing + dbStarts, 900: crashing + dbIsUp}, timeout: new(2000), want: Failed, at: 900 + 300 + 30},
		"unseen, a flapping neighbour":  {scenes: flapping, want: Failed, at: 210},
	}
	for name, c := range timelines {
		c.Options = failAfter45
		timelines[name] = c
	}
	playAll(t, timelines)
}

func TestAnOldFailureGetsItsChance(t *testing.T) {
	const failed, unobserved = "Deployment/web Failed CreateContainerConfigError", "Deployment/web InProgress LatestGenerationNotObserved"
	const old, rolling = failed + " old", "Deployment/web InProgress RollingOut"
	revision := Options{Revision: "2"}
	playAll(t, map[string]timeline{
		"it stands":                 {Options: revision, scenes: scenes{0: old}, want: Failed, at: 60},
		"it is mended":              {Options: revision, scenes: scenes{0: old, 20: "Deployment/web Current"}, want: Ready, at: 30},
		"it moves on":               {Options: revision, scenes: scenes{0: old, 20: rolling}, want: Waiting, at: 600},
		"it is new":                 {Options: revision, scenes: scenes{0: failed}, want: Failed},
		"from the revision on":      {Options: revision, scenes: scenes{0: failed + ", revision=1", 100: old}, want: Failed, at: 160},
		"from the apply on":         {Options: revision, scenes: scenes{0: old + ", source=InProgress", 100: old + ", source=Current"}, want: Failed, at: 160},
		"fail-after is shorter":     {Options: failAfter45, scenes: scenes{0: old}, want: Failed, at: 45},
		"fail-after is longer":      {Options: Options{Revision: "2", FailAfter: 2 * time.Minute}, scenes: scenes{0: old}, want: Failed, at: 120},
		"the time-out":              {Options: revision, scenes: scenes{0: old}, timeout: new(5), want: Failed, at: 5},
		"one check":                 {scenes: scenes{0: failed}, timeout: new(0), want: Failed},
		"a new one beside it":       {Options: revision, scenes: scenes{0: old, 5: old + ", Deployment/api Failed"}, want: Failed, at: 5},
		"a new one in another root": {Options: revision, scenes: scenes{0: old + " | name=other, awaited, Job/j Failed"}, want: Failed},
		"a failed source beside it": {Options: revision, scenes: scenes{0: old + ", source=Failed"}, want: Failed},
		"superseded meanwhile":      {Options: revision, scenes: scenes{0: old, 5: old + ", revision=3"}, want: Superseded, at: 5},
		"a Job":                     {scenes: scenes{0: "Job/migrate Failed CrashLoopBackOff"}, want: Failed},
		"a custom resource":         {scenes: scenes{0: "Database/db Failed CrashLoopBackOff"}, want: Failed},
		"an ended pod":              {Options: revision, scenes: scenes{0: "Pod/a Failed PodFailed old"}, want: Failed},
		"a crashing pod":            {Options: revision, scenes: scenes{0: "Pod/a Failed CrashLoopBackOff old"}, want: Failed, at: 60},
		"a replaced template":       {scenes: scenes{0: "Deployment/web Failed TemplateReplaced old"}, want: Failed},
		"below a marked subgroup":   {Options: revision, scenes: scenes{0: "rg/sub Failed old | name=sub," + failed}, want: Failed, at: 60},
		"a Job below it":            {Options: revision, scenes: scenes{0: "rg/sub Failed old | name=sub, Job/j Failed," + failed}, want: Failed},
		"below an unmarked one":     {Options: revision, scenes: scenes{0: "rg/sub Failed | name=sub," + failed}, want: Failed},
		"marked in its subgroup":    {Options: revision, scenes: scenes{0: "rg/sub Failed | name=sub," + old}, want: Failed, at: 60},
		"a marked unread subgroup":  {Options: revision, scenes: scenes{0: "rg/sub Failed old"}, want: Failed, at: 60},
		"an unmarked unread one":    {Options: revision, scenes: scenes{0: "rg/sub Failed"}, want: Failed},
		"a shared subgroup": {
			Options: revision, want: Failed, at: 60,
			scenes: scenes{0: "rg/a Failed old, rg/b Failed old | name=a, rg/c Failed | name=b, rg/c Failed | name=c," + failed},
		},
		"older than the wait":     {scenes: scenes{0: failed}, want: Failed, at: 60},
		"at the first fresh view": {scenes: scenes{0: rolling + ", stale", 5: failed}, want: Failed, at: 65},
		"younger than the wait":   {scenes: scenes{0: rolling, 5: failed}, want: Failed, at: 5},
		"across a new generation": {scenes: scenes{0: failed, 5: unobserved, 6: failed}, want: Failed, at: 60},
		"it fails anew":           {scenes: scenes{0: failed, 5: rolling, 9: failed}, want: Failed, at: 9},
	})
}

func TestAFreshReadOverrulesAnOverdueClock(t *testing.T) {
	gate, view := New(failAfter45), sceneOf(noImage)
	gate.Observe(view, time.Unix(0, 0))
	decision := gate.Observe(view, time.Unix(45, 0))
	if want := "Deployment web: ImagePullBackOff has lasted 45s"; !decision.Timed || decision.Nodes[0].Message != want {
		t.Errorf("want a timed failure that says %q, got %+v", want, decision.Nodes[0])
	}
	for _, fresh := range []string{"Deployment/web InProgress PodPending", noImage + dbStarts, noImage + ", respecified"} {
		if decision := gate.Judge(sceneOf(fresh)); decision.Outcome == Failed && decision.Deferred == "" {
			t.Errorf("%s: it fails", fresh)
		}
	}
}

func TestPodsAreReadOnlyWhileTheyDecide(t *testing.T) {
	gate := New(failAfter45)
	var readAt []int
	for second := range 120 {
		scene := crashing + dbStarts
		if second >= 20 {
			scene = crashing + dbIsUp
		}
		gate.Observe(sceneOf(scene), time.Unix(int64(second), 0))
		for _, id := range gate.PodsWanted() {
			readAt = append(readAt, second)
			gate.ObserveCrashes(id, Crashes{"a": {Ended: 3 + int32(second/68)}})
		}
	}
	if want := []int{20, 65, 67, 69}; !slices.Equal(readAt, want) {
		t.Errorf("read at %v, want %v", readAt, want)
	}
}
