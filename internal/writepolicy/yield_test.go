package writepolicy

import (
	"testing"
	"time"
)

func TestYieldingToASyncer(t *testing.T) {
	written := func(members int, edit func(*Group)) Group {
		group := Group{ByConfigSync: true, GenerationObserved: true, Members: members, AppliedAt: noon, WrittenSinceApply: true, WrittenAt: noon}
		if edit != nil {
			edit(&group)
		}
		return group
	}
	applying := func(g *Group) { g.Applying = true }
	unanswered := func(g *Group) { g.WrittenSinceApply, g.WrittenAt = false, time.Time{} }
	justPending := func(g *Group) { applying(g); unanswered(g) }
	for name, c := range map[string]struct {
		group  Group
		status Status
		wait   time.Duration
	}{
		"small":                    {written(100, nil), Status{}, 0},
		"large":                    {written(1000, nil), Status{}, 10 * time.Second},
		"huge":                     {written(5000, nil), Status{}, 30 * time.Second},
		"large, kpt's":             {written(1000, func(g *Group) { g.ByConfigSync, g.ByKpt = false, true }), Status{}, 10 * time.Second},
		"large, ours alone":        {written(1000, func(g *Group) { g.ByConfigSync = false }), Status{}, 0},
		"small, applying":          {written(3, applying), Status{}, 5 * time.Second},
		"large, applying":          {written(1000, applying), Status{}, 30 * time.Second},
		"huge, applying":           {written(5000, applying), Status{}, time.Minute},
		"the results of an apply":  {written(1000, unanswered), Status{HasSource: true}, 0},
		"an apply without source":  {written(1000, justPending), Status{}, 0},
		"an apply with no news":    {written(3, justPending), Status{HasSource: true}, 5 * time.Second},
		"news of the source":       {written(1000, applying), Status{HasSource: true, SourceChanged: true}, 0},
		"the end of a Ready":       {written(1000, func(g *Group) { g.Ready = true }), Status{}, 0},
		"a note on a Ready group":  {written(1000, func(g *Group) { g.Ready = true }), Status{Ready: true}, 10 * time.Second},
		"trouble":                  {written(1000, applying), Status{TroublesChanged: true}, 0},
		"trouble that keeps going": {written(1000, func(g *Group) { g.TroubleWrites = promptTroubles }), Status{TroublesChanged: true}, 10 * time.Second},
	} {
		var want Decision
		if c.wait > 0 {
			want = Decision{Hold: YieldingToSyncer, Until: noon.Add(c.wait)}
		}
		if got := Decide(Facts{Now: noon, Group: c.group, Status: &c.status}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
