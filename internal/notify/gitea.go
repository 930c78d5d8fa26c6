package notify

import (
	"context"
	"net/http"
	"net/url"
)

// giteaDescriptionLength is ours. Gitea sets no limit.
const giteaDescriptionLength = 255

type gitea struct{}

func (gitea) root(server *url.URL) string { return withSuffix(server, "/api/v1") }

func (g gitea) setStatus(ctx context.Context, api gitAPI, status commitStatus) *Error {
	hash, failure := g.wholeHash(ctx, api, status)
	if failure != nil {
		return failure
	}
	return api.post(ctx, "/repos/"+status.repository+"/statuses/"+hash, map[string]string{
		"state": gitHubStates[status.event.Outcome], "context": status.name, "description": status.event.description(giteaDescriptionLength),
	}, usualPace).stored()
}

// wholeHash always asks, since Gitea answers a status for an unknown commit with a bare 500.
func (gitea) wholeHash(ctx context.Context, api gitAPI, status commitStatus) (string, *Error) {
	repository := "/repos/" + status.repository
	got := api.get(ctx, repository+"/git/commits/"+status.commit.Hash+"?stat=false&files=false&verification=false", acceptJSON)
	if got.status == http.StatusNotFound {
		if got = api.get(ctx, repository, acceptJSON); got.failure == nil {
			return "", status.notFound()
		}
	}
	if got.failure != nil {
		return "", got.failure
	}
	return status.resolved(got.field("sha"))
}
