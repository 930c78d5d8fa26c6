package direct

import (
	"sync"
	"time"

	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/cli/query"
)

// minSkew is what a Date header, which has whole seconds, can show for certain.
const minSkew = 2 * time.Second

// serverClock is the API server's. Verdicts compare the time with the cluster's
// timestamps, and a laptop's clock may be minutes off.
type serverClock struct {
	clock.RealClock
	// skew is fixed at its first use, which must follow the server's first answer.
	skew func() time.Duration
}

func newServerClock(client *query.Client) *serverClock {
	return &serverClock{skew: sync.OnceValue(func() time.Duration {
		if ahead := client.ServerAhead(); ahead.Abs() > minSkew {
			return ahead
		}
		return 0
	})}
}

func (c *serverClock) Now() time.Time                  { return time.Now().Add(c.skew()) }
func (c *serverClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
