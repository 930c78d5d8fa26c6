package compat

import "strings"

// The release counted a skipped prune as done, though the inventory still owned
// the object and the syncer would try again. One recorded group has such a member.
const correctedGroup = "sync-pruning"

var (
	// correctedStatus counts that member, and names it.
	correctedStatus = strings.NewReplacer(
		"1/3 current; ConfigMap shop/settings: UnknownActuation (+1 more)",
		"0/3 current; ConfigMap shop/synced: DeleteSkipped (+2 more)",
	)
	// correctedOutput lists it first, where the release had it last.
	correctedOutput = strings.NewReplacer(
		"("+correctedGroup+").members[2](synced)", "("+correctedGroup+").members[0](synced)",
		"("+correctedGroup+").members[0](settings)", "("+correctedGroup+").members[1](settings)",
		"("+correctedGroup+").members[1](packaged)", "("+correctedGroup+").members[2](packaged)",
	)
)

// corrected returns a part of the record as it should have been. The release that is being recorded stays as it is.
func corrected(correction *strings.Replacer, released string) string {
	if recording() {
		return released
	}
	return correction.Replace(released)
}
