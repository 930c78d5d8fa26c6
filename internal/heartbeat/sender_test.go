package heartbeat

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/kubetest"
)

// skewedServer stores one object, and dates its answers by a clock of its own.
type skewedServer struct {
	ahead time.Duration

	mu     sync.Mutex
	stored []byte
	writes int
}

func (s *skewedServer) answer(request *http.Request) (response *http.Response, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.Method == http.MethodPut {
		s.writes++
		s.stored, err = io.ReadAll(request.Body)
	}
	header := http.Header{"Content-Type": {"application/json"}, "Date": {time.Now().Add(s.ahead).UTC().Format(http.TimeFormat)}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(s.stored))}, err
}

type process struct{ stopped atomic.Bool }

func (p *process) Serving() bool                  { return !p.stopped.Load() }
func (*process) Outdated() []types.NamespacedName { return nil }

func TestSilenceShowsInTimeWhateverTheLocalClockSays(t *testing.T) {
	t.Parallel()
	for _, ahead := range []time.Duration{-time.Hour, 0, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			server, serving, sender := &skewedServer{ahead: ahead, stored: []byte(`{"metadata":{"namespace":"kube-public","name":"rollcall-heartbeat"}}`)}, &process{}, &Sender{}
			sender.Client = kubetest.Server(server.answer).Client(t)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			sender.Locate(ctx)
			go sender.Run(ctx, serving)
			stored := writtenBy(sender.FieldManager(), 0)
			stored.ManagedFields[1].Time = new(metav1.NewTime(time.Now().Add(ahead)))
			group, reader := groupstatus.NewGroup(stored), NewReader(sender.Client, func() time.Time { return time.Now().Add(ahead) })

			for second := range 100 {
				if time.Sleep(time.Second); reader.Judge(ctx, group) != (Liveness{}) {
					t.Fatalf("%s ahead: after %d s of beats, got %+v", ahead, second, reader.Judge(ctx, group))
				}
			}
			serving.stopped.Store(true)
			if time.Sleep(15 * time.Second); !reader.Judge(ctx, group).Overdue {
				t.Errorf("%s ahead: the beat is not overdue after 15 s", ahead)
			}
			if time.Sleep(16 * time.Second); reader.Judge(ctx, group).NotLive == "" {
				t.Errorf("%s ahead: the group is live after 31 s", ahead)
			}
			server.mu.Lock()
			defer server.mu.Unlock()
			if server.writes != 21 {
				t.Errorf("%s ahead: %d writes, want one to locate and one for each 5 s", ahead, server.writes)
			}
		})
	}
}
