package health_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/pkg/health"
)

func TestBuiltInRulesOverTime(t *testing.T) {
	t.Parallel()
	courses := map[health.Status]string{
		"Failing": "InProgress, Failed at 1m0s",
		"Passing": "InProgress, Failed at 10m0s",
	}
	for _, c := range readOperators(t, "testdata/rules.txt") {
		obj := &unstructured.Unstructured{Object: c.Object}
		obj.SetCreationTimestamp(metav1.NewTime(now))
		v := health.NewJudge().Judge(obj, health.Facts{Now: now})
		want := cmp.Or(courses[c.Want], string(c.Want))
		if got := future(v); got != want || !strings.HasPrefix(v.DecidedBy, health.DecidedByBuiltInPrefix) {
			t.Errorf("%s: got %s (%s: %s, by %s), want %s", c.where, got, v.Reason, v.Message, v.DecidedBy, want)
		}
	}
}

func TestNewTroubleOfAnOldObjectGetsItsMinute(t *testing.T) {
	t.Parallel()
	old := in(-time.Hour)
	for typeName, status := range map[string]string{
		"ceph.rook.io/v1 CephCluster": `phase: Ready, ceph: {health: HEALTH_ERR, lastChanged: NOW}`,
		"pxc.percona.com/v1 PerconaXtraDBCluster": `state: error, conditions: [
			{type: error, status: "True", lastTransitionTime: ` + old + `},
			{type: ready, status: "True", lastTransitionTime: ` + old + `},
			{type: error, status: "True", lastTransitionTime: NOW}]`,
		"k8s.mariadb.com/v1alpha1 User":              `conditions: [{type: Ready, status: "False", reason: Failed, lastTransitionTime: NOW}]`,
		"operators.coreos.com/v1alpha1 Subscription": `conditions: [{type: ResolutionFailed, status: "True", lastTransitionTime: NOW}]`,
		"hive.openshift.io/v1 ClusterDeployment":     `conditions: [{type: SyncSetFailed, status: "True", lastTransitionTime: NOW}]`,
		"route.openshift.io/v1 Route":                `ingress: [{conditions: [{type: Admitted, status: "False", lastTransitionTime: NOW}]}]`,
	} {
		obj := object(t, typeName, `metadata: {creationTimestamp: `+old+`}, spec: {}, status: {`+status+`}`)
		if got := future(health.NewJudge().Judge(obj, health.Facts{Now: now})); got != "InProgress, Failed at 1m0s" {
			t.Errorf("%s: got %s", typeName, got)
		}
	}
}
