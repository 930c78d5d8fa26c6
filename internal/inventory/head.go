package inventory

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
)

// aroundRepository matches what differs between the addresses of one
// repository: the scheme, the user, a default port and the suffix.
var aroundRepository = regexp.MustCompile(`^[a-z+]+://([^/]*@)?|^[^/]*@|:(22|443)\b|(\.git)?/*$`)

// NewHead says that a source has seen a revision, which may be empty, of a
// repository's branch. It tells repositories apart as a person would.
func NewHead(address, branch, revision string) groupstatus.Head {
	repository := aroundRepository.ReplaceAllString(strings.ToLower(strings.TrimSpace(address)), "")
	// As in git@example.com:shop/deploy.
	repository = strings.ReplaceAll(repository, ":", "/")
	digest := sha256.Sum256([]byte(repository + " " + strings.TrimPrefix(branch, "refs/heads/")))
	return groupstatus.Head{Branch: fmt.Sprintf("%.8x", digest), Revision: revision}
}
