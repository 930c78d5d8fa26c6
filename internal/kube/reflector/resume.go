package reflector

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/pause"
)

const (
	// maxOutage is less than any API server takes to stop and start.
	maxOutage = 2 * time.Second
	// A watch that the server closes within stuckWatch, with nothing sent, is stuck at its next event.
	stuckWatch = 5 * time.Second
)

var errOutage = errors.New("the watch was down for too long to resume it")

// contact says whether a watch may be resumed. Once etcd has been restored from a
// backup, its versions name other changes, and the API server accepts them without a
// word. A restore restarts that server, so only a break too short for that is safe.
type contact struct {
	// lostAt is when the server was last known to be there.
	lostAt time.Time
	// busy is true if the last answer was in order, or a 429. Any wait for the next
	// is then put down to load, which a list would add to.
	busy bool
}

func (c contact) mayResume() bool { return c.busy || time.Since(c.lostAt) <= maxOutage }

// attempt is one call of listAndWatch.
type attempt struct {
	startedAt time.Time
	// from is the version that it resumed, and to the one that it came to.
	from, to string
	// length is how long the server was asked to keep the watch open.
	length time.Duration
	err    error
}

// after returns the contact that an attempt leaves. The zero value rules out resuming.
func (c contact) after(ctx context.Context, a attempt) contact {
	_, ended := errors.AsType[watchEndedError](a.err)
	// A reset or a time-out can come long after the server went.
	_, broken := errors.AsType[*net.OpError](a.err)
	closed, lasted := errors.Is(a.err, io.EOF), time.Since(a.startedAt)
	switch code := kube.StatusCode(a.err); {
	case broken, utilnet.IsHTTP2ConnectionLost(a.err), pause.EndedAt(ctx).After(a.startedAt), !ended && code == 0:
		return contact{}
	case ended && closed && a.to == a.from && lasted < min(stuckWatch, a.length):
		// The server hangs up on an object that it cannot encode as an event. It can list it.
		return contact{}
	case ended:
		return contact{lostAt: time.Now(), busy: closed && lasted >= a.length}
	default:
		return contact{lostAt: c.lostAt, busy: code == http.StatusTooManyRequests && !isInitializing(a.err) && c.mayResume()}
	}
}
