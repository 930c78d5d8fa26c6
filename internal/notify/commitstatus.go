package notify

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// maxNameLength bounds a status's name and a repository's, on all three servers.
const maxNameLength = 255

// provider is the API of one kind of Git server.
type provider interface {
	// root returns where the API is, given the server's address or the API's.
	root(server *url.URL) string
	// setStatus fails with ReasonCommitNotFound if the repository exists and lacks the commit.
	setStatus(ctx context.Context, api gitAPI, status commitStatus) *Error
}

var providers = map[rollcall.GitProvider]provider{rollcall.GitHub: gitHub{}, rollcall.Gitea: gitea{}, rollcall.GitLab: gitLab{}}

type commitStatus struct {
	repository string
	commit     groupstatus.Commit
	name       string
	event      Event
}

type commitStatuses struct {
	spec     rollcall.CommitStatusReceiver
	provider provider
	server   *url.URL
	secrets  Secrets
	client   *client
}

func newCommitStatuses(spec rollcall.CommitStatusReceiver, secrets Secrets, client *client) (*commitStatuses, error) {
	c := &commitStatuses{spec: spec, provider: providers[spec.Provider], secrets: secrets, client: client}
	server, err := url.Parse(strings.TrimRight(spec.URL, "/"))
	switch {
	case err != nil || server.Host == "":
		return nil, errors.New("commitStatus.url is not a URL")
	case c.provider == nil:
		return nil, fmt.Errorf("commitStatus.provider %q is not known", spec.Provider)
	case spec.Repository != "" && !c.isRepository(spec.Repository):
		return nil, fmt.Errorf("commitStatus.repository %q is not the name of a repository on %s", spec.Repository, spec.Provider)
	}
	c.server = server
	return c, nil
}

func (c *commitStatuses) takes(group *kpt.ResourceGroup, event Event) bool {
	return c.repositoryOf(group, event) != "" && len(groupstatus.Commits(event.Revision)) > 0
}

func (c *commitStatuses) check(ctx context.Context) *Error {
	_, failure := c.token(ctx)
	return failure
}

// send marks each of the revision's commits that the repository has. The others are another source's.
func (c *commitStatuses) send(ctx context.Context, group *kpt.ResourceGroup, event Event) *Error {
	repository := c.repositoryOf(group, event)
	if !c.allows(repository) {
		return &Error{Reason: ReasonRepositoryNotAllowed, Final: true, Message: fmt.Sprintf(
			"the annotation %s names %q, which the Notifier does not allow", rollcall.AnnotationRepository, shorten(repository, maxNameLength))}
	}
	token, failure := c.token(ctx)
	if failure != nil {
		return failure
	}
	api := gitAPI{client: c.client, root: c.provider.root(c.server), token: token}
	var missing *Error
	found := false
	for _, commit := range groupstatus.Commits(event.Revision) {
		failure := c.provider.setStatus(ctx, api, commitStatus{repository: repository, commit: commit, name: c.nameOf(event), event: event})
		switch {
		case failure == nil:
			found = true
		case failure.Reason != ReasonCommitNotFound:
			return failure
		case !commit.Doubtful:
			missing = failure
		}
	}
	if found {
		return nil
	}
	return missing
}

func (c *commitStatuses) token(ctx context.Context) (string, *Error) {
	token, failure := readSecret(ctx, c.secrets, c.spec.TokenSecretRef)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return "", &Error{Reason: ReasonSecretUnusable, Message: describe(c.spec.TokenSecretRef) + " holds more than one line of text"}
	}
	return token, failure
}

// nameOf holds the group's namespace, so that no tenant can overwrite another's status.
func (c *commitStatuses) nameOf(event Event) string {
	name := c.spec.Context + "/" + event.Group.String()
	if len(name) <= maxNameLength {
		return name
	}
	suffix := fmt.Sprintf("~%.6x", sha256.Sum256([]byte(name)))
	return name[:maxNameLength-len(suffix)] + suffix
}

func (s commitStatus) notFound() *Error {
	return &Error{Reason: ReasonCommitNotFound, Final: true, Message: fmt.Sprintf("the repository %s has no commit %s", s.repository, s.commit.Hash)}
}

// resolved checks what a server made of the hash: it takes a branch or a tag of that name too.
func (s commitStatus) resolved(hash string) (string, *Error) {
	commits := groupstatus.Commits(hash)
	switch {
	case len(commits) != 1 || !commits[0].Whole():
		return "", &Error{Reason: ReasonReceiverFailed, Message: "the receiver's answer names no commit: check provider and url"}
	case !strings.HasPrefix(commits[0].Hash, s.commit.Hash):
		return "", s.notFound()
	}
	return commits[0].Hash, nil
}
