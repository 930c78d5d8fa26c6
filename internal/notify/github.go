package notify

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const gitHubDescriptionLength = 140

// gitHubStates are Gitea's too. Neither has a neutral end: Gitea counts skipped
// as a success, and nobody knows whether a superseded commit works.
var gitHubStates = map[rollcall.NotifiedOutcome]string{
	rollcall.NotifyInProgress: "pending", rollcall.NotifySuperseded: "error",
	rollcall.NotifySucceeded: "success", rollcall.NotifyRecovered: "success",
	rollcall.NotifyFailed: "failure", rollcall.NotifyOutage: "failure",
}

type gitHub struct{}

// root knows that the hosted API has a host of its own, and that of Enterprise Server a path.
func (gitHub) root(server *url.URL) string {
	if host := server.Hostname(); host == "api.github.com" || strings.HasPrefix(host, "api.") && strings.HasSuffix(host, ".ghe.com") {
		return server.String()
	}
	return withSuffix(server, "/api/v3")
}

func (g gitHub) setStatus(ctx context.Context, api gitAPI, status commitStatus) *Error {
	hash, failure := g.wholeHash(ctx, api, status)
	if failure != nil {
		return failure
	}
	got := api.post(ctx, "/repos/"+status.repository+"/statuses/"+hash, map[string]string{
		"state": gitHubStates[status.event.Outcome], "context": status.name, "description": status.event.description(gitHubDescriptionLength),
	}, strictPace)
	if got.status == http.StatusUnprocessableEntity && strings.HasPrefix(got.message, "No commit found") {
		return status.notFound()
	}
	return got.stored()
}

// wholeHash asks only if it must, since reading a commit takes a further permission.
func (gitHub) wholeHash(ctx context.Context, api gitAPI, status commitStatus) (string, *Error) {
	if status.commit.Whole() && !status.commit.Doubtful {
		return status.commit.Hash, nil
	}
	got := api.get(ctx, "/repos/"+status.repository+"/commits/"+status.commit.Hash, "application/vnd.github.sha")
	switch {
	case got.status == http.StatusUnprocessableEntity:
		return "", status.notFound()
	case got.failure != nil:
		return "", got.failure
	}
	return status.resolved(got.body)
}
