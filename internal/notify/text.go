package notify

import (
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const maxRevisionLength = 80

// A zero-width space keeps a chat server from seeing a mention or a link, and leaves the text readable.
var defuser = strings.NewReplacer("@", "@\u200b", "://", ":\u200b//", "`", "'", "<", "‹", ">", "›")

// inert makes text from the cluster one bounded line with no mention, tag, link or end of a code span.
func inert(text string) string {
	return defuser.Replace(strings.Join(strings.Fields(groupstatus.Message(text)), " "))
}

// code shows text from the cluster in a chat, where no markup counts inside a code span.
func code(text string) string {
	return "`" + strings.ReplaceAll(inert(text), "&", "&amp;") + "`"
}

// shorten cuts text to a number of characters.
func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// summary says what happened, without the cause.
func (e Event) summary() string {
	took := max(e.Time.Sub(e.Started), 0).Round(time.Second).String()
	switch e.Outcome {
	case rollcall.NotifyInProgress:
		return "Rolling out"
	case rollcall.NotifySucceeded:
		return "Ready after " + took
	case rollcall.NotifySuperseded:
		return "Superseded before it was ready"
	case rollcall.NotifyRecovered:
		return "Recovered after " + took
	default:
		return string(e.Outcome)
	}
}

// cause is empty for good news.
func (e Event) cause() string {
	if e.Outcome == rollcall.NotifySucceeded || e.Outcome == rollcall.NotifyRecovered {
		return ""
	}
	parts := []string{e.Cause.Object.Kind + " " + e.Cause.Object.Name, e.Cause.Reason, e.Cause.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }), ": ")
}

// chatText is the event in one line for Slack and its like.
func (e Event) chatText() string {
	text := code(e.Group.String())
	if revision := shortRevision(e.Revision); revision != "" {
		text += " at " + code(revision)
	}
	text += ": " + e.summary()
	if cause := e.cause(); cause != "" {
		text += ": " + code(cause)
	}
	return text
}

func shortRevision(revision string) string {
	if commits := groupstatus.Commits(revision); len(commits) == 1 && commits[0].Whole() {
		return groupstatus.SourceHash(commits[0].Hash)
	}
	return shorten(strings.TrimSpace(revision), maxRevisionLength)
}

// description is the event for a commit status. GitHub refuses characters of four bytes.
func (e Event) description(limit int) string {
	text := e.summary()
	if cause := e.cause(); cause != "" {
		text += ": " + inert(cause)
	}
	return shorten(strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return '?'
		}
		return r
	}, text), limit)
}
