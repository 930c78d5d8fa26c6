package cli

import (
	"strings"
	"testing"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestSimilarNames(t *testing.T) {
	var groups []kpt.GroupRef
	for _, name := range []string{"release-podinfo", "kustomization-podinfo", "podinfo-canary", "checkout", "db", "workloads-in-billing"} {
		groups = append(groups, kpt.GroupRef{Namespace: "shop", Name: name})
	}
	for typed, want := range map[string]string{
		"podinfo": "kustomization-podinfo release-podinfo", "podinof": "kustomization-podinfo release-podinfo", "relase-podinfo": "release-podinfo",
		"chekout": "checkout", "billing": "workloads-in-billing", "canary": "podinfo-canary", "mq": "", "in": "", "frontend": "", "db": "",
	} {
		var got []string
		for _, ref := range similarTo(kpt.GroupRef{Namespace: "shop", Name: typed}, groups) {
			got = append(got, ref.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
