package reflector

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// waryCache acts on every object but "idle".
type waryCache struct {
	*Cache[string]
	behind chan bool
}

func (c waryCache) SetBehind(behind bool)                         { c.behind <- behind }
func (waryCache) ActsOn(_ types.NamespacedName, name string) bool { return name != "idle" }

func listOf(item string) reply { return reply{to: "list", body: `{"items":[` + item + `]}`} }

func TestAnOldEventIsReportedAndDroppedIfOutdated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		behind := make(chan bool, 10)
		events := frame("ADDED", object("new", "6")) + frame("ADDED", changed("idle", "7", time.Minute)) +
			frame("ADDED", changed("outdated", "8", time.Minute)) + frame("ADDED", changed("latest", "9", 3*time.Second)) +
			frame("ADDED", changed("forged", "10", -time.Hour)) + frame("DELETED", changed("new", "11", time.Hour)) + frame("ADDED", object("fresh", "12"))
		followInto(t, Options{}, func(cache *Cache[string]) Store[string] { return waryCache{cache, behind} },
			reply{to: "stream", body: frame("ADDED", changed("listed", "1", time.Hour)) + listEnd("5") + events, hangs: true},
			listOf(object("outdated", "13")), listOf(object("latest", "9")), listOf(""),
		).after(time.Second, Live, "fresh idle latest listed")
		var got []bool
		for len(behind) > 0 {
			got = append(got, <-behind)
		}
		if want := []bool{true, true, true, true, false}; !slices.Equal(got, want) {
			t.Errorf("behind = %v, want %v", got, want)
		}
	})
}

func TestAnOutdatedEventIsAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gaps := make(chan error, 10)
		followWith(t, Options{OnGap: func(cause error, _ bool) { gaps <- cause }},
			reply{to: "stream", body: listEnd("5") + frame("ADDED", changed("a", "6", time.Minute)), hangs: true},
			listOf(object("a", "7")),
			reply{to: "stream", body: frame("ADDED", object("b", "8")) + listEnd("8"), hangs: true},
		).after(time.Second, Live, "b")
		if len(gaps) != 1 {
			t.Errorf("there were %d gaps, want 1", len(gaps))
		}
	})
}
