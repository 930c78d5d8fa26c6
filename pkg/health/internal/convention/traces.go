package convention

import (
	"strings"

	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	// alarms are never the value of a setting, as Fail, error or critical may be.
	alarms = words.SetOf("crashed degraded errored failed faulted unhealthy unreachable")
	// notStates end the names of fields whose value is no state, whatever it reads like.
	notStates = words.SetOf("id key kind message name namespace reason type")
	// optional are the good words whose flags are false on many objects that work.
	optional = words.SetOf("active current enabled idle protected updated upgraded restored promoted")
)

// readTrace reads a field that no habit names, but whose name or value speaks for itself.
func (e *evidence) readTrace(s scope, k key) {
	if e.assurance == summarized || k.first() == "last" || s.listed && e.assurance >= phased {
		return
	}
	if n, isCount := s.fields.Int(k.name); isCount {
		if n > 0 && (k.name == "active" || k.name == "running") && e.runsToEnd() {
			e.suspect(finding.InProgress(reasons.Running, "it has not finished"))
		}
		return
	}
	if s.depth > 0 {
		return
	}
	value, isFlag := s.fields.Bool(k.name)
	switch word := strings.ToLower(s.fields.String(k.name)); {
	case isFlag && !value && k.namesAchievement():
		e.suspect(finding.InProgress(reasons.NotReady, s.detail(s.name(k.name)+" is false")))
	case notStates[k.last()]:
	case alarms[word]:
		e.object(finding.Failed(explainPhase(s, k.name, word)))
	case words.IsChange(word):
		e.suspect(finding.InProgress(explainPhase(s, k.name, word)))
	}
}

func (k key) namesAchievement() bool {
	return k.first() == "able" || words.ToneOfWords(k.words[len(k.words)-1:]) == words.Good &&
		words.ToneOfWords(k.words) == words.Good && !optional[k.last()]
}

// readMessage is the last resort, for a status that has only a reason or prose.
func (e *evidence) readMessage(s scope) {
	reason, text := s.fields.String("reason"), s.fields.String("message", "reason")
	if text == "" || e.assurance > silent || e.worst.weight > none {
		return
	}
	tone := words.Neutral
	if !strings.Contains(reason, " ") {
		tone = words.ToneOf(reason)
	}
	switch parts := words.Split(text); {
	case tone == words.Bad:
		e.object(finding.Failed(reason, text))
	case reportsFailure(text):
		e.object(finding.Failed(reasons.Error, text))
	case tone == words.Lacking, tone == words.Busy:
		e.suspect(finding.InProgress(reason, text))
	case len(parts) > 0 && words.IsChange(parts[0]):
		e.suspect(finding.InProgress(reasons.NotReady, text))
	}
}

// readBlank notices a status that was written before anything was known: it has fields, all of them empty text.
func (e *evidence) readBlank(s scope) {
	for _, value := range s.fields {
		if value != "" {
			return
		}
	}
	if len(s.fields) > 0 {
		e.suspect(finding.NoStatus())
	}
}
