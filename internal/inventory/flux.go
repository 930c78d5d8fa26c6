package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/flux"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/reasons"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Flux reads Kustomizations.
var Flux = &Source{
	Name: "flux", Kind: flux.Kustomization, Records: Reader{Kind: flux.Kustomization, Read: readKustomization},
	Inputs: fluxSourceReaders(), Complete: compareWithSource,
}

// kustomizationSpec and kustomizationStatus have the fields that must be of the right type.
type kustomizationSpec struct {
	KubeConfig   *struct{}  `json:"kubeConfig"`
	Wait         bool       `json:"wait"`
	HealthChecks []struct{} `json:"healthChecks"`
}

type kustomizationStatus struct {
	Conditions    []struct{} `json:"conditions"`
	Applied       string     `json:"lastAppliedRevision"`
	AppliedOrigin string     `json:"lastAppliedOriginRevision"`
	History       []struct {
		Metadata map[string]string `json:"metadata"`
	} `json:"history"`
	Inventory *struct {
		Entries []struct {
			ID string `json:"id"`
		} `json:"entries"`
	} `json:"inventory"`
}

// fluxRecord is what a record keeps of a Kustomization, or of its source, to compare the two.
type fluxRecord struct {
	consumer flux.Consumer
	// applied is the spec that the status is about, if it was seen.
	applied flux.Spec
	source  flux.Source
}

// equal leaves out what each routine pass changes.
func (r *fluxRecord) equal(other *fluxRecord) bool {
	if r == nil || other == nil {
		return r == other
	}
	return r.source == other.source && r.applied == other.applied && r.consumer.Spec == other.consumer.Spec &&
		r.consumer.Use == other.consumer.Use && r.consumer.AwaitsDependency() == other.consumer.AwaitsDependency()
}

func readKustomization(object *Object) Inventory {
	read := Inventory{Key: object.key(), CreatedAt: object.CreationTimestamp.Time}
	spec, specErr := decode[kustomizationSpec]("spec", object.Spec)
	status, statusErr := decode[kustomizationStatus]("status", object.Status)
	obj, err := object.fields()
	if err := cmp.Or(specErr, statusErr, err); err != nil {
		return read.failedToRead(err)
	}
	c := flux.ReadConsumer(flux.Kustomization, obj)
	read.Revision, read.SourceStatus = status.withOrigin(c.Attempt.Revision), deleting
	if object.DeletionTimestamp == nil {
		read.flux = &fluxRecord{consumer: c, applied: c.AppliedSpec(flux.Spec{})}
		read.SourceStatus, read.keepEarlier = read.flux.status()
	}
	switch {
	case spec.KubeConfig != nil:
		return remoteKustomization(read, spec)
	case status.Inventory != nil:
		return read.withFluxMembers(status)
	case read.SourceStatus.Status == kpt.Current || slices.Contains(read.keepEarlier, kpt.Current):
		return read.failedToRead(errors.New("it is applied, but has no status.inventory"))
	default:
		return read
	}
}

func remoteKustomization(read Inventory, spec kustomizationSpec) Inventory {
	if read.SourceStatus == applied && !spec.Wait && len(spec.HealthChecks) == 0 {
		read.SourceStatus = newStatus(kpt.Current, ReasonRemote, "it is applied, and Flux checks no health without spec.wait: "+groupstatus.RemoteNote)
	}
	return Remote(read)
}

func (i Inventory) withFluxMembers(status kustomizationStatus) Inventory {
	var members memberList
	for _, entry := range status.Inventory.Entries {
		ref, err := parseFluxID(entry.ID)
		if err == nil {
			err = members.add(ref)
		}
		if err != nil {
			return i.failedToRead(err)
		}
	}
	return i.withMembers(&members)
}

// withOrigin adds to a revision the Git commit that its artifact was built from, if the status records one.
func (s kustomizationStatus) withOrigin(revision string) string {
	origin := ""
	if revision == s.Applied {
		origin = s.AppliedOrigin
	}
	for _, attempt := range s.History {
		if attempt.Metadata["revision"] == revision {
			origin = cmp.Or(origin, attempt.Metadata["originRevision"])
		}
	}
	return joinOrigin(revision, origin)
}

func joinOrigin(revision, origin string) string {
	if revision == "" || origin == "" || origin == revision {
		return revision
	}
	return revision + "," + origin
}

var kustomizationWaits = newStatus(kpt.InProgress, ReasonNotApplied, "Flux has not yet applied the newest revision and spec")

func (r *fluxRecord) status() (_ SourceStatus, keepEarlier []kpt.Status) {
	c := r.consumer
	switch v := c.Judge(r.applied); {
	case v.Status == kpt.Current && !c.Applied:
		// Ready is written before the revision and the inventory that it is about.
		return kustomizationWaits, nil
	case v.Reason == reasons.LatestGenerationNotObserved, v.Reason == reasons.NoStatus:
		return kustomizationWaits, nil
	case len(v.Keeps) > 0 && !c.AwaitsDependency() && !c.Spec.Suspended:
		return kustomizationWaits, v.Keeps
	default:
		return statusOf(v), v.Keeps
	}
}

func statusOf(v flux.Verdict) SourceStatus {
	status := newStatus(v.Status, v.Reason, v.Message)
	status.Failing = v.Failing
	return status
}

// afterSuspension finds out whether the edit that suspended a Kustomization changed
// anything else. The status cannot tell: only the spec from before, or the stored verdict.
func (i Inventory) afterSuspension(before Inventory) Inventory {
	if i.flux == nil || !i.flux.consumer.IsSuspendedUnseen(i.flux.applied) {
		return i
	}
	record, status := *i.flux, i.SourceStatus
	if before.flux != nil {
		record.applied = record.consumer.AppliedSpec(before.flux.applied)
	}
	if !record.consumer.IsSuspendedUnseen(record.applied) {
		status, _ = record.status()
	} else if before.SourceStatus.Status == kpt.InProgress && before.SourceStatus.Reason == reasons.Suspended {
		status = before.SourceStatus
	}
	status.Remote = i.SourceStatus.Remote
	i.flux, i.SourceStatus = &record, status
	return i
}

// parseFluxID reads namespace_name_group_kind. Only the name can hold an underscore.
func parseFluxID(id string) (kpt.ObjectRef, error) {
	parts := strings.Split(id, "_")
	last := len(parts) - 1
	if last < 3 {
		return kpt.ObjectRef{}, fmt.Errorf("its inventory has the id %.200q, which is not namespace_name_group_kind", id)
	}
	ref := kpt.ObjectRef{Namespace: parts[0], Name: strings.Join(parts[1:last-1], "_"), Group: parts[last-1], Kind: parts[last]}
	if ref.Group == "rbac.authorization.k8s.io" {
		ref.Name = strings.ReplaceAll(ref.Name, "__", ":")
	}
	return ref, nil
}
