package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"rollcall.dev/rollcall/internal/version"
)

const (
	dialTimeout    = 5 * time.Second
	requestTimeout = 10 * time.Second
	maxAnswerBytes = 1 << 20

	// strictPace is what GitHub asks for between writes, and Slack between messages.
	strictPace = time.Second
	// usualPace is for receivers that publish no such figure.
	usualPace = 100 * time.Millisecond
	// unstatedLimit is the wait after a rate limit that names no end, as GitHub prescribes.
	unstatedLimit = time.Minute
	// longestLimit is GitHub's window. A later reset is a wrong header or clock.
	longestLimit = time.Hour
)

// client follows no redirect, and notes when the receiver will take the next request.
type client struct {
	http      *http.Client
	notBefore time.Time
}

type request struct {
	method, url string
	header      http.Header
	body        []byte
	// pace is the least time until the next event.
	pace time.Duration
}

type answer struct {
	status int
	body   []byte
	// limited is true if the request was refused for its rate.
	limited bool
}

func newClient(roots *x509.CertPool) *client {
	return &client{http: &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			DialContext:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			IdleConnTimeout: time.Minute,
		},
	}}
}

// do fails only if there is no answer.
func (c *client) do(ctx context.Context, r request) (answer, *Error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return answer{}, &Error{Reason: ReasonUnreachable, Message: "the receiver's address is not a URL"}
	}
	outgoing.Header = r.header.Clone()
	outgoing.Header.Set("User-Agent", "rollcall/"+version.String())
	if r.body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return answer{}, connectionError(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // The status stands, even if the body breaks off.
	now := time.Now()
	wait, limited := rateLimit(response, body, now)
	if next := now.Add(max(r.pace, min(wait, longestLimit))); next.After(c.notBefore) {
		c.notBefore = next
	}
	return answer{status: response.StatusCode, body: body, limited: limited}, nil
}

// rateLimit returns how long a response asks us to wait, and whether it refuses the request for that reason.
func rateLimit(response *http.Response, body []byte, now time.Time) (wait time.Duration, limited bool) {
	header := response.Header
	// Moments are by the receiver's clock.
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	stated := false
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		wait, stated = time.Duration(seconds)*time.Second, true
	} else if moment, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		wait, stated = moment.Sub(now), true
	}
	// GitHub's and GitLab's, which also come with the last request that is allowed.
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		if reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64); err == nil && header.Get(prefix+"Remaining") == "0" {
			wait, stated = max(wait, time.Unix(reset, 0).Sub(now)), true
		}
	}
	// Only the text tells GitHub's secondary limit from a missing permission.
	limited = response.StatusCode == http.StatusTooManyRequests ||
		response.StatusCode == http.StatusForbidden && (stated || bytes.Contains(bytes.ToLower(body), []byte("rate limit")))
	if limited && !stated {
		wait = unstatedLimit
	}
	return wait, limited
}
