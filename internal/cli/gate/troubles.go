package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// troubles keeps a clock for each member of one tree that needs a person.
//
// Progress elsewhere in the tree stops the clocks. A member that becomes ready
// may be what the others lacked, so it also resets them, but only the first
// time: one that flaps cannot put a failure off for ever.
type troubles struct {
	limit  time.Duration
	clocks map[memberKey]*trouble
	// recovered has a key for each member or unread subgroup that was seen with a
	// problem. The value is true once it has been seen without.
	recovered map[memberKey]bool
	// runningSince is zero while the clocks stand still.
	runningSince time.Time
}

// trouble is one unbroken spell of needing a person, whatever the reasons.
type trouble struct {
	id   kpt.ObjectRef
	spec spec
	// began is the earliest that the member is known not to have been ready.
	began  time.Time
	lasted time.Duration
	// undecided is true while the member's entry says nothing either way.
	undecided bool
	crashing  bool
	loop      loop
	// crashes are the messages that it has had while crashing.
	crashes []string
}

// spec tells a group's specs apart.
type spec struct {
	uid        types.UID
	generation int64
}

func specOf(node *groupstatus.Node) spec { return spec{node.Group.UID, node.Group.Generation} }

func newTroubles(limit time.Duration) troubles {
	return troubles{limit: limit, recovered: map[memberKey]bool{}}
}

func (t *troubles) stopClocks(now time.Time) {
	if t.runningSince.IsZero() {
		return
	}
	for _, clock := range t.clocks {
		if !clock.undecided {
			clock.lasted += now.Sub(t.runningSince)
		}
	}
	t.runningSince = time.Time{}
}

// observe needs the clocks to be stopped.
func (t *troubles) observe(tree *groupstatus.Node, now time.Time) {
	before, reset := t.clocks, false
	t.clocks = make(map[memberKey]*trouble, len(before))
	tree.Walk(func(node *groupstatus.Node) {
		if node.Group == nil && !node.Repeated {
			reset = t.firstRecovery(memberKey{group: node.Ref()}, node.State == groupstatus.Ready) || reset
		}
		for _, member := range node.SourceAndMembers() {
			key := memberKey{node.Ref(), member.ObjectRef}
			if !member.Unreported {
				reset = t.firstRecovery(key, member.IsReady()) || reset
			}
			if clock := follow(before[key], node, member, now); clock != nil {
				t.clocks[key] = clock
			}
		}
	})
	paused := isMakingProgress(tree)
	for _, clock := range t.clocks {
		if reset {
			clock.lasted = 0
		}
		clock.loop.observe(clock.crashing, paused, reset || paused && clock.lasted < t.limit, now)
	}
	if !paused {
		t.runningSince = now
	}
}

func (t *troubles) firstRecovery(key memberKey, ready bool) bool {
	recovered, hadProblem := t.recovered[key]
	if recovered || ready && !hadProblem {
		return false
	}
	t.recovered[key] = ready
	return ready
}

// follow returns the member's trouble, given the one that it had. Either may be nil.
func follow(clock *trouble, node *groupstatus.Node, member groupstatus.Member, now time.Time) *trouble {
	if clock != nil && clock.spec != specOf(node) {
		clock = nil
	}
	switch {
	case member.NeedsPerson():
		if clock == nil {
			clock = &trouble{id: node.Locate(member), spec: specOf(node), began: now}
		}
		if !member.Since.IsZero() && member.Since.Before(clock.began) {
			clock.began = member.Since
		}
		if member.IsCrashing() && clock.isAnotherCrash(member.Message) {
			clock.lasted = 0
		}
		clock.undecided, clock.crashing = false, member.IsCrashing()
		return clock
	case clock != nil && member.IsUndecided():
		clock.undecided = true
		return clock
	default:
		return nil
	}
}

// isAnotherCrash notes a crash loop's message. A cause stays with its pod while
// that crashes, so a new one means that the last pod has recovered, as when
// replicas start in turn. A message that has only gained a detail is not new.
func (t *trouble) isAnotherCrash(message string) bool {
	if slices.ContainsFunc(t.crashes, func(known string) bool { return message == known || strings.HasPrefix(message, known+": ") }) {
		return false
	}
	t.crashes = append(t.crashes, message)
	return len(t.crashes) > 1
}

func isMakingProgress(node *groupstatus.Node) bool {
	return node.IsMakingProgress() || slices.ContainsFunc(node.Subgroups, isMakingProgress)
}

// rule fails a tree in which trouble has lasted the limit, and overrules its
// root unless that is deferred.
func (t *troubles) rule(tree *groupstatus.Node, now time.Time, expired bool) (ruled ruling, found bool) {
	if len(t.clocks) == 0 {
		return ruled, false
	}
	paused := isMakingProgress(tree)
	tree.Walk(func(node *groupstatus.Node) {
		for _, member := range node.SourceAndMembers() {
			if found && ruled.deferred == "" || !member.NeedsPerson() || !node.IsOfRevision(member) {
				continue
			}
			clock := t.clocks[memberKey{node.Ref(), member.ObjectRef}]
			if clock == nil || clock.lasted < t.limit || clock.spec != specOf(node) {
				continue
			}
			ruled, found = ruling{outcome: Failed, timed: true}, true
			lasted := fmt.Sprintf("%s: %s has lasted %s", groupstatus.DisplayName(member.ObjectRef), member.Reason, t.limit)
			switch {
			case !expired && paused:
				ruled.deferred = lasted + ", but something else is making progress"
			case !expired && member.IsCrashing() && clock.loop.mayYetEnd(clock.began, now):
				ruled.deferred = lasted + ", but a container's run may yet succeed"
			default:
				tree.Overrule(groupstatus.Failed, member.Reason, lasted)
			}
		}
	})
	return ruled, found
}
