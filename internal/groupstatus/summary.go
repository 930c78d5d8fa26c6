package groupstatus

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// This file holds the format of Ready's message, and is the only one that parses it.

// Summary is what the Ready condition's message says.
type Summary struct {
	// Current of Total distinct members and subgroups are as the syncer wants them.
	Current, Total int
	// Obstacle names the worst problem, and anything omitted from the status.
	Obstacle string
}

const (
	countsFormat  = "%d/%d current"
	partSeparator = "; "
	omittedSuffix = " omitted to fit the size limit"
)

// String returns the Ready condition's message.
func (s Summary) String() string {
	message := fmt.Sprintf(countsFormat, s.Current, s.Total)
	if s.Obstacle != "" {
		message += partSeparator + s.Obstacle
	}
	return message
}

// OmissionNote returns the end of Ready's message for a status that was cut to
// fit. It counts the entries that the group lacks, which Read checks.
func OmissionNote(group *kpt.ResourceGroup) string {
	if missing := countMissing(group); missing > 0 {
		return partSeparator + strconv.Itoa(missing) + " entries" + omittedSuffix
	}
	return partSeparator + "messages" + omittedSuffix
}

// accountsForMissing reports whether a stored message says that just as many
// entries were omitted as the group lacks.
func accountsForMissing(message string, group *kpt.ResourceGroup) bool {
	return strings.HasSuffix(message, " entries"+omittedSuffix) && strings.HasSuffix(message, OmissionNote(group))
}

var countsPattern = regexp.MustCompile(`^(\d{1,9})/(\d{1,9}) current`)

// storedSummary is for a message that says more than the entries can: it counts
// omitted entries, and names and counts members by their resolved identities.
// It returns nil for a message without counts.
func storedSummary(message string) *Summary {
	counts := countsPattern.FindStringSubmatch(message)
	if counts == nil {
		return nil
	}
	var summary Summary
	summary.Current, _ = strconv.Atoi(counts[1]) // Nine digits always fit.
	summary.Total, _ = strconv.Atoi(counts[2])
	_, summary.Obstacle, _ = strings.Cut(message, partSeparator)
	return &summary
}
