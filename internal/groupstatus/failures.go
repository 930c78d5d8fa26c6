package groupstatus

import (
	"slices"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Failure is one thing that makes a tree Failed.
type Failure struct {
	Group kpt.GroupRef
	// Member is zero if the failure is the group's own: of its source, its apply or its shape.
	Member kpt.ObjectRef
	// MayRecover is true for a workload that a change to something else can mend.
	MayRecover bool
	// FailedBefore is true if the controller has marked it, or a subgroup above
	// it, as older than the revision.
	FailedBefore bool
}

// Failures returns all that makes the node Failed, through its subgroups.
func (n *Node) Failures() []Failure {
	finder := failureFinder{whole: map[kpt.GroupRef]*Node{}, visited: map[failureVisit]bool{}}
	n.Walk(func(node *Node) {
		if !node.Repeated {
			finder.whole[node.Ref()] = node
		}
	})
	finder.visit(n, false)
	return finder.found
}

type failureFinder struct {
	// whole has the one node of each group that holds its contents.
	whole   map[kpt.GroupRef]*Node
	visited map[failureVisit]bool
	found   []Failure
}

type failureVisit struct {
	group        kpt.GroupRef
	failedBefore bool
}

func (f *failureFinder) visit(node *Node, failedBefore bool) {
	failedBefore = failedBefore || node.failedBefore
	at := failureVisit{node.Ref(), failedBefore}
	if node.State != Failed || f.visited[at] {
		return
	}
	f.visited[at] = true
	if node.Group == nil {
		// Of a subgroup that was not read, only the mark tells that it is about workloads.
		f.found = append(f.found, Failure{Group: at.group, MayRecover: failedBefore, FailedBefore: failedBefore})
		return
	}
	node = f.whole[at.group]
	explained := slices.ContainsFunc(node.Subgroups, func(s *Node) bool { return s.State == Failed })
	for _, m := range node.Members {
		if m.Problem == kpt.Failed && !node.isSubgroupSource(m) {
			explained = true
			f.found = append(f.found, Failure{Group: at.group, Member: m.ObjectRef, MayRecover: m.mayRecover(), FailedBefore: failedBefore || m.failedBefore})
		}
	}
	if !explained || node.atOtherRevision || !node.Group.Reading.decidedByEntries || node.Reason == kpt.ReasonSubgroupCycle {
		f.found = append(f.found, Failure{Group: at.group})
	}
	for _, subgroup := range node.Subgroups {
		f.visit(subgroup, failedBefore)
	}
}
