package notify

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
)

const maxQuoteLength = 200

// gitAPI calls a Git server with a token, which all three take as a bearer's.
type gitAPI struct {
	client      *client
	root, token string
}

type gitAnswer struct {
	status int
	body   string
	// message is the server's word on an error.
	message string
	// failure is nil for a success.
	failure *Error
}

func withSuffix(server *url.URL, suffix string) string {
	return strings.TrimSuffix(server.String(), suffix) + suffix
}

func (g gitAPI) get(ctx context.Context, path, accept string) gitAnswer {
	return g.call(ctx, request{method: http.MethodGet, url: g.root + path, pace: usualPace}, accept)
}

func (g gitAPI) post(ctx context.Context, path string, fields map[string]string, pace time.Duration) gitAnswer {
	body, _ := json.Marshal(fields)
	return g.call(ctx, request{method: http.MethodPost, url: g.root + path, body: body, pace: pace}, acceptJSON)
}

const acceptJSON = "application/json"

func (g gitAPI) call(ctx context.Context, r request, accept string) gitAnswer {
	r.header = http.Header{"Authorization": {"Bearer " + g.token}, "Accept": {accept}}
	got, failure := g.client.do(ctx, r)
	if failure != nil {
		return gitAnswer{failure: failure}
	}
	result := gitAnswer{status: got.status, body: string(got.body), failure: got.failure()}
	// Gitea repeats a token that it does not know, and GitHub's rate limits name each request.
	if result.failure != nil && !result.failure.AffectsAll() {
		if result.message = result.field("message"); result.message != "" {
			result.failure.Message += ": " + shorten(groupstatus.Message(strings.ReplaceAll(result.message, g.token, "[token]")), maxQuoteLength)
		}
	}
	return result
}

// field returns a string at the top of a JSON body, or "".
func (a gitAnswer) field(name string) string {
	var fields map[string]json.RawMessage
	var value string
	if json.Unmarshal([]byte(a.body), &fields) == nil {
		_ = json.Unmarshal(fields[name], &value)
	}
	return value
}

// stored is the failure of a write. A login page in the API's place answers 200, and stores nothing.
func (a gitAnswer) stored() *Error {
	switch {
	case a.failure == nil && !json.Valid([]byte(a.body)):
		return &Error{Reason: ReasonReceiverFailed, Message: "the receiver's answer is not JSON: check provider and url"}
	case a.failure != nil && a.failure.Reason == ReasonRejected:
		a.failure.Final = true
	}
	return a.failure
}
