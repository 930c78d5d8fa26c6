package health_test

import (
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

const widget = "example.com/v1 Widget"

// conditions writes a list of conditions from items such as "Ready=False/UpdateFailed" or "Ready=True@1",
// where the number is the observed generation.
func conditions(items ...string) string {
	for i, item := range items {
		item, generation, dated := strings.Cut(item, "@")
		conditionType, rest, _ := strings.Cut(item, "=")
		status, reason, _ := strings.Cut(rest, "/")
		items[i] = `{type: "` + conditionType + `", status: "` + status + `", reason: "` + reason + `", message: "about ` + conditionType + `"`
		if dated {
			items[i] += ", observedGeneration: " + generation
		}
		items[i] += "}"
	}
	return "conditions: [" + strings.Join(items, ", ") + "]"
}

// checkStatuses judges an object at generation 2, for each content of its status.
func checkStatuses(t *testing.T, typeName string, wants map[string]string) {
	t.Helper()
	for status, want := range wants {
		checkRows(t, health.NewJudge(), typeName, []row{{status, `metadata: {generation: 2}, status: {` + status + `}`, want}})
	}
}

func TestCustomResourceWithoutStatus(t *testing.T) {
	t.Parallel()
	checkRows(t, health.NewJudge(), widget, []row{
		{"nothing is promised", ``, "Current"},
		{"nothing about health", `status: {url: "https://example.com", loadBalancer: {}}`, "Current"},
		{"an empty list of conditions", `status: {conditions: []}`, "InProgress NoStatus"},
		{"only empty text", `status: {id: ""}`, "InProgress NoStatus"},
	})
	checkRows(t, health.NewJudge(), "cert-manager.io/v1 Certificate", []row{{"a rule knows the kind", ``, "InProgress NoStatus"}})
	promised := health.Facts{SchemaPromisesConditions: true}
	checkTimeline(t, widget, `metadata: {creationTimestamp: NOW}`, promised, 2*time.Minute, "InProgress NoStatus", "Current NoConditions")
	checkVerdict(t, health.NewJudge().Judge(object(t, widget, `status: {phase: Running}`), promised), "Current")
}

func TestStaleGenerations(t *testing.T) {
	t.Parallel()
	const stale = "InProgress LatestGenerationNotObserved"
	checkStatuses(t, widget, map[string]string{
		`observedGeneration: 1`:                                                                 stale,
		`observedGeneration: "1"`:                                                               stale,
		`observedGeneration: -1`:                                                                stale,
		`observedGeneration: "2"`:                                                               "Current",
		`observedGeneration: "10"`:                                                              "Current",
		`observedGeneration: 7d9f8c`:                                                            "Current",
		`observedGeneration: [1]`:                                                               "Current",
		`reconciledGeneration: 1, phase: Ready`:                                                 stale,
		conditions("Ready=True@1"):                                                              stale,
		conditions("Ready=False/UpdateFailed@1"):                                                stale,
		conditions("Stalled=True@1"):                                                            stale,
		conditions("Ready=True", "Synced=True@1"):                                               stale,
		conditions("Ready=True@2", "Released=True@1"):                                           "Current",
		conditions("Ready=True@2", "InstallFailed=True@1"):                                      "Current",
		`observedGeneration: 2, ` + conditions("Ready=True@1"):                                  stale,
		`observedGeneration: 2, phase: Ready, ` + conditions("Bootstrapped=True@1"):             "Current",
		`observedGeneration: 2, ` + conditions("Bootstrapped=True@1"):                           stale,
		`lastGeneration: 1`:                                                                     stale,
		`observedGeneration: 1, ` + conditions("Ready=True@2"):                                  "Current",
		`observedGeneration: -1, ` + conditions("Ready=False/BuildFailed@2"):                    "Failed BuildFailed",
		`observedGeneration: 1, ` + conditions("Ready=Unknown/Progressing@2", "Stalled=True@1"): "InProgress Progressing",
		`observedGeneration: 1, ` + conditions("Paused=False@2", "Ready=True"):                  stale,
		`observedGeneration: 1, ` + conditions("Paused=False@2"):                                stale,
		`observedGeneration: 1, phase: Failed, ` + conditions("Accepted=True@2"):                stale,
		`observedGeneration: 2, lastSuccessfulGeneration: 1, phase: Failed`:                     "Failed",
		`observedGeneration: 2, lastSuccessfulGeneration: 1, phase: Ready`:                      stale,
		`observedGeneration: 2, ` + conditions("Degraded=True@1", "Available=True@2"):           "Current",
		conditions("Ready=True@1", "Degraded=True@2"):                                           "Failed Degraded",
		conditions("Accepted=True@2", "Programmed=True@1"):                                      stale,
		`child: {` + conditions("Ready=True@1") + `}`:                                           stale,
		`child: {` + conditions("Ready=True@2") + `}`:                                           "Current",
		`clusters: [{observedGeneration: 1, ` + conditions("Ready=True") + `}]`:                 stale,
		`observedGeneration: 2, child: {` + conditions("Ready=True@1") + `}`:                    "Current",
		`phase: Ready, child: {` + conditions("Ready=True@1") + `}`:                             "Current",
		`phase: Ready, child: {` + conditions("Ready=False@1") + `}`:                            "InProgress NotReady",
		`generation: 1, phase: Ready`:                                                           stale,
		`generation: 1, observedGeneration: 2, phase: Ready`:                                    "Current",
		`observedGeneration: 1, phase: Ready, ` + conditions("Accepted=True@2"):                 stale,
		`observedGeneration: 1, phase: Ready, ` + conditions("Ready=True@2"):                    "Current",
	})
}

func TestConditions(t *testing.T) {
	t.Parallel()
	wants := map[string]string{}
	for items, want := range map[string]string{
		"Ready=True":                                          "Current",
		"ready=true":                                          "Current",
		"Ready=False":                                         "InProgress NotReady",
		"Ready=Unknown":                                       "InProgress NotReady",
		"Ready=False/Updating":                                "InProgress Updating",
		"Ready=False/DependencyNotFound":                      "InProgress DependencyNotFound",
		"Ready=False/UpdateFailed":                            "Failed UpdateFailed: about Ready",
		"Ready=False/ErrRegisterAccount":                      "Failed ErrRegisterAccount",
		"Ready=False/NoErrorsYet":                             "InProgress",
		"Ready=True Synced=False":                             "Failed NotSynced: about Synced",
		"Ready=True Synced=False/ReconcileError":              "Failed ReconcileError: about Synced",
		"Ready=True Synced=False/Syncing":                     "InProgress Syncing",
		"Ready=True Reconciling=True/Succeeded":               "InProgress",
		"Ready=False/Error Stalled=True/BadSpec":              "Failed BadSpec",
		"Reconciling=True/Retry Ready=False/BuildFailed":      "Failed BuildFailed",
		"Available=True Degraded=True":                        "Failed Degraded",
		"Available=True Degraded=False Progressing=False":     "Current",
		"Available=True Progressing=True/ReplicaSetUpdated":   "InProgress",
		"Available=True Progressing=True/NewVersionAvailable": "Current",
		"Available=True Progressing=False/DeadlineExceeded":   "Failed DeadlineExceeded",
		"Ready=True IngressAvailable=False/NotUsed":           "Current",
		"Ready=True BackupSucceeded=False/BackupFailed":       "Failed BackupFailed",
		"Ready=True Warning=True Upgradeable=False":           "Current",
		"Deployed=True PodsHealthy=False":                     "InProgress NotPodsHealthy",
		"NotReady=True/Creating":                              "InProgress Creating",
		"NotReady=True/TimeoutException":                      "Failed TimeoutException",
		"DiskPressure=False NetworkUnavailable=False":         "Unknown UnrecognizedConditions",
		"Stalled=False":                                       "Unknown UnrecognizedConditions",
		"Reconciling=False Stalled=False":                     "Current",
		"Paused=True":                                         "Unknown UnrecognizedConditions",
		"HasErrors=True":                                      "Failed HasErrors",
		"Ready=True NoErrors=True ScalingComplete=True":       "Current",
		"example.com/app-ready=False":                         "InProgress NotAppReady",
		"Accepted=False/NoSuchListener":                       "Failed NoSuchListener",
		"Advertised=True":                                     "Unknown UnrecognizedConditions",
		"Advertised=False":                                    "Unknown UnrecognizedConditions",
		"Quux=True":                                           "Unknown UnrecognizedConditions",
		"Quux=True Ready=True":                                "Current",
		"Ready=True Paused=True":                              "Current Paused",
	} {
		wants[conditions(strings.Fields(items)...)] = want
	}
	checkStatuses(t, widget, wants)
}

func TestUnusualConditions(t *testing.T) {
	t.Parallel()
	checkStatuses(t, widget, map[string]string{
		`conditions: [{type: Ready, status: false}]`:                                         "InProgress",
		`conditions: {ready: {status: "False", reason: Broken}}`:                             "Failed Broken",
		`conditions: [{type: ComparisonError, message: no such path}]`:                       "Failed ComparisonError: no such path",
		`conditions: [{type: Storage, status: Failed}]`:                                      "Failed",
		`conditions: [{type: Ready, status: "False", severity: Error}]`:                      "Failed",
		`conditions: [{type: Ready, status: "False", message: "failed to connect"}]`:         "Failed",
		`conditions: [{type: Ready, status: "False", message: "waiting, with a timeout"}]`:   "InProgress",
		`conditions: [{type: Ready, status: "False", reason: "it is being made right now"}]`: "InProgress NotReady: it is being made right now",
		`conditions: [{phase: Failed}, {phase: Succeeded}]`:                                  "Current",
		`conditions: [{type: Ready, status: "True", lastTransitionTime: "2029-01-01T00:00:00Z"},
			{type: Error, status: "True", lastTransitionTime: "2029-01-02T00:00:00Z"},
			{type: Ready, status: "True", lastTransitionTime: NOW}]`: "Current",
	})
}

func TestPhases(t *testing.T) {
	t.Parallel()
	checkStatuses(t, widget, map[string]string{
		`phase: Running`:                                      "Current",
		`state: CLUSTER_READY`:                                "Current",
		`status: Cluster in healthy state`:                    "Unknown UnrecognizedPhase",
		`phase: Rehydrating`:                                  "InProgress Rehydrating",
		`phase: ScalingDown`:                                  "InProgress ScalingDown",
		`phase: UpgradeRunning`:                               "InProgress",
		`state: not-ready`:                                    "InProgress NotReady",
		`state: Disconnected`:                                 "InProgress",
		`phase: Stopped`:                                      "InProgress Stopped",
		`phase: Paused`:                                       "Current Paused",
		`phase: CREATE_FAILED, message: no quota`:             "Failed CreateFailed: no quota",
		`phase: CompletedWithErrors`:                          "Failed",
		`phase: Ready, health: red`:                           "Failed Red",
		`phase: Ready, disk: {health: HEALTH_ERR}`:            "Failed HealthErr: status.disk.health is HEALTH_ERR",
		`phase: Ready, desiredState: Stopped`:                 "Current",
		`phase: Ready, attempts: [{state: Failed}]`:           "Current",
		`history: [{state: Failed}]`:                          "Current",
		`members: [{state: Ready}, {state: Failed}]`:          "Failed",
		`phase: Provisioning, ` + conditions("Ready=True"):    "InProgress Provisioning",
		`phase: Quux`:                                         "Unknown UnrecognizedPhase",
		`widgetStatus: Quux`:                                  "Unknown UnrecognizedPhase",
		`engine: {state: Quux}`:                               "Unknown UnrecognizedPhase",
		`state: 3`:                                            "Unknown UnrecognizedPhase",
		`phase: Quux, ` + conditions("Ready=True"):            "Current",
		`phase: Completed, ` + conditions("PodRunning=False"): "Current",
	})
	checkRows(t, health.NewJudge(), widget, []row{
		{"the status is a word", `status: Failed`, "Failed Failed: status is Failed"},
		{"suspended and ready", `spec: {suspend: true}, status: {phase: Ready}`, "Current Suspended"},
		{"suspended before it was ready", `spec: {suspend: true}, status: {phase: Pending}`, "InProgress Suspended"},
		{"suspended after a failure", `spec: {suspend: true}, status: {phase: Error}`, "Failed Error"},
	})
}

func TestCurrentNeedsProof(t *testing.T) {
	t.Parallel()
	const phase, condition = "Unknown UnrecognizedPhase", "Unknown UnrecognizedConditions"
	checkStatuses(t, widget, map[string]string{
		`phase: WidgetReady`:     "Current",
		`phase: ReadyToDelete`:   phase,
		`phase: AlmostReady`:     phase,
		`phase: DatabaseReady`:   phase,
		`phase: Created`:         phase,
		`phase: "Running (2/3)"`: phase,
		`phase: {code: 7}`:       phase,
		`readyReplicas: many`:    phase,
		`ready: 0`:               "InProgress ReplicasNotReady",
		`replicas: 3, readyReplicas: 3, upToDateReplicas: 1`: "InProgress ReplicasNotReady",
		`phase: [Ready]`:                                  phase,
		`phase: WarmingUp`:                                "InProgress WarmingUp",
		`phase: GaveUp`:                                   "Failed GaveUp",
		`ready: maybe`:                                    phase,
		`api: {state: Ready}, db: {state: Quux}`:          phase,
		`conditions: fine`:                                condition,
		`conditions: [Ready]`:                             condition,
		`conditions: [{type: Ready}]`:                     condition,
		`db: {ready: true}, ` + conditions("Quux=True"):   condition,
		conditions("Available=True", "Ready=Progressing"): "InProgress Progressing",
		`conditions: [{}]`:                                condition,
		`conditions: {Ready: false}`:                      "InProgress NotReady",
		conditions("SecretReady=True"):                    condition,
		conditions("Quux=True/Succeeded"):                 condition,
		conditions("Progressing=False"):                   condition,
		conditions("Initialized=True", "Degraded=False"):  "InProgress Initialized",
		conditions("WidgetSynced=True"):                   "Current",
		`replicas: 1, readyReplicas: 1, ` + conditions("SecretReady=True"): "Current",
	})
}

func TestHealthUnderOtherNames(t *testing.T) {
	t.Parallel()
	checkStatuses(t, widget, map[string]string{
		`clusterConditions: [{type: Ready, status: "False"}]`:                   "InProgress NotReady",
		`clusterConditions: [{type: Degraded, status: "False"}]`:                "Unknown UnrecognizedConditions",
		`condition: {type: Ready, status: "False", reason: Broken}`:             "Failed Broken",
		`components: {api: Ready, db: Failed}`:                                  "Failed Failed: status.components.db is Failed",
		`components: {api: error-pages, db: postgres}`:                          "Current",
		`phase: Ready, members: [{state: Failed}]`:                              "Failed",
		`failurePolicy: Fail, logLevel: error, tlsEnabled: false, name: failed`: "Current",
		`phase: Ready, quorum: Degraded`:                                        "Failed Degraded",
		`stage: prod`:                                                           "Current",
		`upgrading: true`:                                                       "InProgress Upgrading",
		`autoScaling: true, scalingEnabled: true`:                               "Current",
		`message: waiting for the database`:                                     "InProgress",
		conditions("Degraded=Unknown"):                                          "InProgress",
		conditions("Ready=False/NoSuchHostError"):                               "Failed",
		conditions("WidgetReady=True", "IngressReady=False"):                    "Current",
		conditions("PodsReady=True", "TLSReady=False/NotEnabled"):               "Current",
	})
}

func TestRunningIsNotDoneForKindsThatRunToAnEnd(t *testing.T) {
	t.Parallel()
	checkStatuses(t, "example.com/v1 TrainingJob", map[string]string{
		`phase: Running`:                           "InProgress Running",
		`phase: Succeeded`:                         "Current",
		conditions("Created=True", "Running=True"): "InProgress Running",
		conditions("Created=True", "Running=False", "Succeeded=True"): "Current",
		conditions("Suspended=True"):                                  "Current Suspended",
		`startTime: NOW`:                                              "Unknown",
		`startTime: NOW, phase: Succeeded`:                            "Current",
	})
	checkRows(t, health.NewJudge(), widget, []row{
		{"a spec like a Job's", `spec: {ttlSecondsAfterFinished: 60}, status: {phase: Running}`, "InProgress Running"},
		{"a spec like a CronJob's", `spec: {ttlSecondsAfterFinished: 60, schedule: "@daily"}, status: {phase: Running}`, "Current"},
	})
	checkStatuses(t, "example.com/v1 ScheduledBackup", map[string]string{`phase: Running`: "Current"})
}

func TestCountsFlagsAndErrors(t *testing.T) {
	t.Parallel()
	const short = "InProgress ReplicasNotReady"
	checkStatuses(t, widget, map[string]string{
		`replicas: 3, readyReplicas: 3`:                     "Current",
		`replicas: 3, readyReplicas: 2`:                     short,
		`replicas: 3, readyReplicas: 3, updatedReplicas: 1`: short,
		`unavailableReplicas: 1`:                            short,
		`expectedNodes: 2`:                                  short,
		`size: 3, ready: 1`:                                 short,
		`tasksReady: 1/2`:                                   short,
		`racks: {a: {members: 2, readyMembers: 1}}`:         short,
		`total: 256, available: 7, availableAddresses: 7`:   "Current",
		`ready: false`:                                      "InProgress NotReady",
		`ready: true, phase: Quux`:                          "Current",
		`failed: true`:                                      "Failed",
		`errorMessage: no route`:                            "Failed Error: no route",
		`error: {message: no route}`:                        "Failed Error: no route",
		`validationErrors: [no route]`:                      "Failed Error: no route",
		`error: "", errors: [], errorCount: 0`:              "Current",
		`phase: Ready, lastError: no route`:                 "Current",
		`message: failed to connect`:                        "Failed",
	})
	checkRows(t, health.NewJudge(), widget, []row{
		{"fewer than the spec asks", `spec: {replicas: 3}, status: {replicas: 2, readyReplicas: 2}`, short},
		{"an autoscaler overrules the spec", `spec: {replicas: 3}, status: {desiredReplicas: 2, readyReplicas: 2}`, "Current"},
	})
}

// The Gateway API's own routes have a built-in rule; others that copy its shape have only the conventions.
func TestConditionsOfParents(t *testing.T) {
	t.Parallel()
	route := func(parents ...string) string {
		return `metadata: {namespace: shop, generation: 2}, spec: {parentRefs: [{name: edge, sectionName: https}]},
			status: {parents: [` + strings.Join(parents, ",") + `]}`
	}
	parent := func(ref string, items ...string) string {
		return `{controllerName: c, parentRef: {` + ref + `}, ` + conditions(items...) + `}`
	}
	const edge = "name: edge, namespace: shop, kind: Gateway, sectionName: https"
	accepted := parent(edge, "Accepted=True@2", "ResolvedRefs=True@2")
	for _, typeName := range []string{"gateway.networking.k8s.io/v1 HTTPRoute", "example.com/v1 Route"} {
		checkRows(t, health.NewJudge(), typeName, []row{
			{"accepted", route(accepted), "Current"},
			{"no answer", route(), "InProgress ParentPending"},
			{"no backend", route(parent(edge, "Accepted=True", "ResolvedRefs=False/BackendNotFound")), "Failed BackendNotFound"},
			{"old answer", route(parent(edge, "Accepted=True@1")), "InProgress LatestGenerationNotObserved"},
			{"half an answer", route(parent(edge, "ResolvedRefs=True")), "InProgress ParentPending"},
			{"a policy's controller remarks", route(accepted, parent(edge, "example.com/AuthPolicyAffected=True")), "Current"},
			{"only a remark", route(parent(edge, "example.com/AuthPolicyAffected=True")), "InProgress ParentPending"},
			{"dropped parent refused", route(parent("name: old", "Accepted=False@1"), accepted), "Current"},
			{"dropped listener refused", route(parent("name: edge, sectionName: http", "Accepted=False"), accepted), "Current"},
			{"the section was added", route(parent("name: edge", "Accepted=True@1"), accepted), "Current"},
			{"the section was added, and answers have no generation", route(parent("name: edge", "Accepted=False"), parent(edge, "Accepted=True")), "Current"},
			{"the section was removed", strings.Replace(route(parent(edge, "Accepted=False@1"), parent("name: edge", "Accepted=True@2")), ", sectionName: https}]", "}]", 1), "Current"},
			{"the section was added, and not answered", route(parent("name: edge", "Accepted=True@1")), "InProgress LatestGenerationNotObserved"},
			{"rules were dropped", route(parent(edge, "Accepted=True@1", "PartiallyInvalid=True/UnsupportedValue@2")), "Failed UnsupportedValue"},
			{"only a dropped parent accepted", route(parent("name: old", "Accepted=True")), "InProgress ParentPending"},
			{"a namesake accepted", route(parent("name: edge, namespace: other", "Accepted=True")), "InProgress ParentPending"},
		})
	}
}

func TestABadWordIsNotAlwaysAFailure(t *testing.T) {
	t.Parallel()
	wants := map[string]string{
		`phase: FailingOver`:                                                             "InProgress",
		`phase: RecoveringFromFailure`:                                                   "InProgress",
		conditions("Ready=True", "ConflictFree=True"):                                    "Current",
		conditions("Synced=True", "Suspending=False/Suspending"):                         "Current",
		`conditions: [{type: Ready, status: "False", message: "0 failed, 2 pending"}]`:   "InProgress",
		`conditions: [{type: Ready, status: "False", message: "done: 1 (failed: 0)"}]`:   "InProgress",
		`conditions: [{type: Ready, status: "False", message: "10 failed, 2 pending"}]`:  "Failed",
		`conditions: [{type: Ready, status: "False", message: "failed: 0/3 nodes fit"}]`: "Failed",
	}
	for want, reasons := range map[string]string{
		"InProgress": "TearingDown ShuttingDown CoolDown FailureDomainsPending WaitingForCriticalPods RedHatLoginStarting ResolvingConflicts ReplacingFailedNodes",
		"Failed":     "BackendDown RoutingDown OOMKilled WaitingForPodsFailed WaitingForPodsTimedOut RecoveringFromBackupFailed ResolvingFailed RepairingFailedAfterRetries",
	} {
		for reason := range strings.FieldsSeq(reasons) {
			wants[conditions("Ready=False/"+reason)] = want
		}
	}
	checkStatuses(t, widget, wants)
}

func TestAGoodPhaseDoesNotHideWhatIsMissing(t *testing.T) {
	t.Parallel()
	const short, stale = "InProgress ReplicasNotReady", "InProgress LatestGenerationNotObserved"
	checkStatuses(t, widget, map[string]string{
		`condition: Broken`:                                                                  "Failed Broken",
		`phase: "!Ready"`:                                                                    "Unknown UnrecognizedPhase",
		`phase: Running, readyReplicas: 0`:                                                   short,
		`phase: Running, replicas: 3, updatedReplicas: 3`:                                    short,
		`phase: Running, notReadyReplicas: 2`:                                                short,
		`phase: Running, notReadyReplicas: 0`:                                                "Current",
		`phase: Running, nodes: [{ready: false}]`:                                            "InProgress NotReady",
		`phase: Running, lastHandledGeneration: 1`:                                           stale,
		`phase: Running, observed_generation: 1`:                                             stale,
		`phase: Running, passwordGeneration: 1`:                                              "Current",
		`desiredNumberScheduled: 3, numberReady: 3, updatedNumberScheduled: 1`:               short,
		`clusters: [{` + conditions("Ready=True") + `}, {` + conditions("Quux=False") + `}]`: "Unknown UnrecognizedConditions",
	})
	checkStatuses(t, "example.com/v1 TrainingJob", map[string]string{`phase: Active`: "InProgress"})
	checkRows(t, health.NewJudge(), widget, []row{
		{"a surge", `spec: {replicas: 3}, status: {phase: Running, replicas: 4, readyReplicas: 3, updatedReplicas: 3}`, short},
		{"more than the spec asks, all ready", `spec: {replicas: 3}, status: {replicas: 4, readyReplicas: 4}`, "Current"},
		{"the spec has a size", `spec: {size: 3}, status: {phase: Running, readyReplicas: 1}`, short},
		{"the count has no noun", `spec: {replicas: 3}, status: {phase: Running, ready: 1}`, short},
		{"scaled to zero", `spec: {replicas: 0}, status: {phase: Running, ready: 0}`, "Current"},
	})
}

func TestSignsOfTroubleOrWorkAreNotMereInformation(t *testing.T) {
	t.Parallel()
	checkStatuses(t, widget, map[string]string{
		`total: 3, succeeded: 1, failed: 2`:                            "Unknown",
		`total: 3, succeeded: 3, failed: 0`:                            "Current",
		`phase: Active, succeeded: 1, failed: 2`:                       "Current",
		`phase: Running, failedReplicas: 2`:                            "InProgress",
		`progress: 40%`:                                                "InProgress",
		`progress: 100%`:                                               "Current",
		`phase: Running, progress: 1/4`:                                "InProgress",
		`phase: Succeeded, progress: 3/4`:                              "Current",
		`step: Seeding`:                                                "InProgress Seeding",
		`lifecycle: spot`:                                              "Current",
		`reason: Quux`:                                                 "Unknown",
		`message: cannot connect`:                                      "Unknown",
		`message: applied to 3 namespaces`:                             "Current",
		`phase: Running, currentRevision: a, updateRevision: b`:        "InProgress",
		`phase: Running, currentVersion: "1.2", targetVersion: "2.0"`:  "InProgress",
		`phase: Running, currentVersion: v2.0.1, targetVersion: "2.0"`: "Current",
		`phase: Running, replicas: 3, available: 1`:                    "InProgress ReplicasNotReady",
		`lastBackupStatus: Succeeded, startTime: NOW, users: 3`:        "Current",
	})
	checkRows(t, health.NewJudge(), widget, []row{
		{"none are counted as ready", `spec: {replicas: 3}, status: {replicas: 3}`, "Unknown"},
		{"none of none", `status: {replicas: 0, readyReplicas: 0}`, "Unknown"},
		{"none were asked for", `spec: {replicas: 0}, status: {replicas: 0, readyReplicas: 0}`, "Current"},
		{"a phase speaks for them", `spec: {replicas: 3}, status: {replicas: 3, phase: Running}`, "Current"},
		{"fewer than the spec asks", `spec: {replicas: 3}, status: {currentReplicas: 1, phase: Running}`, "InProgress ReplicasNotReady"},
		{"a schedule's tally", `spec: {schedule: "@daily"}, status: {succeeded: 9, failed: 1}`, "Current"},
	})
}
