package groupstatus

import "testing"

const commit = "abc1234def5678abc1234def5678abc1234def56"

func TestRevisionMatching(t *testing.T) {
	const several = "v2@sha256:0123456789" + commit + ", main@sha1:" + commit
	for _, c := range []struct {
		have, want string
		match      bool
	}{
		{commit, "abc1234", true},
		{commit, "ABC1234D", true},
		{commit, "abc123", false},
		{commit, "abc1235", false},
		{commit, "def5678", false},
		{"abc1234", commit, true},
		{"main@sha1:" + commit, commit, true},
		{"main@sha1:" + commit, "sha1:abc1234", true},
		{"main@sha1:" + commit, "main@sha1:abc1234", true},
		{"main@sha1:" + commit, "dev@sha1:abc1234", false},
		{"main@sha1:" + commit, "main", false},
		{"deadbeef@sha1:" + commit, "deadbeef", false},
		{several, several, true},
		{several, "0123456", true},
		{several, "abc1234", true},
		{several, "sha256:abc1234", false},
		{"1.2.3," + commit, "1.2.3", true},
		{"12", "12", true},
		{"12", "1", false},
		{"20301231", "2030123", false},
		{"1.10.100", "1.10.10", false},
	} {
		if got := revisionMatches(c.have, c.want); got != c.match {
			t.Errorf("%q against %q: got %t", c.want, c.have, got)
		}
	}
}

func TestSourceHashMatching(t *testing.T) {
	for _, c := range []struct {
		have, want string
		match      bool
	}{
		{"abc1234", commit, true},
		{"abc1234", "sha256:" + commit, true},
		{"abc1234", "abc123", false},
		{"abc1235", commit, false},
		{"1.2.3", "1.2.3", true},
		{"1.2.3", "1.2.30", false},
		{"1.4.0-r", "1.4.0-rc.2", false},
		{"1.10.10", "1.10.100", false},
		{"2030123", "20301231", false},
	} {
		if got := sourceHashMatches(c.have, c.want); got != c.match {
			t.Errorf("%q against %q: got %t", c.want, c.have, got)
		}
	}
}
