package health_test

import (
	"cmp"
	"strings"
	"testing"

	"rollcall.dev/rollcall/pkg/health"
	"rollcall.dev/rollcall/pkg/health/internal/catalog"
)

// builtInTypes returns a type that each built-in rule covers, with the rule's project.
func builtInTypes(t testing.TB) map[string]string {
	t.Helper()
	types := map[string]string{}
	for _, project := range catalog.Projects() {
		for _, s := range project.Rules {
			typeName := strings.Replace(s.APIVersion, "*", "any", 1) + " " + cmp.Or(s.Kind, "Any")
			if types[typeName] != "" {
				t.Errorf("%s has two rules", typeName)
			}
			types[typeName] = project.Name
		}
	}
	return types
}

func TestBuiltInRulesCompileAndWaitForAStatus(t *testing.T) {
	t.Parallel()
	for typeName, project := range builtInTypes(t) {
		obj := object(t, typeName, `metadata: {name: a}, spec: {}`)
		if err := health.BuiltInRuleFor(obj.GroupVersionKind().GroupKind()).Err(); err != nil {
			t.Errorf("%s: %v", typeName, err)
		}
		want := health.InProgress
		if needsNoStatus(typeName) {
			want = health.Current
		}
		if v := health.NewJudge().Judge(obj, health.Facts{Now: now}); v.Status != want || v.DecidedBy != "built-in/"+project {
			t.Errorf("%s without a status: got %+v, want %s by %s", typeName, v, want, project)
		}
	}
}

func TestBuiltInRulesLeaveTheRestToConventions(t *testing.T) {
	t.Parallel()
	const kind = "sql.cnrm.cloud.google.com/v1beta1 SQLInstance"
	checkStatuses(t, kind, map[string]string{
		conditions("Ready=True/UpToDate"):            "Current",
		`conditions: [{type: Ready, status: True}]`:  "Current",
		conditions("Ready=True@1"):                   "InProgress LatestGenerationNotObserved",
		conditions("Ready=False/Updating"):           "InProgress Updating",
		conditions("Ready=False/UpdateFailed"):       "Failed UpdateFailed: about Ready",
		conditions("Ready=True", "Synced=False"):     "Failed NotSynced: about Synced",
		conditions("Ready=True", "Stalled=True"):     "Failed Stalled",
		conditions("Ready=True", "Reconciling=True"): "InProgress Reconciling",
	})
	checkRows(t, health.NewJudge(), "kustomize.toolkit.fluxcd.io/v1 Kustomization", []row{
		{"suspended", `spec: {suspend: true}, status: {` + conditions("Ready=True") + `}`, "Current Suspended"},
	})
}

func TestRoutinePassOverAHelmReleaseIsNoNews(t *testing.T) {
	t.Parallel()
	status := func(ready, step string) string {
		return `status: {conditions: [{type: Ready, status: "` + ready + `"}, {type: Reconciling, status: "True", reason: Progressing, message: ` + step + `}]}`
	}
	checkRows(t, health.NewJudge(), "helm.toolkit.fluxcd.io/v2 HelmRelease", []row{
		{"routine", status("True", "Fulfilling prerequisites"), "Current"},
		{"not ready yet", status("Unknown", "Fulfilling prerequisites"), "InProgress"},
		{"at work", status("True", "Running upgrade"), "InProgress"},
	})
}

// These are the APIs and states that the outside corpus has no object of.
func TestBuiltInRules(t *testing.T) {
	t.Parallel()
	status := func(items ...string) string { return `status: {` + conditions(items...) + `}` }
	const counts = `replicas: 1, updatedReplicas: 1, availableReplicas: 1, currentPodHash: b`
	for typeName, wants := range map[string]map[string]string{
		"argoproj.io/v1alpha1 Application": {
			`status: {health: {status: Healthy}, sync: {status: Synced}}`:    "Current",
			`status: {health: {status: Healthy}, sync: {status: OutOfSync}}`: "InProgress OutOfSync",
			`status: {health: {status: Degraded}, sync: {status: Synced}}`:   "Failed Degraded",
		},
		"argoproj.io/v1alpha1 Rollout": {
			`status: {phase: Healthy}`:  "Current",
			`status: {phase: Paused}`:   "InProgress Paused",
			`status: {phase: Degraded}`: "Failed Degraded",
			`metadata: {annotations: {rollout.argoproj.io/workload-generation: "2"}}, status: {phase: Healthy, workloadObservedGeneration: "1"}`: "InProgress",
			`spec: {strategy: {canary: {}}}, status: {` + counts + `}`:                                                                           "Current",
			`spec: {strategy: {blueGreen: {}}}, status: {blueGreen: {activeSelector: a}, ` + counts + `}`:                                        "InProgress",
		},
		"argoproj.io/v1alpha1 Workflow": {
			`status: {phase: Succeeded, nodes: {try: {phase: Failed}}}`: "Current", `status: {phase: Running}`: "InProgress", `status: {phase: Error}`: "Failed",
		},
		"cert-manager.io/v1 Certificate": {
			status("Ready=True", "Issuing=True/Renewing"): "Current", status("Ready=False/Expired", "Issuing=True"): "InProgress", status("Ready=False", "Issuing=False/Failed"): "Failed",
		},
		"external-secrets.io/v1 ClusterExternalSecret":       {status("NotReady=True", "Ready=True"): "Current", `status: {failedNamespaces: [{namespace: a}]}`: "Failed"},
		"source.toolkit.fluxcd.io/v1 HelmRepository":         {`spec: {type: oci}`: "Current"},
		"core.cnrm.cloud.google.com/v1beta1 ConfigConnector": {`status: {healthy: true}`: "Current", `status: {healthy: false, errors: [no key]}`: "Failed Error: no key"},
		"ec2.services.k8s.aws/v1alpha1 VPC":                  {status("ACK.ResourceSynced=True", "ACK.Recoverable=True"): "InProgress", status("ACK.ResourceSynced=True", "ACK.ReferencesResolved=False"): "Failed"},
		"s3.aws.upbound.io/v1beta1 Bucket":                   {status("Ready=True", "Synced=False/ReconcilePaused"): "Current ReconcilePaused"},
		"aws.upbound.io/v1beta1 ProviderConfig":              {``: "Current"},
		"bitnami.com/v1alpha1 SealedSecret":                  {status("Synced=True"): "Current", status("Synced=False"): "Failed"},
		"serving.knative.dev/v1 Service":                     {status("Ready=True"): "Current", status("Ready=Unknown"): "InProgress", status("Ready=False/RevisionMissing"): "Failed"},
		"tekton.dev/v1 TaskRun":                              {status("Succeeded=True"): "Current", status("Succeeded=Unknown/Running"): "InProgress", status("Succeeded=False"): "Failed"},
		"route.openshift.io/v1 Route":                        {`status: {ingress: [{` + conditions("Admitted=True") + `}]}`: "Current", `status: {ingress: [{` + conditions("Admitted=False") + `}]}`: "Failed"},
		"networking.gke.io/v1 ManagedCertificate":            {`status: {certificateStatus: Active}`: "Current", `status: {certificateStatus: ProvisioningFailed}`: "Failed"},
		"velero.io/v1 Backup":                                {`status: {phase: Completed}`: "Current", `status: {phase: PartiallyFailed}`: "Failed"},
		"velero.io/v1 BackupStorageLocation":                 {`status: {phase: Available}`: "Current", `status: {phase: Unavailable}`: "Failed"},
		"elasticsearch.k8s.elastic.co/v1 Elasticsearch":      {`status: {health: green, phase: Ready, ` + conditions("RunningDesiredVersion=False") + `}`: "InProgress"},
		"pxc.percona.com/v1 PerconaXtraDBCluster":            {`spec: {}, status: {state: ready}`: "Current", `spec: {pause: true}, status: {state: paused}`: "Current Paused"},
		"kubevirt.io/v1 VirtualMachine":                      {`spec: {runStrategy: Halted}, status: {printableStatus: Stopped}`: "Current", `spec: {running: true}, status: {printableStatus: Stopped}`: "InProgress"},
		"cluster.x-k8s.io/v1beta1 MachineHealthCheck":        {`status: {expectedMachines: 2, currentHealthy: 2}`: "Current"},
		"apps.kruise.io/v1alpha1 CloneSet":                   {`spec: {replicas: 3}, status: {readyReplicas: 3, updatedReadyReplicas: 1, expectedUpdatedReplicas: 1}`: "Current"},
		"gloo.solo.io/v1 Upstream":                           {`status: {statuses: {}}`: "InProgress", `status: {statuses: {a: {reportedBy: gloo}}}`: "InProgress", `status: {statuses: {a: {state: 1}}}`: "Current"},
		"sparkoperator.k8s.io/v1beta2 SparkApplication":      {`spec: {executor: {instances: 2}}, status: {applicationState: {state: RUNNING}, executorState: {a: RUNNING, b: PENDING}}`: "InProgress"},
	} {
		for body, want := range wants {
			checkRows(t, health.NewJudge(), typeName, []row{{typeName, body, want}})
		}
	}
}
