package monitoring

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// createCountedGroup makes the group "counted", in which no two counts are equal.
func createCountedGroup(f *framework.Fixture) map[string]int64 {
	f.T.Helper()
	crd := f.InstallCRD(f.CRD("Counter"))
	first, second, abroad := f.ConfigMap("first"), f.ConfigMap("second"), objects.ConfigMap(f.NewNamespace(), "abroad")
	group := f.Group("counted", first, second, abroad, crd, objects.Namespace(f.Namespace))
	for i := range 4 {
		group.Spec.Resources = append(group.Spec.Resources, v1alpha1.ObjectRef{
			Group: "absent.cnrm.cloud.google.com", Kind: "Bucket", Namespace: f.Namespace, Name: fmt.Sprint("bucket-", i),
		})
	}
	f.Create(first, second, abroad, group)
	label := "resourcegroup=" + f.Namespace + "/counted"
	return map[string]int64{
		"resource_count{" + label + "}":                         9,
		"ready_resource_count{" + label + "}":                   5,
		"kcc_resource_count{" + label + "}":                     4,
		"resource_ns_count{" + label + "}":                      3,
		"cluster_scoped_resource_count{" + label + "}":          2,
		"crd_count{" + label + "}":                              1,
		"rollcall_group_members{" + label + ",status=Current}":  5,
		"rollcall_group_members{" + label + ",status=NotFound}": 4,
		"rollcall_group_ready{" + label + "}":                   0,
		"rollcall_group_failed{" + label + "}":                  0,
		"rollcall_group_stalled{" + label + "}":                 0,
		pipelineSeries(f, "-counted-7"):                         1,
	}
}

// createStalledGroup makes the group "broken", whose one member is Failed.
func createStalledGroup(f *framework.Fixture) {
	f.T.Helper()
	gear := f.Custom(f.InstallCRD(f.CRD("Gear")), "gear")
	f.Create(gear)
	f.SetVerdict(gear, v1alpha1.Failed)
	f.Create(f.Group("broken", gear))
}

func pipelineSeries(f *framework.Fixture, suffix string) string {
	return "pipeline_error_observed{component=readiness,name=ns-reconciler-" + f.Namespace + suffix + ",reconciler=repo-sync}"
}

func groupSeries(f *framework.Fixture, metric, group string) string {
	return metric + "{resourcegroup=" + f.Namespace + "/" + group + "}"
}

func TestRealAgentsGetEveryMetricUntilItsGroupIsDeleted(t *testing.T) {
	f := framework.New(t)
	agents, setup := startMetricsAgents(f)
	want := createCountedGroup(f)
	createStalledGroup(f)
	owned := f.Group("repo-sync")
	owned.Labels["app.kubernetes.io/team"], owned.Spec.Descriptor = "payments", &v1alpha1.Descriptor{Revision: "v2"}
	f.Create(owned)
	setup.Flags = append(setup.Flags, "--propagate-labels=app.kubernetes.io/team")
	f.StartControllerWith(setup)

	broken := f.AwaitGroup("broken", framework.IsStalled(v1alpha1.ReasonComponentFailed))
	stalledSince := v1alpha1.FindCondition(broken.Status.Conditions, v1alpha1.ConditionStalled).LastTransitionTime
	want["resource_group_total{}"] = 3
	want["rollcall_leader{}"] = 1
	const info = "rollcall_group_info{app_kubernetes_io_team=payments,exported_namespace=%s,reason=AllCurrent,resourcegroup=%[1]s/repo-sync,revision=v2,status=Ready}"
	want[fmt.Sprintf(info, f.Namespace)] = 1
	want[pipelineSeries(f, "")] = 0
	want[pipelineSeries(f, "-broken-6")] = 1
	want[groupSeries(f, "rollcall_group_ready", "repo-sync")] = 1
	want[groupSeries(f, "rollcall_group_stalled", "broken")] = 1
	want[groupSeries(f, "rollcall_group_failed", "broken")] = 1
	want[groupSeries(f, "rollcall_group_stalled_transition_timestamp_seconds", "broken")] = stalledSince.Unix()
	for _, agent := range agents {
		awaitPush(f, agent, pushHasGauges(want))
		push := awaitPush(f, agent, pushHasReconcileDurations)
		for series, point := range push {
			if point.Resource["k8s.container.name"] != "manager" {
				t.Fatalf("%s: %s has the resource %v", agent.protocol, series, point.Resource)
			}
		}
	}

	f.Delete(broken)
	for _, agent := range agents {
		push := awaitPush(f, agent, pushHasGauges(map[string]int64{"resource_group_total{}": 2, groupSeries(f, "resource_count", "counted"): 9}))
		for series := range push {
			if strings.Contains(series, "broken") {
				t.Errorf("%s still gets %s", agent.protocol, series)
			}
		}
	}
}

func pushHasReconcileDurations(push agentPush) error {
	for _, reason := range []string{v1alpha1.ReasonFinishReconciling, v1alpha1.ReasonComponentFailed} {
		got := push["rg_reconcile_duration_seconds{stallreason="+reason+"}"]
		if got.Type != "Histogram" || got.Value == 0 || !slices.Equal(got.Bounds, []float64{.05, .1, .25, .5, 1, 2.5, 5, 10}) {
			return fmt.Errorf("the reconcile durations for %s are %+v", reason, got)
		}
	}
	return nil
}

func TestMissingAgentsAreHarmless(t *testing.T) {
	f := framework.New(t)
	outlastAgentOutage(f,
		metricsAgent.Kill,
		func(agent metricsAgent) metricsAgent { return startMetricsAgent(f, agent.protocol, agent.address) },
	)
}

func TestFrozenAgentsAreHarmless(t *testing.T) {
	f := framework.New(t)
	outlastAgentOutage(f,
		func(agent metricsAgent) { f.Must(agent.Signal(syscall.SIGSTOP)) },
		func(agent metricsAgent) metricsAgent { f.Must(agent.Signal(syscall.SIGCONT)); return agent },
	)
}

// outlastAgentOutage starts and stops a controller while its agents are broken,
// and mends them for a while between.
func outlastAgentOutage(f *framework.Fixture, breakAgent func(metricsAgent), mend func(metricsAgent) metricsAgent) {
	f.T.Helper()
	const complaint = "Cannot push metrics"
	agents, setup := startMetricsAgents(f)
	for _, agent := range agents {
		breakAgent(agent)
	}
	settings := f.ConfigMap("settings")
	f.Create(f.Group("shop", settings))
	f.StartControllerWith(setup)
	f.AwaitGroup("shop", framework.MemberIs("settings", v1alpha1.NotFound))
	f.Eventually("a line about each agent", func() error {
		if lines := strings.Count(f.Controller.Log(), complaint); lines < len(agents) {
			return fmt.Errorf("there are %d", lines)
		}
		return nil
	})
	f.Create(settings)
	f.AwaitGroup("shop", framework.IsReady)

	for i := range agents {
		agents[i] = mend(agents[i])
	}
	for _, agent := range agents {
		awaitPush(f, agent, pushHasGauges(map[string]int64{groupSeries(f, "ready_resource_count", "shop"): 1}))
	}
	if lines := strings.Count(f.Controller.Log(), complaint); lines != len(agents) {
		f.T.Errorf("the outage of %d agents cost %d lines", len(agents), lines)
	}

	for _, agent := range agents {
		breakAgent(agent)
	}
	f.Must(f.Controller.Stop())
}
