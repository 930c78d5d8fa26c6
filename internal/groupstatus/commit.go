package groupstatus

import (
	"slices"
	"strings"
)

const (
	sha1Length   = 40
	sha256Length = 64
	// maxCommits bounds the requests that one revision can cause.
	maxCommits = 8
)

// Commit is a Git hash in a revision.
type Commit struct {
	// Hash is in lower case, and may be cut short.
	Hash string
	// Doubtful is true if it may as well be a build number or an artifact's digest.
	Doubtful bool
}

// Whole reports whether the hash is not cut short.
func (c Commit) Whole() bool { return len(c.Hash) == sha1Length || len(c.Hash) == sha256Length }

// Commits returns the commits that a revision names: none for a version or an
// OCI digest, and several for an application with several sources.
func Commits(revision string) []Commit {
	var commits []Commit
	for one := range strings.SplitSeq(revision, ",") {
		parts := hashed.FindStringSubmatch(olderFluxForm.ReplaceAllString(strings.TrimSpace(one), "$1@sha1:$2"))
		if parts == nil {
			continue
		}
		algorithm, hash := parts[2], strings.ToLower(parts[3])
		commit := Commit{Hash: hash, Doubtful: !isHash(algorithm, hash) || len(hash) == sha256Length}
		isGit := (algorithm == "" || algorithm == "sha1") && len(hash) <= sha1Length || algorithm == "" && len(hash) == sha256Length
		if isGit && !slices.Contains(commits, commit) && len(commits) < maxCommits {
			commits = append(commits, commit)
		}
	}
	return commits
}
