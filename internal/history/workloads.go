package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/podtemplate"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const (
	maxWorkloads = 200
	// maxWorkloadBytes bounds what is kept of all of a group's workloads.
	maxWorkloadBytes = 64 << 10
	maxImageChanges  = 10
)

// Workloads are the pod templates of a group's members at one moment.
type Workloads struct {
	listed []workload
	// complete is true if no member can have a template besides these.
	complete bool
}

type workload struct {
	name     rollcall.ObjectName
	template podtemplate.Digest
}

// WorkloadsOf picks the first workloads from what is known of the members of a group in a namespace.
func WorkloadsOf(namespace string, members []aggregate.Observed) Workloads {
	w, size := Workloads{complete: true}, 0
	for i := range members {
		member := &members[i]
		if w.complete = w.complete && member.Status != kpt.Unknown; member.Template.Whole == "" {
			continue
		}
		if size += len(member.ID.Name) + len(member.Template.Images); len(w.listed) == maxWorkloads || size > maxWorkloadBytes {
			return Workloads{listed: w.listed}
		}
		w.listed = append(w.listed, workload{nameIn(namespace, member.ID), member.Template})
	}
	return w
}

// over returns the workloads as they are now. One that is still a member but
// cannot be seen stays as it was, so that its coming back is no rollout.
func (w Workloads) over(before rollcall.Deployed, tree *groupstatus.Node) []rollcall.Workload {
	var now []rollcall.Workload
	for _, seen := range w.listed {
		switch known := find(before.Workloads, seen.name); {
		case find(now, seen.name) != nil:
		case known != nil && known.Template == seen.template.Whole:
			now = append(now, *known)
		default:
			added := rollcall.Workload{ObjectName: seen.name, Template: seen.template.Whole}
			for name, image := range seen.template.Images.All() {
				added.Containers = append(added.Containers, rollcall.ContainerImage{Name: name, Image: image})
			}
			now = append(now, added)
		}
	}
	for _, known := range before.Workloads {
		isIt := func(m groupstatus.Member) bool {
			id := tree.Locate(m)
			return id.Name == known.Name && strings.EqualFold(id.Kind, known.Kind) && m.Strategy != kpt.StrategyDelete
		}
		if find(now, known.ObjectName) == nil && len(now) < maxWorkloads && slices.ContainsFunc(tree.Members, isIt) {
			now = append(now, known)
		}
	}
	return now
}

func find(workloads []rollcall.Workload, name rollcall.ObjectName) *rollcall.Workload {
	if i := slices.IndexFunc(workloads, func(w rollcall.Workload) bool { return w.ObjectName == name }); i >= 0 {
		return &workloads[i]
	}
	return nil
}

// differs reports whether a workload is known to be new, or to have another template.
func differs(before rollcall.Deployed, now []rollcall.Workload) bool {
	return slices.ContainsFunc(now, func(w rollcall.Workload) bool {
		known := find(before.Workloads, w.ObjectName)
		return known == nil && before.Complete || known != nil && known.Template != w.Template
	})
}

// followTemplates gives a change of pod templates to the open rollout, or begins one for it.
func (t *Tracker) followTemplates(seen Sighting, found []cause) {
	deployed, tree := &t.record.Deployed, seen.Tree
	now := seen.Workloads.over(*deployed, tree)
	open, isOpen := t.record.open(rollcall.Rollout)
	if !differs(*deployed, now) {
		if t.driftSince = (time.Time{}); isOpen {
			t.takeTemplates(open, seen, found)
		} else {
			deployed.Workloads, deployed.Complete = now, seen.Workloads.complete
		}
		return
	}
	t.driftSince = cmp.Or(t.driftSince, t.now)
	continues := isOpen && (open.TroubleSince == nil || !tree.IsApplied() || !t.rollout.changedPods && t.now.Sub(open.StartedAt.Time) < applyGap)
	// A tool names its revision first. A person may apply first, and name it afterwards.
	isNamed := deployed.Revision == "" || continues && (!t.rollout.sighted || tree.Source != nil)
	if isReplaced(found) || !isNamed && !t.hasLasted(t.driftSince, applyGap) {
		return
	}
	if !continues {
		t.begin(groupstatus.Message(tree.Revision), cmp.Or(t.applyingSince, t.driftSince))
		t.proof.observe(tree, t.now)
		open, _ = t.record.open(rollcall.Rollout)
	}
	t.takeTemplates(open, seen, found)
}

// takeTemplates counts the pod templates as deployed by the open rollout, and returns its entry.
func (t *Tracker) takeTemplates(entry rollcall.HistoryEntry, seen Sighting, found []cause) rollcall.HistoryEntry {
	if isReplaced(found) {
		return entry
	}
	deployed := &t.record.Deployed
	now := seen.Workloads.over(*deployed, seen.Tree)
	if changed := differs(*deployed, now); changed || len(now) < len(deployed.Workloads) {
		t.rollout.changedPods = t.rollout.changedPods || changed
		addImages(&entry, *deployed, now)
		t.amend(entry)
	}
	deployed.Workloads, deployed.Complete, t.driftSince = now, seen.Workloads.complete, time.Time{}
	return entry
}

// isReplaced reports whether a pod template is known not to be the revision's.
func isReplaced(found []cause) bool {
	return slices.ContainsFunc(found, func(c cause) bool { return c.Reason == groupstatus.ReasonTemplateReplaced })
}

// addImages adds the images that differ. A container that changes twice keeps its first From.
func addImages(entry *rollcall.HistoryEntry, before rollcall.Deployed, now []rollcall.Workload) {
	changes := slices.Clone(entry.Images)
	for _, change := range imageChanges(before, now) {
		i := slices.IndexFunc(changes, func(c rollcall.ImageChange) bool {
			return c.Workload == change.Workload && c.Container == change.Container
		})
		switch {
		case i >= 0:
			changes[i].To = change.To
		case len(changes) < maxImageChanges:
			changes = append(changes, change)
		default:
			entry.MoreImages++
		}
	}
	entry.Images = slices.DeleteFunc(changes, func(c rollcall.ImageChange) bool { return c.From == c.To })
}

// imageChanges has those of workloads that stay first.
func imageChanges(before rollcall.Deployed, now []rollcall.Workload) []rollcall.ImageChange {
	var changed, addedOrRemoved []rollcall.ImageChange
	for _, w := range now {
		if known := find(before.Workloads, w.ObjectName); known != nil {
			changed = append(changed, containerChanges(w.ObjectName, known.Containers, w.Containers)...)
		} else if before.Complete {
			addedOrRemoved = append(addedOrRemoved, containerChanges(w.ObjectName, nil, w.Containers)...)
		}
	}
	for _, known := range before.Workloads {
		if find(now, known.ObjectName) == nil {
			addedOrRemoved = append(addedOrRemoved, containerChanges(known.ObjectName, known.Containers, nil)...)
		}
	}
	return append(changed, addedOrRemoved...)
}

func containerChanges(workload rollcall.ObjectName, before, now []rollcall.ContainerImage) (changes []rollcall.ImageChange) {
	imageOf := func(containers []rollcall.ContainerImage, name string) string {
		if i := slices.IndexFunc(containers, func(c rollcall.ContainerImage) bool { return c.Name == name }); i >= 0 {
			return groupstatus.Message(containers[i].Image)
		}
		return ""
	}
	for _, container := range slices.Concat(now, before) {
		change := rollcall.ImageChange{Workload: workload, Container: groupstatus.Reason(container.Name), From: imageOf(before, container.Name), To: imageOf(now, container.Name)}
		if change.From != change.To && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	return changes
}
