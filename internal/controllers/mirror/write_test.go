package mirror

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"

	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// writerTest has a writer whose requests fail with the given errors, in order, and then succeed.
type writerTest struct {
	*writer
	t        *testing.T
	clock    *clocktesting.FakeClock
	failures []*apierrors.StatusError
	requests []string
}

func newWriterTest(t *testing.T, failures ...*apierrors.StatusError) *writerTest {
	w := &writerTest{t: t, clock: clocktesting.NewFakeClock(time.Now()), failures: failures}
	w.writer = newWriter(Config{Client: kubetest.Server(w.serve).Client(t), Clock: w.clock}, func(types.NamespacedName) {})
	return w
}

func (w *writerTest) serve(request *http.Request) (*http.Response, error) {
	var group kpt.ResourceGroup
	if err := json.NewDecoder(request.Body).Decode(&group); err != nil {
		return nil, err
	}
	summary := fmt.Sprintf("%s %d+%d", request.Method, len(group.Spec.Resources), len(group.Spec.Subgroups))
	if strings.Contains(group.Annotations[kpt.AnnotationSourceStatus], "GroupRefused") {
		summary += " GroupRefused"
	}
	w.requests = append(w.requests, summary)
	if len(w.failures) == 0 {
		return kubetest.OK(&group)
	}
	failure := w.failures[0]
	w.failures = w.failures[1:]
	return kubetest.Fail(failure)
}

// expect applies a change after a delay. A request is written as "METHOD members+subgroups".
func (w *writerTest) expect(delay time.Duration, c change, want ...string) {
	w.t.Helper()
	w.clock.Step(delay)
	w.requests = nil
	if sent := w.apply(w.t.Context(), c); !slices.Equal(w.requests, want) || sent != (len(want) > 0) {
		w.t.Fatalf("sent = %t, with the requests %q, want %q", sent, w.requests, want)
	}
}

// creation is a new group with one member.
func creation() change {
	record := inventory.Inventory{Listed: true, Members: []kpt.ObjectRef{{Kind: "Service", Name: "web"}}}
	return change{key: named("kustomization-shop"), wanted: contentOf(inventory.Flux.Ref(named("shop")), record, nil)}
}

func (c change) storedAs(stored *content, resourceVersion string) change {
	c.stored = stored.group(c.key, nil)
	c.stored.ResourceVersion = resourceVersion
	return c
}

func TestWriteIsNotRepeatedWhileTheStoreLags(t *testing.T) {
	w := newWriterTest(t)
	w.expect(0, creation(), "POST 1+0")
	if next := w.nextRetry(w.clock.Now()); !next.Equal(w.clock.Now().Add(storeTimeout)) {
		t.Errorf("the next pass is at %s, want one when the wait for the store ends", next)
	}
	w.expect(storeTimeout-time.Second, creation())
	w.expect(time.Second, creation(), "POST 1+0")
	w.keepOnly(nil)
	if next := w.nextRetry(w.clock.Now()); !next.IsZero() {
		t.Errorf("a pass is due at %s, though nothing is left to write", next)
	}
}

func TestConflictWaitsForANewerVersion(t *testing.T) {
	w := newWriterTest(t, apierrors.NewConflict(schema.GroupResource{}, "shop", errors.New("it has changed")))
	w.expect(0, creation().storedAs(&content{}, "1"), "PUT 1+0")
	w.expect(kube.MaxRetryDelay, creation().storedAs(&content{}, "1"))
	w.expect(0, creation().storedAs(&content{}, "2"), "PUT 1+0")
}

func TestFailedCreateIsRetriedSoon(t *testing.T) {
	for _, failure := range []*apierrors.StatusError{
		apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, "apps"),
		apierrors.NewForbidden(schema.GroupResource{}, "shop", errors.New("no role allows it")),
		apierrors.NewInternalError(errors.New("etcd is down")),
	} {
		w := newWriterTest(t, failure)
		w.expect(0, creation(), "POST 1+0")
		w.expect(0, creation())
		w.expect(time.Second, creation(), "POST 1+0")
	}
}

func TestRefusedContentGetsAPlaceholderUntilItIsTriedAgain(t *testing.T) {
	for _, refusal := range []*apierrors.StatusError{apierrors.NewBadRequest("denied"), apierrors.NewRequestEntityTooLargeError("limit")} {
		w, c := newWriterTest(t, refusal), creation()
		w.expect(0, c, "POST 1+0")
		w.expect(time.Second, c, "POST 0+0 GroupRefused")
		c = c.storedAs(c.wanted.placeholder(nil, refusal), "1")
		w.expect(time.Second, c)
		w.expect(refusedRetry, c, "PUT 1+0")
	}
}

func TestSubgroupsBecomeMembersIfTheCRDLacksThem(t *testing.T) {
	w, c := newWriterTest(t, apierrors.NewBadRequest(`strict decoding error: unknown field "spec.subgroups"`)), creation()
	c.wanted.subgroups = []kpt.GroupRef{{Namespace: "apps", Name: "kustomization-child"}}
	w.expect(0, c, "POST 1+1", "POST 2+0")
	w.expect(0, c.storedAs(&content{}, "1"), "PUT 2+0")
}
