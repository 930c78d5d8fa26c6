package ownerlabels

import (
	"maps"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestKeysThatCannotBeCopiedAreRefused(t *testing.T) {
	shard, err := labels.Parse("shard notin (a,b), !legacy")
	if err != nil {
		t.Fatal(err)
	}
	for list, want := range map[string]string{
		"team,example.com/tier,team,app.kubernetes.io/name": "",
		"team=payments":                      "not the key of a label",
		"cost.center,cost-center":            "both be the metric label cost_center",
		"job,label_job":                      "both be the metric label label_job",
		"a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q":  "limit of 16",
		"app.kubernetes.io/managed-by":       "Rollcall or a syncer relies",
		"app.kubernetes.io/instance":         "Rollcall or a syncer relies",
		"cli-utils.sigs.k8s.io/inventory-id": "Rollcall or a syncer relies",
		"configsync.gke.io/sync-name":        "Rollcall or a syncer relies",
		"team,shard":                         "--watch-filter relies",
		"legacy":                             "--watch-filter relies",
	} {
		keys, err := Parse(strings.Split(list, ","))
		if err == nil {
			err = keys.CheckCopying(shard)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", list, err, want)
		}
	}
}

func TestMetricLabelsAreValidAndShadowNothing(t *testing.T) {
	for key, want := range map[string]string{
		"team": "team", "app.kubernetes.io/team": "app_kubernetes_io_team", "cost-center": "cost_center",
		"24x7": "label_24x7", "reason": "label_reason", "service": "label_service", "severity": "label_severity",
	} {
		if got := MetricLabel(key); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
}

func TestCopiesFollowTheirOriginsAndSpareOtherLabels(t *testing.T) {
	type set = map[string]string
	keys, group := Keys{"team", "tier"}, metav1.ObjectMeta{Labels: set{"tier": "by-hand", "shard": "a"}}
	for _, step := range []struct {
		name              string
		source, namespace Origin
		want              set
	}{
		{"from the namespace", Origin{}, Origin{Labels: set{"team": "ns", "shard": "b"}}, set{"team": "ns", "tier": "by-hand"}},
		{"the source wins", Origin{Labels: set{"team": "own"}}, Origin{Labels: set{"team": "ns"}}, set{"team": "own", "tier": "by-hand"}},
		{"an unread source hides the namespace", Origin{Unread: true}, Origin{Labels: set{"team": "ns"}}, set{"team": "own", "tier": "by-hand"}},
		{"an unread namespace removes nothing", Origin{}, Origin{Unread: true}, set{"team": "own", "tier": "by-hand"}},
		{"an empty value is one", Origin{Labels: set{"team": ""}}, Origin{Unread: true}, set{"team": "", "tier": "by-hand"}},
		{"only the copy is removed", Origin{}, Origin{}, set{"tier": "by-hand"}},
	} {
		step.want["shard"] = "a"
		copies := keys.From(step.source, step.namespace)
		if unchanged := maps.Equal(group.Labels, step.want); copies.AreOn(&group) != unchanged {
			t.Errorf("%s: AreOn is not %t", step.name, unchanged)
		}
		if copies.ApplyTo(&group); !maps.Equal(group.Labels, step.want) || !copies.AreOn(&group) {
			t.Errorf("%s: the labels are %v, want %v", step.name, group.Labels, step.want)
		}
	}
	if len(group.Annotations) > 0 {
		t.Errorf("left behind: %v", group.Annotations)
	}
}
