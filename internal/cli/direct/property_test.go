package direct_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cli/direct"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/inventory"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ages tell when an observer started, and not what the cluster holds.
var ages = regexp.MustCompile(`\s*"since": "[^"]*",?`)

func (w *world) printed(view query.View) string {
	text, err := json.MarshalIndent(view.Trees(), "", " ")
	w.must(err)
	return strings.ReplaceAll(ages.ReplaceAllString(string(text), ""), ",\n", "\n")
}

// controllers returns every group as the controller has it.
func (w *world) controllers() query.View {
	view := query.View{Index: groupstatus.Index{}}
	for _, write := range w.History() {
		if group := w.Group(types.NamespacedName{Namespace: write.Group.Namespace, Name: write.Group.Name}); group != nil {
			view.Index[kpt.GroupRef{Namespace: group.Namespace, Name: group.Name}] = groupstatus.Lookup{Group: groupstatus.NewGroup(group)}
		}
	}
	view.Roots = slices.SortedFunc(maps.Keys(view.Index), func(a, b kpt.GroupRef) int { return strings.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name) })
	for _, subgroup := range view.Index.Below(view.Roots...) {
		view.Index[subgroup] = groupstatus.Lookup{Group: view.Index[subgroup].Group}
	}
	return view
}

func (w *world) expectSame(what string, want, got query.View) {
	w.t.Helper()
	if diff := cmp.Diff(w.printed(want), w.printed(got)); diff != "" || got.Trouble != nil {
		w.t.Fatalf("%s differs from the controller's (-) with trouble %v:\n%s", what, got.Trouble, diff)
	}
}

func TestThePluginAnswersAsTheControllerDoes(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				random := rand.New(rand.NewPCG(seed, 1))
				w.fill(random)
				w.Mirrors = inventory.All()
				w.Start()
				everything, follower := query.Selection{}, w.reader(direct.Options{})
				followed := w.follow(follower, everything)
				w.Advance(time.Minute)

				want := w.controllers()
				got, err := w.reader(direct.Options{}).Read(t.Context(), everything)
				w.must(err)
				w.expectSame("a read of all groups", want, got)
				for _, root := range want.Roots {
					// Seen from one namespace, a workload that only a group elsewhere lists is listed by none.
					if !strings.HasPrefix(root.Name, inventory.Workloads.Prefix()) {
						one := query.View{Roots: []kpt.GroupRef{root}, Index: want.Index}
						got, err := w.reader(direct.Options{}).Read(t.Context(), query.Selection{Names: one.Roots, Namespace: root.Namespace, Subgroups: true})
						w.must(err)
						w.expectSame("a read of "+root.Name, one, got)
					}
				}

				for range 2 {
					w.expectSame("the last view", w.controllers(), followed())
					fresh, err := follower.Read(t.Context(), everything)
					w.must(err)
					// Or a wait could never confirm that they have stayed Ready.
					for _, group := range followed().Groups() {
						if group.Reading.State == groupstatus.Ready && fresh.Index[group.Ref()].Group.ResourceVersion != group.ResourceVersion {
							t.Fatalf("a read has another version of %s than the last view", group.Ref())
						}
					}
					w.fillWorkloads(random)
					w.release("a", "db", 2, "deployed")
					w.Advance(time.Minute)
				}
				for _, word := range regexp.MustCompile(`"(?:status|reason)": "(\w+)"`).FindAllStringSubmatch(w.printed(want), -1) {
					seen[word[1]] = true
				}
			})
		})
	}
	for _, word := range []string{"Ready", "Failed", "Unknown", "CrashLoopBackOff", "FailedMount", "NoMatchingPods", "KindNotServed", "SubgroupCycle", "ApplyFailed", "ReleaseFailed"} {
		if !seen[word] && !t.Failed() {
			t.Errorf("no cluster had a group or member with %s", word)
		}
	}
}
