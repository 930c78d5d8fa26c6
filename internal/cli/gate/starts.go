package gate

import (
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// provingTime is how long groups must be Ready once containers have started.
const provingTime = 10 * time.Second

// starts notices that containers have started: by the controller's note or,
// where the controller may not read pods, by a workload that turns Current.
type starts struct {
	awaited map[memberKey]bool
	seen    bool
}

func (s *starts) observe(tree *groupstatus.Node) {
	if s.seen {
		return
	}
	tree.Walk(func(node *groupstatus.Node) {
		for _, member := range node.Members {
			key := memberKey{node.Ref(), member.ObjectRef}
			if member.AwaitsContainers() {
				s.awaited[key] = true
			}
			s.seen = s.seen || member.HasJustStarted() || member.Status == kpt.Current && s.awaited[key]
		}
	})
}

func (g *Gate) holdReady(decision *Decision) {
	if g.StableFor != nil {
		decision.Hold, decision.Timed = *g.StableFor, *g.StableFor > 0
		return
	}
	noted := slices.ContainsFunc(decision.Nodes, hasJustStarted)
	if decision.Timed = noted || g.starts.seen; !decision.Timed || g.expired {
		return
	}
	decision.Hold = provingTime
	if noted {
		decision.Deferred = "containers have just started"
	}
}

func hasJustStarted(node *groupstatus.Node) bool {
	return slices.ContainsFunc(node.Members, groupstatus.Member.HasJustStarted) || slices.ContainsFunc(node.Subgroups, hasJustStarted)
}
