// Package tree draws groups as trees, tables and lines of changes. It does no
// I/O, and takes the time as a value.
package tree

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/util/duration"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Style says how to draw. The zero value suits a pipe.
type Style struct {
	Color bool
	// Width is where to wrap, or 0 for nowhere.
	Width int
	Now   time.Time
	// Wide adds detail, and leaves hashes whole.
	Wide bool
	// All lists healthy members too.
	All bool
	// Labels are the keys of the labels to show.
	Labels []string
	// MaxProblems bounds the members listed for each group, unless it is 0.
	MaxProblems int
}

// ink is the parameter of a terminal's "select graphic rendition" sequence.
type ink string

const (
	bold    ink = "1"
	faint   ink = "2"
	red     ink = "31"
	green   ink = "32"
	yellow  ink = "33"
	magenta ink = "35"
)

// minWrapWidth keeps deeply indented text from becoming a column of letters.
const minWrapWidth = 20

func (s Style) paint(ink ink, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + string(ink) + "m" + text + "\x1b[0m"
}

// look gives the symbol and colour for the status of a group or of a member.
func look(status string) (symbol string, color ink) {
	switch status {
	case string(groupstatus.Ready), string(kpt.Current):
		return "✓", green
	case string(groupstatus.Failed), string(groupstatus.NotFound), string(groupstatus.Unreachable):
		return "✗", red
	case string(groupstatus.NotReady), string(kpt.InProgress), string(groupstatus.Terminating):
		return "•", yellow
	case warned:
		return "!", yellow
	default:
		return "?", magenta
	}
}

func (s Style) status(status string) string {
	_, color := look(status)
	return s.paint(color, Plain(status))
}

// wrap breaks text into lines that fit beside an indent.
func (s Style) wrap(text string, indent int) []string {
	width := max(s.Width-indent, minWrapWidth)
	if s.Width == 0 || ansi.StringWidth(text) <= width {
		return []string{text}
	}
	// Breaking at hyphens would cut the names that people copy.
	const placeholder = "\u2011"
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", placeholder), width, "")
	return strings.Split(strings.ReplaceAll(wrapped, placeholder, "-"), "\n")
}

func (s Style) age(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return duration.HumanDuration(max(s.Now.Sub(since), 0))
}

var longHash = regexp.MustCompile(`\b([0-9a-f]{7})(?:[0-9a-f]{57}|[0-9a-f]{33})\b`)

func (s Style) revision(revision string) string {
	if !s.Wide {
		revision = longHash.ReplaceAllString(revision, "$1")
	}
	return Plain(revision)
}

// Plain makes text from a cluster or a file safe to print on one line. What a
// terminal would act on is spelled out, as in \x1b.
func Plain(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		switch {
		case !isUnsafe(r) || r == utf8.RuneError:
			plain.WriteRune(r)
		case unicode.IsSpace(r):
			plain.WriteByte(' ')
		default:
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return strings.TrimSpace(plain.String())
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// ObjectName names an object on a terminal, as in "Deployment shop/web". Unlike a
// name in a status, it is never cut, and control characters are spelled out.
func ObjectName(id kpt.ObjectRef) string {
	return strings.TrimSpace(Plain(id.Kind + " " + join("/", id.Namespace, id.Name)))
}

// Title names a node for people, as in "prod: shop/web".
func Title(n *groupstatus.Node) string {
	return Plain(join(": ", n.Context, n.Path()))
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	var joined string
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += separator
		}
		joined += part
	}
	return joined
}
