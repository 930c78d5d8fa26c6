package notify

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const (
	hash  = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	token = "s3cr3t-token"
)

var shop = &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", Labels: map[string]string{"team": "shop"}}}

func naming(repository string) *kpt.ResourceGroup {
	group := shop.DeepCopy()
	group.Annotations = map[string]string{rollcall.AnnotationRepository: repository}
	return group
}

func eventOf(outcome rollcall.NotifiedOutcome, revision string) Event {
	started := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	event := Event{
		ID: "id-1", Group: types.NamespacedName{Namespace: "shop", Name: "web"}, Outcome: outcome, Revision: revision,
		Started: started, Time: started.Add(38 * time.Second),
	}
	if outcome == rollcall.NotifyFailed {
		event.Cause = rollcall.Cause{Object: rollcall.ObjectName{Kind: "Deployment", Name: "web"}, Reason: "ImagePullBackOff", Message: "no such image"}
	}
	return event
}

// senderOf has a Secret with pairs of key and value.
func senderOf(t *testing.T, spec rollcall.NotifierSpec, pairs ...string) *Sender {
	t.Helper()
	sender, err := NewSender(spec, func(_ context.Context, ref rollcall.SecretKeyRef) (string, error) {
		for pair := range slices.Chunk(pairs, 2) {
			if pair[0] == ref.Key {
				return pair[1], nil
			}
		}
		return "", errors.New("no such key")
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sender.Close)
	return sender
}

func key(name string) *rollcall.SecretKeyRef {
	return &rollcall.SecretKeyRef{Name: "receiver", Key: name}
}

func commitsTo(provider rollcall.GitProvider, url string, allowed ...string) rollcall.NotifierSpec {
	return rollcall.NotifierSpec{CommitStatus: &rollcall.CommitStatusReceiver{
		Provider: provider, URL: url, TokenSecretRef: *key("token"), Repository: "acme/shop", AllowedRepositories: allowed, Context: "prod",
	}}
}

func webhookTo(url string) rollcall.NotifierSpec {
	return rollcall.NotifierSpec{Webhook: &rollcall.WebhookReceiver{URL: url}}
}

type received struct {
	line   string
	header http.Header
	body   []byte
}

func (r received) field(name string) string { return gitAnswer{body: string(r.body)}.field(name) }

// mock is a server on loopback that keeps its requests.
type mock struct {
	*httptest.Server
	mu       sync.Mutex
	requests []received
}

func serve(t *testing.T, handle func(http.ResponseWriter, received)) *mock {
	m := &mock{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.requests = append(m.requests, received{line: r.Method + " " + r.URL.EscapedPath(), header: r.Header, body: body})
		handle(w, m.requests[len(m.requests)-1])
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) got() []received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func accept(w http.ResponseWriter, _ received) { reply(w, http.StatusCreated, "") }

func reply(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"message": message})
}

// wantReason takes "" for a success.
func wantReason(t *testing.T, failure *Error, reason string, final bool) {
	t.Helper()
	var got Error
	if failure != nil {
		got = *failure
	}
	if got.Reason != reason || got.Final != final {
		t.Errorf("got %+v, want the reason %q and final %t", got, reason, final)
	}
}
