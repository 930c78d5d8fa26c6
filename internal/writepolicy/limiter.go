package writepolicy

import "time"

const (
	writeInterval = time.Second
	writeBurst    = 3
)

// Limiter is a token bucket for one group: writeBurst writes at once, then one
// each writeInterval. Unlike rate.Limiter it is a plain value, and starts full.
type Limiter struct {
	// fullAt is when the bucket will be full again.
	fullAt time.Time
}

// Record takes the token for a write.
func (l *Limiter) Record(now time.Time) {
	if l.fullAt.Before(now) {
		l.fullAt = now
	}
	l.fullAt = l.fullAt.Add(writeInterval)
}

func (l *Limiter) nextWrite() time.Time {
	return l.fullAt.Add(-(writeBurst - 1) * writeInterval)
}
