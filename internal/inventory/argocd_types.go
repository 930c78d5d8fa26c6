package inventory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// application has the fields of an Argo CD Application that are read.
type application struct {
	spec   applicationSpec
	status applicationStatus
	// requested is set from the request for a sync until its end.
	requested argoOperation
}

func decodeApplication(object *Object) (*application, error) {
	spec, specErr := decode[applicationSpec]("spec", object.Spec)
	status, statusErr := decode[applicationStatus]("status", object.Status)
	requested, operationErr := decode[argoOperation]("operation", object.Operation)
	return &application{spec, status, requested}, cmp.Or(specErr, statusErr, operationErr)
}

type applicationSpec struct {
	argoComparison
	SourceHydrator *argoHydrator `json:"sourceHydrator"`
	SyncPolicy     struct {
		Automated *struct {
			Enabled *bool `json:"enabled"`
		} `json:"automated"`
	} `json:"syncPolicy"`
}

// argoComparison is the part of a spec that Argo CD copies to the status when it compares.
type argoComparison struct {
	argoSources
	Destination       argoDestination `json:"destination"`
	IgnoreDifferences argoSettings    `json:"ignoreDifferences"`
}

type argoDestination struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (d argoDestination) isLocal() bool {
	server := strings.TrimSuffix(strings.TrimSuffix(d.Server, "/"), ":443")
	return server == "https://kubernetes.default.svc" || server == "" && d.Name == "in-cluster"
}

type applicationStatus struct {
	Resources  []argoResource  `json:"resources"`
	Conditions []argoCondition `json:"conditions"`
	Health     struct {
		Status string `json:"status"`
	} `json:"health"`
	Sync struct {
		argoRevision
		Status     string         `json:"status"`
		ComparedTo argoComparison `json:"comparedTo"`
	} `json:"sync"`
	ReconciledAt   time.Time          `json:"reconciledAt"`
	OperationState argoOperationState `json:"operationState"`
	// History has the latest full syncs that succeeded, oldest first.
	History        []argoDeployment   `json:"history"`
	SourceHydrator argoHydratorStatus `json:"sourceHydrator"`
}

type argoDeployment struct {
	argoRevision
	argoSources
	ID int64 `json:"id"`
}

type argoResource struct {
	kpt.ObjectRef
	Status          string `json:"status"`
	Hook            bool   `json:"hook"`
	RequiresPruning bool   `json:"requiresPruning"`
}

type argoCondition struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// condition returns the first condition that has one of the types.
func (s *applicationStatus) condition(types ...string) (_ argoCondition, found bool) {
	if i := slices.IndexFunc(s.Conditions, func(c argoCondition) bool { return slices.Contains(types, c.Type) }); i >= 0 {
		return s.Conditions[i], true
	}
	return argoCondition{}, false
}

// argoOperationState is the last operation. Argo CD's own requests clear it
// first. One made with kubectl does not, so whatever that leaves out is left
// over from the operation before.
type argoOperationState struct {
	Operation  argoOperation `json:"operation"`
	Phase      string        `json:"phase"`
	Message    string        `json:"message"`
	StartedAt  string        `json:"startedAt"`
	FinishedAt time.Time     `json:"finishedAt"`
	RetryCount int64         `json:"retryCount"`
	SyncResult struct {
		argoRevision
		argoSources
		Resources []argoResult `json:"resources"`
	} `json:"syncResult"`
}

type argoOperation struct {
	Sync *struct {
		argoRevision
		DryRun bool `json:"dryRun"`
		// Resources are set for a sync of only some objects.
		Resources []struct{} `json:"resources"`
		// Manifests are set for a sync of local files.
		Manifests []string `json:"manifests"`
	} `json:"sync"`
	InitiatedBy struct {
		Automated bool   `json:"automated"`
		Username  string `json:"username"`
	} `json:"initiatedBy"`
	Retry struct {
		Limit int64 `json:"limit"`
	} `json:"retry"`
}

func (o argoOperation) isDryRun() bool { return o.Sync != nil && o.Sync.DryRun }

func (o argoOperation) isPartial() bool { return o.Sync != nil && len(o.Sync.Resources) > 0 }

func (o argoOperation) hasLocalManifests() bool { return o.Sync != nil && len(o.Sync.Manifests) > 0 }

func (o argoOperation) isAutomated() bool {
	return o.InitiatedBy.Automated && o.InitiatedBy.Username == ""
}

// argoResult is what an operation did with one object or hook.
type argoResult struct {
	kpt.ObjectRef
	Status    string `json:"status"`
	Message   string `json:"message"`
	HookType  string `json:"hookType"`
	HookPhase string `json:"hookPhase"`
	SyncPhase string `json:"syncPhase"`
}
