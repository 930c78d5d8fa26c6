package groupstatus

import (
	"slices"
	"strings"
	"testing"
)

func TestCommitsOfARevision(t *testing.T) {
	const hash = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	digest := strings.Repeat("ab", 32)
	whole := []Commit{{Hash: hash}}
	for revision, want := range map[string][]Commit{
		hash:                               whole,
		strings.ToUpper(hash):              whole,
		"sha1:" + hash:                     whole,
		"main@sha1:" + hash:                whole,
		"refs/heads/a@b@sha1:" + hash:      whole,
		"release/1.2/" + hash:              whole,
		hash + ", " + hash:                 whole,
		"1.4.0," + hash:                    whole,
		"v1@sha256:" + digest + "," + hash: whole,
		"9fceb02":                          {{Hash: "9fceb02"}},
		"9fceb02,4f2a9c1":                  {{Hash: "9fceb02"}, {Hash: "4f2a9c1"}},
		"1234567":                          {{Hash: "1234567", Doubtful: true}},
		digest:                             {{Hash: digest, Doubtful: true}},
		"latest@sha256:" + digest:          nil,
		"sha256:" + digest[:12]:            nil,
		hash + "ab":                        nil,
		"":                                 nil,
		"7":                                nil,
		"v1.2.3":                           nil,
		"main":                             nil,
		"../../" + hash[:7]:                nil,
	} {
		if got := Commits(revision); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", revision, got, want)
		}
	}
}
