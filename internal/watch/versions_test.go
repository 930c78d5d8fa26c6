package watch

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"rollcall.dev/rollcall/internal/resourcemap"
)

func TestCheckingAllGroupsOfANamespaceReadsItAFewTimes(t *testing.T) {
	const groups = 200
	for name, c := range map[string]struct {
		apart time.Duration
		want  requestCounts
	}{
		"at once":    {0, requestCounts{watches: 1, lists: 1, listsByName: 2, cached: 1}},
		"one by one": {time.Second, requestCounts{watches: 1, listsByName: 2 * groups, cached: groups}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := startSlowCluster(t, 2*groups)
				var all []*Confirmation
				for group := range groups {
					all = append(all, cluster.confirm(group))
					advance(c.apart)
				}
				advance(time.Second)
				if waiting := slices.DeleteFunc(all, (*Confirmation).Done); len(waiting) > 0 || cluster.requests() != c.want {
					t.Errorf("%d groups wait after %+v, want none after %+v", len(waiting), cluster.requests(), c.want)
				}
			})
		})
	}
}

func TestAListThatIsUnderWayVouchesForNoLaterChange(t *testing.T) {
	for name, objects := range map[string]int{"whole": 6, "by name": 6 * objectsPerRequest} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := startSlowCluster(t, objects)
				first := cluster.confirm(0)
				deliver := cluster.change(3)
				changed, unchanged := cluster.confirm(1), cluster.confirm(2)
				if advance(time.Second); !first.Done() || changed.Done() || !unchanged.Done() {
					t.Errorf("done: first %t, changed %t, unchanged %t", first.Done(), changed.Done(), unchanged.Done())
				}
				deliver()
				if advance(time.Second); !changed.Done() {
					t.Error("not done once the change has come")
				}
			})
		})
	}
}

func TestASharedListOutlastsTheGroupThatBeganIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := startSlowCluster(t, 6)
		cluster.confirm(0)
		leaving, staying := cluster.confirm(1), cluster.confirm(2)
		advance(listTime * 3 / 2)
		leaving.Cancel()
		if advance(listTime / 2); leaving.Done() || !staying.Done() || cluster.requests().lists != 2 {
			t.Errorf("done: leaving %t, staying %t, after %+v", leaving.Done(), staying.Done(), cluster.requests())
		}
	})
}

func TestANameThatIsTooLongForAURLIsNotAskedFor(t *testing.T) {
	for name, want := range map[string]bool{"web": true, strings.Repeat("%", 400_000): false} {
		list := sharedList{members: map[string]resourcemap.ObjectVersion{name: {}}, among: 1000}
		if got := list.isCheaperByName(); got != want {
			t.Errorf("for a name of %d bytes, by name is %t", len(name), got)
		}
	}
}
