package inventory

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var applicationKind = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}

// ArgoCD reads Applications.
var ArgoCD = &Source{Name: "argocd", Kind: applicationKind, Records: Reader{Kind: applicationKind, Read: readApplication}}

type applicationSpec struct {
	argoSources
	Destination struct {
		Server    string `json:"server"`
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"destination"`
}

type applicationStatus struct {
	Resources []struct {
		kpt.ObjectRef
		Status          string `json:"status"`
		Hook            bool   `json:"hook"`
		RequiresPruning bool   `json:"requiresPruning"`
	} `json:"resources"`
	Conditions []struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"conditions"`
	Sync struct {
		argoRevision
		Status     string          `json:"status"`
		ComparedTo applicationSpec `json:"comparedTo"`
	} `json:"sync"`
	OperationState struct {
		Phase      string        `json:"phase"`
		Message    string        `json:"message"`
		Operation  argoOperation `json:"operation"`
		SyncResult struct {
			argoRevision
			argoSources
		} `json:"syncResult"`
	} `json:"operationState"`
}

type argoOperation struct {
	Sync *struct {
		argoRevision
		DryRun bool `json:"dryRun"`
		// Resources are set for a sync of only some objects.
		Resources []struct{} `json:"resources"`
	} `json:"sync"`
}

func (o argoOperation) isDryRun() bool { return o.Sync != nil && o.Sync.DryRun }

func (o argoOperation) isPartial() bool { return o.Sync != nil && len(o.Sync.Resources) > 0 }

type argoRevision struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

func (r argoRevision) joined() string { return cmp.Or(strings.Join(r.Revisions, ","), r.Revision) }

func readApplication(object *Object) Inventory {
	read := Inventory{Key: object.key()}
	spec, specErr := decode[applicationSpec]("spec", object.Spec)
	if read.Absent = specErr == nil && !spec.isLocal(); read.Absent {
		return read
	}
	status, statusErr := decode[applicationStatus]("status", object.Status)
	requested, operationErr := decode[argoOperation]("operation", object.Operation)
	if err := cmp.Or(specErr, statusErr, operationErr); err != nil {
		return read.failedToRead(err)
	}
	var compared bool
	if read.SourceStatus, compared = status.comparison(); !compared {
		// Without a comparison, every resource is marked for pruning and the revision
		// may be a branch's name, so neither is used.
		return read
	}
	read.Revision, read.SourceStatus = status.Sync.joined(), deleting
	if object.DeletionTimestamp == nil {
		read.SourceStatus, read.keepEarlier = status.sourceStatus(spec, requested)
	}
	var members memberList
	for _, resource := range status.Resources {
		if resource.Hook || resource.RequiresPruning || resource.Status == "" {
			continue
		}
		if err := members.add(resource.ObjectRef); err != nil {
			return read.failedToRead(err)
		}
	}
	return read.withMembers(&members)
}

func (s applicationSpec) isLocal() bool {
	server := strings.TrimSuffix(strings.TrimSuffix(s.Destination.Server, "/"), ":443")
	return server == "https://kubernetes.default.svc" || server == "" && s.Destination.Name == "in-cluster"
}

// comparison reports whether Argo CD has compared the manifests with the cluster, and if not, why.
func (s applicationStatus) comparison() (why SourceStatus, compared bool) {
	for _, condition := range s.Conditions {
		if condition.Type == "ComparisonError" || condition.Type == "InvalidSpecError" {
			return newStatus(kpt.Unknown, condition.Type, condition.Message), false
		}
	}
	switch s.Sync.Status {
	case "Synced", "OutOfSync":
		return SourceStatus{}, true
	case "":
		return notCompared, false
	default:
		return newStatus(kpt.Unknown, "ComparisonError", "Argo CD gives the sync status "+s.Sync.Status), false
	}
}

var notCompared = newStatus(kpt.InProgress, ReasonNotApplied, "Argo CD has not yet compared the newest spec with the cluster")

func (s applicationStatus) sourceStatus(spec applicationSpec, requested argoOperation) (_ SourceStatus, keepEarlier []kpt.Status) {
	last, phase := s.OperationState.Operation, s.OperationState.Phase
	if last.isDryRun() {
		phase = ""
	}
	newest := last
	if requested.Sync != nil {
		newest = requested
	}
	if newest.isDryRun() || newest.isPartial() {
		// A dry run or partial sync overwrites the result of the last full sync
		// without repairing it, so a failure of that sync must stand.
		keepEarlier = []kpt.Status{kpt.Failed}
	}
	switch {
	case s.isStale(spec):
		return notCompared, nil
	case phase == "Running", phase == "Terminating", requested.Sync != nil && !requested.isDryRun():
		return newStatus(kpt.InProgress, "Syncing", "a sync is running"), keepEarlier
	case (phase == "Failed" || phase == "Error") && s.lastSyncWasOfNewest():
		return newStatus(kpt.Failed, "SyncFailed", s.OperationState.Message), nil
	case s.Sync.Status != "Synced":
		return newStatus(kpt.InProgress, "OutOfSync", "the cluster differs from the newest revision"), keepEarlier
	default:
		return applied, keepEarlier
	}
}

// isStale reports whether the status describes an older spec. Applications have no observedGeneration.
func (s applicationStatus) isStale(spec applicationSpec) bool {
	compared := s.Sync.ComparedTo
	return compared.differFrom(spec.argoSources) ||
		compared.settings() != nil && compared.Destination.Namespace != spec.Destination.Namespace
}

func (s applicationStatus) lastSyncWasOfNewest() bool {
	result := s.OperationState.SyncResult
	revision := result.joined()
	if sync := s.OperationState.Operation.Sync; revision == "" && sync != nil {
		revision = sync.joined()
	}
	return revision == s.Sync.joined() && !result.differFrom(s.Sync.ComparedTo.argoSources)
}

// argoSources hold free-form values, which are only compared with each other.
type argoSources struct {
	Source  any   `json:"source"`
	Sources []any `json:"sources"`
}

// differFrom is false if either side has no source.
func (s argoSources) differFrom(other argoSources) bool {
	a, b := s.settings(), other.settings()
	return a != nil && b != nil && !reflect.DeepEqual(a, b)
}

func (s argoSources) settings() any {
	if len(s.Sources) > 0 {
		return withoutZeros(s.Sources)
	}
	return withoutZeros([]any{s.Source})
}

// withoutZeros drops empty fields, which Argo CD may add or omit when it copies a source.
func withoutZeros(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, field := range value {
			if field = withoutZeros(field); field != nil {
				kept[key] = field
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutZeros(item)
		}
		if slices.ContainsFunc(kept, func(item any) bool { return item != nil }) {
			return kept
		}
	default:
		if value != nil && !reflect.ValueOf(value).IsZero() {
			return value
		}
	}
	return nil
}
