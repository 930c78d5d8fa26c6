package related

import (
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/flux"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

const (
	reasonSkipped    = "SkippedByFlux"
	reasonNotCreated = "NotCreatedByFlux"
	// arrivalWait is how long after a pass an object that it created may take to be seen.
	arrivalWait = 5 * time.Second
)

var kustomizations = &Kind{Whole: true, Keep: func(obj field.Object, _ time.Time) Object {
	c := flux.ReadConsumer(flux.Kustomization, obj)
	pass := lastPass{name: obj.Metadata.String("name"), attempt: c.Attempt}
	pass.endedAt, pass.succeeded = c.EndedAt()
	return pass
}}

// lastPass is that of a Kustomization. Its endedAt is zero while it runs.
type lastPass struct {
	name      string
	attempt   flux.Attempt
	endedAt   time.Time
	succeeded bool
}

func (p lastPass) Keys() []string { return []string{p.name} }

// rbacKinds are the kinds in whose names Flux's inventory writes ":" as "__".
var rbacKinds = map[string]*Kind{
	"Role": rbacKind("Role"), "RoleBinding": rbacKind("RoleBinding"),
	"ClusterRole": rbacKind("ClusterRole"), "ClusterRoleBinding": rbacKind("ClusterRoleBinding"),
}

func rbacKind(kind string) *Kind {
	return &Kind{GVK: rbacv1.SchemeGroupVersion.WithKind(kind), Resource: strings.ToLower(kind) + "s", MetadataOnly: true, Keep: func(obj field.Object, _ time.Time) Object {
		return rbacName(obj.Metadata.String("name"))
	}}
}

type rbacName string

// Keys has the name as it reads after a trip through an inventory.
func (n rbacName) Keys() []string { return []string{strings.ReplaceAll(string(n), "__", ":")} }

// absent is an object that a Kustomization's inventory lists, and that does not exist.
// The inventory has the objects that Flux was told to skip too, and does not mark
// them. Any other exists after an apply, so one that is still absent then was skipped.
type absent struct {
	id, kustomization kpt.ObjectRef
	justListed        bool
}

// absentMemory is how an absence has gone so far.
type absentMemory struct {
	// since is the first ended pass that was seen during it.
	since lastPass
	// outlastedAt is when a whole pass was seen to have succeeded during it.
	outlastedAt time.Time
}

func (absentMemory) isMemory() {}

// ForAbsent returns the refinement of a member that does not exist, in the group of a
// mirrored source, or nil. justListed is true if the source's last apply added the member.
func ForAbsent(id, source kpt.ObjectRef, justListed bool) Refinement {
	if source.Group != flux.Kustomization.Group || source.Kind != flux.Kustomization.Kind {
		return nil
	}
	// A Job can fail and be removed before it is seen.
	return absent{id: id, kustomization: source, justListed: justListed && id.Kind != "Job"}
}

func (absent) remembers() {}

func (a absent) Refine(m Member) Result {
	if kind := rbacKinds[a.id.Kind]; kind != nil && a.id.Group == rbacv1.GroupName && strings.Contains(a.id.Name, ":") {
		names, _ := find[rbacName](m, Query{Kind: kind, Namespace: a.id.Namespace, Key: a.id.Name}, Decides)
		if len(names) == 1 && string(names[0]) != a.id.Name {
			return current("NameAmbiguous", "it exists as "+string(names[0])+": Flux's inventory writes a colon as two underscores")
		}
	}
	memory, _ := m.Previous.Memory.(absentMemory)
	result := Result{Verdict: m.Verdict}
	switch {
	case !memory.outlastedAt.IsZero(), m.Previous.Reason == reasonSkipped:
	case a.justListed && m.Previous.Status == "", m.Previous.Reason == reasonNotCreated:
		memory.outlastedAt = m.Now
	default:
		memory = a.followPasses(m, memory)
	}
	if !memory.outlastedAt.IsZero() {
		result.Reason, result.Message, result.Next = reasonNotCreated, "it does not exist, though Flux has just applied its revision", memory.outlastedAt.Add(arrivalWait)
	}
	if m.Previous.Reason == reasonSkipped || !result.Next.IsZero() && !m.Now.Before(result.Next) {
		return current(reasonSkipped, "Flux has applied its revision without creating it, as it does when told to skip an object")
	}
	result.Memory = memory
	return result
}

// followPasses waits for a whole pass: one that was under way may have applied the object before it was deleted.
func (a absent) followPasses(m Member, memory absentMemory) absentMemory {
	passes, _ := find[lastPass](m, Query{Kind: kustomizations, Type: flux.Kustomization, Namespace: a.kustomization.Namespace, Key: a.kustomization.Name}, Explains)
	switch {
	case len(passes) == 0 || passes[0].endedAt.IsZero():
	case memory.since.endedAt.IsZero():
		memory.since = passes[0]
	case passes[0].succeeded && passes[0] != memory.since:
		memory.outlastedAt = m.Now
	}
	return memory
}

func current(reason, message string) Result {
	return Result{Verdict: health.Verdict{Status: health.Current, Reason: reason, Message: message}, Memory: absentMemory{}}
}
