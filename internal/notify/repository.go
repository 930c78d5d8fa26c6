package notify

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// repositoryName has no character that means something in a URL, and no segment of dots alone.
var repositoryName = regexp.MustCompile(`^\.*[\w-][\w.-]*(/\.*[\w-][\w.-]*)+$`)

// repositoryOf may return one that is not allowed, but only from the
// annotation. A deploy tool's may well be another Notifier's, which is no error.
func (c *commitStatuses) repositoryOf(group *kpt.ResourceGroup, event Event) string {
	if named := strings.TrimSpace(group.Annotations[rollcall.AnnotationRepository]); named != "" {
		return named
	}
	if recorded := c.nameIn(event.Repository); c.allows(recorded) {
		return recorded
	}
	return c.spec.Repository
}

// nameIn takes the repository's name from an address to clone. The host is never used.
func (c *commitStatuses) nameIn(address string) string {
	_, name, _ := strings.Cut(address, ":") // As in git@host:owner/name.git.
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		prefix, _, _ := strings.Cut(c.server.Path, "/api/")
		name = strings.TrimPrefix(parsed.Path, prefix+"/")
	}
	return strings.TrimSuffix(strings.Trim(name, "/"), ".git")
}

// allows ignores case, as all three servers do.
func (c *commitStatuses) allows(repository string) bool {
	return c.isRepository(repository) && slices.ContainsFunc(append([]string{c.spec.Repository}, c.spec.AllowedRepositories...), func(pattern string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(repository))
		return matches
	})
}

// isRepository lets only GitLab's names nest. Elsewhere a further segment would pick another endpoint.
func (c *commitStatuses) isRepository(name string) bool {
	return len(name) <= maxNameLength && repositoryName.MatchString(name) && (c.spec.Provider == rollcall.GitLab || strings.Count(name, "/") == 1)
}
