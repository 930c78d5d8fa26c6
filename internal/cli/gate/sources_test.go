package gate

import (
	"testing"
	"time"
)

func TestARevisionCoversTheSubgroupsThatFollowItsBranch(t *testing.T) {
	const parent = "source=Current main followed, rg/kid "
	options := Options{Revision: "2"}
	playAll(t, map[string]timeline{
		"a bad commit that only the child applies": {Options: options, want: Failed, at: 32, scenes: scenes{
			0:  parent + "Current | name=kid, revision=1, source=Current main",
			30: parent + "Failed | name=kid, source=Failed main",
		}},
		"a commit that mends the child": {Options: options, want: Ready, at: 30, scenes: scenes{
			0:  parent + "Failed | name=kid, revision=1, source=Failed main",
			30: parent + "Current | name=kid, source=Current main",
		}},
		"a grandchild below another repository": {Options: options, want: Waiting, at: 600, scenes: scenes{
			0: parent + "Current | name=kid, revision=7, source=Current other, rg/leaf Current | name=leaf, revision=1, source=Current main",
		}},
		"one child fails while another is behind": {Options: options, want: Failed, at: 2, scenes: scenes{
			0: parent + "Current, rg/bad Failed | name=kid, revision=1, source=Current main | name=bad, source=Failed main",
		}},
		"a child that may not be read": {Options: options, want: Waiting, at: 600, scenes: scenes{0: parent + "Current | name=kid, denied"}},
		"an unread child, and none follows": {Options: options, want: Ready, scenes: scenes{
			0: "source=Current main, rg/kid Current | name=kid, denied",
		}},
		"another branch":         {Options: options, want: Ready, scenes: scenes{0: parent + "Current | name=kid, revision=1, source=Current other"}},
		"a child synced by hand": {Options: options, want: Ready, scenes: scenes{0: parent + "Current | name=kid, revision=1, source=Current manual main"}},
		"no revision is awaited": {want: Ready, scenes: scenes{0: parent + "Current | name=kid, revision=1, source=Current main"}},
	})
}

func TestFailAfterCountsASourceThatKeepsFailing(t *testing.T) {
	options := Options{Revision: "2", FailAfter: time.Minute}
	playAll(t, map[string]timeline{
		"it never succeeds":   {Options: options, want: Failed, at: 70, scenes: scenes{0: "source=InProgress", 10: "source=InProgress failing"}},
		"a retry succeeds":    {Options: options, want: Ready, at: 50, scenes: scenes{0: "source=InProgress failing", 50: "source=Current"}},
		"it is only slow":     {Options: options, want: Waiting, at: 600, scenes: scenes{0: "source=InProgress"}},
		"at another revision": {Options: options, want: Waiting, at: 600, scenes: scenes{0: "revision=1, source=InProgress failing"}},
		"without the flag":    {Options: Options{Revision: "2"}, want: Waiting, at: 600, scenes: scenes{0: "source=InProgress failing"}},
		"in a subgroup": {Options: options, want: Failed, at: 60, scenes: scenes{
			0: "source=Current, rg/kid Current | name=kid, source=InProgress failing",
		}},
	})
}
