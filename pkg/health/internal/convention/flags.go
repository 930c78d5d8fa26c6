package convention

import (
	"regexp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	// The keys of these sets are whole field names.
	summaryFlags = words.SetOf("ready readyToUse isReady healthy available")
	goalFlags    = words.SetOf("accepted applied complete completed deployed ok pass passed provisioned reconciled succeeded success successful synced valid")
	outcomeFlags = words.SetOf("passed succeeded success successful")
	alarmFlags   = words.SetOf("degraded error errored failed failure hasErrors invalid")
	// optional are the good words whose flags are false on many objects that work.
	optional = words.SetOf("active current enabled idle updated upgraded promoted")

	errorWords = words.SetOf("err error errors failure problems")
	// errorParts may follow an error word in the name of a field that holds an error's text.
	errorParts = words.SetOf("description detail details message messages msg reason text")
	noErrors   = words.SetOf("- 0 <nil> false n/a nil none null ok")
	// failureVerbs are the few words that mean failure in prose, where most of the
	// lexicon also turns up in names and settings ("with a timeout of 5m").
	failureVerbs = words.SetOf("denied error failed forbidden invalid unable")
	// noneFailed is a tally in prose, such as "0 failed" or "Failed: 0".
	noneFailed = regexp.MustCompile(`(?i)(^|[\s(])0 failed\b|\bfailed[:=] ?0($|[,;)])`)
)

// readFlag reads a boolean such as ready or failed.
func (e *evidence) readFlag(s scope, k key) {
	value, ok := s.fields.Bool(k.name)
	switch {
	case !ok:
	case value && alarmFlags[k.name]:
		e.object(s, nothing, finding.Failed(reasons.Failed, s.explain(k.name, "true")))
	case !value && (k.name == "valid" || outcomeFlags[k.name] && (s.fields.True("finished") || s.fields.True("completed"))):
		e.object(s, nothing, finding.Failed(reasons.Failed, s.explain(k.name, "false")))
	case value && k.namesWork():
		e.object(s, nothing, finding.InProgress(k.name, s.name(k.name)+" is true"))
	case value && summaryFlags[k.name]:
		e.prove(s, bySummary)
	case value && goalFlags[k.name]:
		e.prove(s, byPart)
	case value:
	case summaryFlags[k.name]:
		e.object(s, nothing, isFalse(s, k.name))
	case goalFlags[k.name], k.name == "created", k.name == "initialized", s.depth == 0 && k.last() == "ready":
		e.object(s, bySummary, isFalse(s, k.name))
	case s.depth == 0 && (k.first() == "able" || words.ToneOf(k.last()) == words.Good && !optional[k.last()]):
		e.object(s, byPart, isFalse(s, k.name))
	}
}

func isFalse(s scope, name string) finding.Finding {
	return finding.InProgress(reasons.NotReady, s.explain(name, "false"))
}

// namesWork knows upgrading, isRollingUpdate and backupInProgress from a setting such as autoScaling.
func (k key) namesWork() bool {
	parts := k.words
	if len(parts) > 1 && parts[0] == "is" {
		parts = parts[1:]
	}
	n := len(parts)
	return n > 1 && parts[n-2] == "in" && parts[n-1] == "progress" ||
		words.IsWork(parts[0]) && (n == 1 || n == 2 && words.ToneOf(parts[1]) == words.Busy)
}

// readError reads a field such as error, errMsg, failureReason or validationErrors.
func (e *evidence) readError(s scope, k key) {
	if n := len(k.words); !errorWords[k.last()] && (n < 2 || !errorParts[k.last()] || !errorWords[k.words[n-2]]) {
		return
	}
	unless := nothing
	if k.first() == "last" || s.depth > 1 {
		// Many controllers never clear the last error, nor one that is buried deep.
		unless = byPhase
	}
	if text := errorText(s.fields[k.name]); text != "" && !noErrors[strings.ToLower(text)] && (s.depth < 2 || !e.hasObjection()) {
		e.object(s, unless, finding.Failed(reasons.Error, text))
	}
}

func errorText(value any) string {
	if list, _ := value.([]any); len(list) > 0 {
		value = list[0]
	}
	if fields, ok := value.(map[string]any); ok {
		return field.Map(fields).String("message", "errorMessage", "msg", "error", "description", "reason", "code")
	}
	text, _ := value.(string)
	return text
}

// readMessage is the last resort, for a status that has only a reason, prose or empty text.
func (e *evidence) readMessage(s scope) {
	reason, text := s.fields.String("reason"), s.fields.String("message", "reason")
	if strings.Contains(reason, " ") {
		reason = ""
	}
	switch tone, prose := words.ToneOf(reason), words.Split(text); {
	case tone == words.Bad:
		e.object(s, byPart, finding.Failed(reason, text))
	case reportsFailure(text):
		e.object(s, byPart, finding.Failed(reasons.Error, text))
	case tone == words.Lacking, tone == words.Busy:
		e.object(s, byPart, finding.InProgress(reason, text))
	case len(prose) > 0 && words.IsWork(prose[0]):
		e.object(s, byPart, finding.InProgress(reasons.NotReady, text))
	case text != "" && words.ToneOfWords(prose) != words.Good:
		e.object(s, byPart, finding.Unknown(reasons.UnrecognizedPhase, "the status only says: "+text))
	case len(s.fields) > 0 && !slices.ContainsFunc(s.fields.Keys(), func(name string) bool { return s.fields[name] != "" }):
		e.object(s, byPart, finding.NoStatus())
	}
}

func reportsFailure(text string) bool {
	if !failureVerbs.HasAny(words.Split(text)) {
		return false
	}
	parts := words.Split(noneFailed.ReplaceAllString(text, ""))
	return failureVerbs.HasAny(parts) && !words.IsWork(parts[0]) && words.ToneOfWords(parts) == words.Bad
}
