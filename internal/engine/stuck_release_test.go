package engine_test

import (
	"encoding/base64"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/inventory"
)

func TestTimeAloneFailsAPendingRelease(t *testing.T) {
	enginetest.Run(t, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), func(t *testing.T, h *enginetest.Harness) {
		payload := base64.StdEncoding.EncodeToString(base64.StdEncoding.AppendEncode(nil, []byte(`{"name": "web"}`)))
		secret := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "data": map[string]any{"release": payload},
		}}
		secret.SetNamespace("shop")
		secret.SetName("sh.helm.release.v1.web.v1")
		secret.SetLabels(map[string]string{"owner": "helm", "name": "web", "version": "1", "status": "pending-install"})
		secret.SetCreationTimestamp(metav1.NewTime(h.Now()))
		h.Mirrors = []*inventory.Source{inventory.Helm}
		h.Put(secret)
		expectAfter := func(d time.Duration, want groupstatus.State) {
			t.Helper()
			h.Advance(d)
			if got := groupstatus.Read(h.Group(types.NamespacedName{Namespace: "shop", Name: "release-web"})); got.State != want {
				t.Errorf("at %s, want %s, got %s: %s", h.Now().Format(time.TimeOnly), want, got.State, got.Message)
			}
		}

		h.Start()
		expectAfter(7*time.Minute+7*time.Second, groupstatus.NotReady)
		h.Start() // A restart does not set the clock back.
		expectAfter(2*time.Minute+52*time.Second, groupstatus.NotReady)
		expectAfter(2*time.Second, groupstatus.Failed)
	})
}
