package tree

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"rollcall.dev/rollcall/internal/groupstatus"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// maxImagesInLine is how many images the line about the last change names.
const maxImagesInLine = 3

// HistoryItem is an entry of a group's history. Its JSON form is part of the plugin's output.
type HistoryItem struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	rollcall.HistoryEntry
}

// History draws a table of entries.
func (s Style) History(items []HistoryItem) string {
	headings := []string{"GROUP", "REVISION", "STARTED", "TOOK", "OUTCOME", "CAUSE"}
	if s.Wide {
		headings = append(headings[:5:5], "IMAGES", "CAUSE")
	}
	var rows [][]string
	for _, item := range items {
		ended := s.Now
		if item.EndedAt != nil {
			ended = item.EndedAt.Time
		}
		took := duration.HumanDuration(max(ended.Sub(item.StartedAt.Time), 0))
		row := []string{item.Namespace + "/" + item.Name, s.revision(item.Revision), s.moment(item.StartedAt.Time), took, string(item.Outcome)}
		cause := join(": ", nameOf(item.Object), item.Reason)
		if s.Wide {
			row, cause = append(row, imageList(item.HistoryEntry, len(item.Images))), join(": ", cause, item.Message)
		}
		rows = append(rows, append(row, cause))
	}
	return s.Table(headings, rows)
}

// moment is in the zone of Now, and has a date if the time alone could be of another day.
func (s Style) moment(at time.Time) string {
	switch at = at.In(s.Now.Location()); {
	case s.Wide:
		return at.Format(time.RFC3339)
	case s.Now.Sub(at) < 23*time.Hour:
		return at.Format("15:04")
	case s.Now.Sub(at) < 360*24*time.Hour:
		return at.Format("Jan 2 15:04")
	default:
		return at.Format(time.DateOnly)
	}
}

func nameOf(object rollcall.ObjectName) string {
	return join(" ", object.Kind, join("/", object.Namespace, object.Name))
}

func imageList(entry rollcall.HistoryEntry, limit int) string {
	var parts []string
	for _, change := range entry.Images[:min(len(entry.Images), limit)] {
		parts = append(parts, fmt.Sprintf("%s: %s -> %s", change.Workload.Name, cmp.Or(change.From, "none"), cmp.Or(change.To, "none")))
	}
	text := strings.Join(parts, ", ")
	if more := len(entry.Images) - len(parts) + int(entry.MoreImages); more > 0 {
		text += fmt.Sprintf(" (+%d more)", more)
	}
	return text
}

// pastLines takes nil for a group without a history.
func (s Style) pastLines(past *groupstatus.Past) (lines []string) {
	if past == nil {
		return nil
	}
	if change := past.LastChange; change != nil {
		summary := join(", ", s.revision(change.Revision), s.age(change.StartedAt.Time)+" ago", string(change.Outcome))
		lines = append(lines, s.paint(faint, "last change:")+" "+Plain(join("; ", summary, imageList(*change, maxImagesInLine))))
	}
	text := "not in the last " + s.age(past.Since)
	if past.Failures > 0 {
		times := fmt.Sprint(past.Failures, " times")
		if past.Failures == 1 {
			times = "once"
		}
		if text = fmt.Sprintf("%s in the last %s, most recently %s ago", times, s.age(past.Since), s.age(past.LastFailure)); past.SameCause > 0 {
			text += fmt.Sprintf("; %d with this cause", past.SameCause)
		}
	}
	return append(lines, s.paint(faint, "failed before:")+" "+text)
}
