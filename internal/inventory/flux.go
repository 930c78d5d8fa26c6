package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var kustomizationKind = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}

// Flux reads Kustomizations.
var Flux = &Source{Name: "flux", Kind: kustomizationKind, Records: Reader{Kind: kustomizationKind, Read: readKustomization}}

const reasonSuspended = "Suspended"

type kustomizationSpec struct {
	KubeConfig *struct{} `json:"kubeConfig"`
	Suspend    bool      `json:"suspend"`
}

type kustomizationStatus struct {
	ObservedGeneration int64           `json:"observedGeneration"`
	Conditions         []fluxCondition `json:"conditions"`
	Attempted          string          `json:"lastAttemptedRevision"`
	Applied            string          `json:"lastAppliedRevision"`
	AppliedOrigin      string          `json:"lastAppliedOriginRevision"`
	History            []struct {
		Metadata map[string]string `json:"metadata"`
	} `json:"history"`
	Inventory *struct {
		Entries []struct {
			ID string `json:"id"`
		} `json:"entries"`
	} `json:"inventory"`
}

type fluxCondition struct {
	Type               string              `json:"type"`
	Status             kpt.ConditionStatus `json:"status"`
	Reason             string              `json:"reason"`
	Message            string              `json:"message"`
	ObservedGeneration int64               `json:"observedGeneration"`
}

func readKustomization(object *Object) Inventory {
	read := Inventory{Key: object.key()}
	spec, specErr := decode[kustomizationSpec]("spec", object.Spec)
	if read.Absent = specErr == nil && spec.KubeConfig != nil; read.Absent {
		return read
	}
	status, statusErr := decode[kustomizationStatus]("status", object.Status)
	if err := cmp.Or(specErr, statusErr); err != nil {
		return read.failedToRead(err)
	}
	read.Revision, read.SourceStatus = status.revision(), deleting
	if object.DeletionTimestamp == nil {
		read.SourceStatus, read.keepEarlier = status.sourceStatus(object.Generation, spec.Suspend)
	}
	if status.Inventory == nil {
		if read.SourceStatus.Status == kpt.Current || slices.Contains(read.keepEarlier, kpt.Current) {
			return read.failedToRead(errors.New("it is applied, but has no status.inventory"))
		}
		return read
	}
	var members memberList
	for _, entry := range status.Inventory.Entries {
		ref, err := parseFluxID(entry.ID)
		if err == nil {
			err = members.add(ref)
		}
		if err != nil {
			return read.failedToRead(err)
		}
	}
	return read.withMembers(&members)
}

func (s kustomizationStatus) newest() string { return cmp.Or(s.Attempted, s.Applied) }

// revision is the newest revision, followed by the Git commit that its artifact
// was built from, if the status records one for that artifact.
func (s kustomizationStatus) revision() string {
	newest, origin := s.newest(), ""
	if newest == s.Applied {
		origin = s.AppliedOrigin
	}
	for _, attempt := range s.History {
		if attempt.Metadata["revision"] == newest {
			origin = cmp.Or(origin, attempt.Metadata["originRevision"])
		}
	}
	if newest == "" || origin == "" || origin == newest {
		return newest
	}
	return newest + "," + origin
}

func (s kustomizationStatus) sourceStatus(generation int64, suspended bool) (_ SourceStatus, keepEarlier []kpt.Status) {
	var ready fluxCondition
	if i := slices.IndexFunc(s.Conditions, func(c fluxCondition) bool { return c.Type == kpt.ConditionReady }); i >= 0 {
		ready = s.Conditions[i]
	}
	done, waiting := applied, newStatus(kpt.InProgress, ReasonNotApplied, "Flux has not yet applied the newest revision and spec")
	if suspended {
		// Suspending raised the generation, and Flux may never observe that one.
		generation--
		done = newStatus(kpt.Current, reasonSuspended, "it is suspended, so there may be a newer revision")
		waiting = newStatus(kpt.InProgress, reasonSuspended, "it is suspended, and its newest revision or spec is not applied")
	}
	// Flux moves status.observedGeneration only on success, and the condition's with each attempt.
	settled := s.Applied != "" && s.Applied == s.newest() && s.ObservedGeneration >= generation
	switch {
	case cmp.Or(ready.ObservedGeneration, s.ObservedGeneration) < generation:
		return waiting, nil
	case ready.Status == kpt.ConditionFalse && s.isWaiting(ready):
		return newStatus(kpt.InProgress, ready.Reason, ready.Message), nil
	case ready.Status == kpt.ConditionFalse:
		return newStatus(kpt.Failed, ready.Reason, ready.Message), nil
	case ready.Status == kpt.ConditionTrue && settled:
		return done, nil
	case ready.Status == kpt.ConditionUnknown && settled:
		return waiting, []kpt.Status{kpt.Failed, kpt.InProgress, kpt.Current}
	case ready.Status == kpt.ConditionUnknown:
		return waiting, []kpt.Status{kpt.Failed, kpt.InProgress}
	default:
		return waiting, nil
	}
}

// isWaiting reports whether a Ready=False is a normal step of a rollout, and no failure.
func (s kustomizationStatus) isWaiting(ready fluxCondition) bool {
	awaitsFirstFetch := s.newest() == "" && strings.Contains(ready.Message, "artifact not found")
	return awaitsFirstFetch || slices.Contains([]string{"DependencyNotReady", "HealthCheckCanceled", "Progressing"}, ready.Reason)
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
