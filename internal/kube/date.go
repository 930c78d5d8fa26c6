package kube

import (
	"context"
	"net/http"
	"time"
)

// AnswerClock is the clock of the API server that answered one request.
type AnswerClock struct {
	known bool
	ahead time.Duration
}

// Now reports false if the answer had no date.
func (c *AnswerClock) Now() (time.Time, bool) { return time.Now().Add(c.ahead), c.known }

type answerClockKey struct{}

// WithAnswerClock returns a context for one request of a client from NewClient, which sets the clock.
func WithAnswerClock(ctx context.Context, clock *AnswerClock) context.Context {
	return context.WithValue(ctx, answerClockKey{}, clock)
}

// dateReader sets an AnswerClock from the Date header, which a rest.Request does not give out.
type dateReader struct{ transport http.RoundTripper }

func (r dateReader) RoundTrip(request *http.Request) (*http.Response, error) {
	sentAt := time.Now()
	response, err := r.transport.RoundTrip(request)
	if clock, asked := request.Context().Value(answerClockKey{}).(*AnswerClock); asked && err == nil {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			// The date is cut to the second, and from some moment of the request. Take the least difference that explains it.
			*clock = AnswerClock{known: true, ahead: min(max(0, time.Until(date)), date.Add(time.Second).Sub(sentAt))}
		}
	}
	return response, err
}

// WrappedRoundTripper lets client-go reach the transport, to close its connections.
func (r dateReader) WrappedRoundTripper() http.RoundTripper { return r.transport }
