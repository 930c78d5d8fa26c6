package convention

import (
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	// The keys of these sets are whole field names.
	summaryFlags  = words.SetOf("ready readyToUse isReady healthy available")
	positiveFlags = words.SetOf("accepted applied complete completed created deployed initialized ok pass passed provisioned reconciled succeeded success successful synced valid")
	outcomeFlags  = words.SetOf("passed succeeded success successful")
	negativeFlags = words.SetOf("degraded error errored failed failure hasErrors invalid")

	errorWords = words.SetOf("err error errors failure problems")
	// errorParts may follow an error word in the name of a field that holds an error's text.
	errorParts = words.SetOf("description detail details message messages msg reason text")
	noErrors   = words.SetOf("- 0 <nil> false n/a nil none null ok")
)

// readFlag reads a boolean such as ready or failed.
func (e *evidence) readFlag(s scope, k key) {
	value, ok := s.fields.Bool(k.name)
	switch {
	case !ok, s.listed && e.assurance >= phased:
	case !value && (k.name == "valid" || outcomeFlags[k.name] && (s.fields.True("finished") || s.fields.True("completed"))):
		e.object(finding.Failed(reasons.Failed, s.detail(s.name(k.name)+" is false")))
	case value && k.namesWork() && (s.depth == 0 || e.assurance < phased):
		e.object(finding.InProgress(k.name, s.name(k.name)+" is true"))
	case summaryFlags[k.name]:
		e.takeFlag(s, k.name, value, summarized)
	case positiveFlags[k.name], s.depth == 0 && k.last() == "ready":
		if e.assurance < summarized {
			e.takeFlag(s, k.name, value, hinted)
		}
	case negativeFlags[k.name] && value:
		e.object(finding.Failed(reasons.Failed, s.detail(s.name(k.name)+" is true")))
	}
}

// namesWork knows upgrading, isRollingUpdate and backupInProgress from a setting such as autoScaling.
func (k key) namesWork() bool {
	parts := k.words
	if len(parts) > 1 && parts[0] == "is" {
		parts = parts[1:]
	}
	n := len(parts)
	return n > 1 && parts[n-2] == "in" && parts[n-1] == "progress" ||
		words.IsChange(parts[0]) && (n == 1 || n == 2 && words.ToneOfWords(parts[1:]) == words.Busy)
}

func (e *evidence) takeFlag(s scope, name string, value bool, ifTrue assurance) {
	if value {
		e.assure(s, ifTrue)
	} else {
		e.object(finding.InProgress(reasons.NotReady, s.detail(s.name(name)+" is false")))
	}
}

// readError reads a field such as error, errMsg, failureReason or validationErrors.
func (e *evidence) readError(s scope, k key) {
	n := len(k.words)
	if !errorWords[k.last()] && (n < 2 || !errorParts[k.last()] || !errorWords[k.words[n-2]]) {
		return
	}
	// Many controllers never clear the last error.
	if e.assurance >= phased && (k.first() == "last" || s.listed) {
		return
	}
	// Nor one that is buried deep, so there anything else that was said counts for more.
	if s.depth > 1 && (e.assurance >= phased || e.worst.weight > none) {
		return
	}
	if text := errorText(s.fields[k.name]); text != "" && !noErrors[strings.ToLower(text)] {
		e.object(finding.Failed(reasons.Error, text))
	}
}

func errorText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		return field.Map(value).String("message", "errorMessage", "msg", "error", "description", "reason", "code")
	case []any:
		if len(value) > 0 {
			return errorText(value[0])
		}
	}
	return ""
}

// failureVerbs are the few words that mean failure in prose, where most of the
// lexicon also turns up in names and settings ("with a timeout of 5m").
var failureVerbs = words.SetOf("denied error failed forbidden invalid unable")

func reportsFailure(text string) bool {
	parts := words.Split(text)
	return len(parts) > 0 && !words.IsChange(parts[0]) && failureVerbs.HasAny(parts) && words.ToneOfWords(parts) == words.Bad
}
