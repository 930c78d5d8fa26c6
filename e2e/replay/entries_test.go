package replay

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// outcomes gives the entries of a group's history, oldest first.
func (h *history) outcomes(group string) string {
	var words []string
	for _, entry := range slices.Backward(h.histories.Entries(types.NamespacedName{Namespace: h.ref(group).Namespace, Name: h.ref(group).Name})) {
		words = append(words, strings.TrimSuffix(string(entry.Outcome)+":"+entry.Reason, ":"))
	}
	return strings.Join(words, " ")
}

func TestHistoryOfEachTool(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ recording, group, want string }{
		{"config-sync/02-good-commit", "root-sync", "Succeeded"},
		{"config-sync/06-does-not-parse", "root-sync", "Failed:KNV2001"},
		{"config-sync/08-deployment-never-ready", "root-sync", "Failed:ImagePullBackOff"},
		{"config-sync/11-depends-on-broken", "root-sync", "InProgress:ImagePullBackOff"},
		{"config-sync/14-fix-after-failure", "root-sync", "Recovered:ImagePullBackOff Succeeded"},
		{"flux/depends-on-routine", "kustomization-infra", "Succeeded"},
		{"flux/never-ready-nowait", "kustomization-app", "Superseded Failed:ImagePullBackOff Succeeded"},
		{"flux/hr-rollback", "release-web", "Succeeded Failed:ImagePullBackOff Succeeded Succeeded"},
		{"argocd/routine-refresh", "application-basic", ""},
		{"argocd/self-heal", "application-basic", ""},
		{"argocd/repo-outage", "application-outage", ""},
		{"argocd/good-commit", "application-basic", "Succeeded"},
		{"argocd/postsync-fails", "application-hooks", "Failed:SyncFailed"},
		{"argocd/named-child-never-ready", "application-named", "Failed:ImagePullBackOff"},
	} {
		t.Run(c.recording, func(t *testing.T) {
			t.Parallel()
			for _, restarts := range [][]time.Duration{nil, {-time.Second, 3 * time.Second, 100 * time.Second}} {
				if got := play(t, scenario{name: c.recording, restarts: restarts}).outcomes(c.group); got != c.want {
					t.Errorf("with restarts at %v: got %q, want %q", restarts, got, c.want)
				}
			}
		})
	}
}
