package convention

import (
	"strconv"
	"strings"

	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	phaseWords = words.SetOf("compliant health outcome phase result state status verdict")
	// looseWords name fields that hold a phase in some APIs, and something else in others.
	looseWords = words.SetOf("availability progress readiness stage")
	// tallyWords name objects that may map each part's name to its phase.
	tallyWords = words.SetOf("components health phases state states status statuses")
	// wholeWords, before a phase word, still make it the phase of the whole object.
	wholeWords = words.SetOf("app application cluster current display health lifecycle operational overall printable provisioning")

	// runKinds end the names of kinds that run to an end, unless standingKinds has another of their words.
	runKinds = words.SetOf(`action analysis backup build execution experiment job maintenance migration operation promotion restore result run
		scan snapshot task test upgrade workflow`)
	timetables    = words.SetOf("cron schedule scheduled")
	standingKinds = words.SetOf("cron scaled scheduled session")

	finishedPhases = words.SetOf("complete completed finished succeeded successful")
	// deliberate pauses, unlike Stopped, cannot be an accident.
	deliberate = words.SetOf("cordoned hibernated paused suspended")
)

// readPhase reads a field such as phase, state, health or jobManagerStatus.
func (e *evidence) readPhase(s scope, k key) {
	word, isText := s.fields[k.name].(string)
	if !phaseWords[k.last()] {
		if isText && s.depth == 0 && looseWords[k.last()] && words.ToneOf(word) != words.Neutral {
			e.readPhaseOfPart(s, k.name, word)
		}
		return
	}
	switch own := s.depth == 0 && e.namesWhole(k); {
	case isText && own:
		e.readOwnPhase(s, k.name, word)
	case isText:
		e.readPhaseOfPart(s, k.name, word)
	case own:
		if code, ok := s.fields.Int(k.name); ok {
			e.cannotRead(s, k.name, strconv.FormatInt(code, 10))
		} else if value, ok := s.fields.Bool(k.name); ok {
			e.takeFlag(s, k.name, value, phased)
		}
	}
}

func (e *evidence) namesWhole(k key) bool {
	return len(k.words) == 1 || len(k.words) == 2 && wholeWords[k.first()] ||
		strings.EqualFold(strings.Join(k.words[:len(k.words)-1], ""), e.obj.Root.String("kind"))
}

func (e *evidence) readOwnPhase(s scope, name, word string) {
	if value, ok := s.fields.Bool(name); ok {
		e.takeFlag(s, name, value, phased)
		return
	}
	switch tone := e.toneOfPhase(word); {
	case word == "":
		e.suspect(finding.NoStatus())
	case tone == words.Good:
		e.assure(s, phased)
	case tone == words.Bad:
		e.object(finding.Failed(explainPhase(s, name, word)))
	case tone == words.Neutral:
		e.cannotRead(s, name, word)
	case tone == words.Paused && (e.pause.Reason != "" || deliberate.HasAny(words.Split(word))):
		e.notePause(explainPhase(s, name, word))
	default:
		e.object(finding.InProgress(explainPhase(s, name, word)))
	}
}

func (e *evidence) readPhaseOfPart(s scope, name, word string) {
	if e.assurance == summarized || e.assurance == phased && s.listed {
		return
	}
	switch tone := e.toneOfPhase(word); {
	case tone == words.Good:
		e.assure(s, hinted)
	case tone == words.Bad:
		e.object(finding.Failed(explainPhase(s, name, word)))
	case tone == words.Paused && e.pause.Reason != "":
	case strings.EqualFold(word, "unknown"), tone == words.Paused:
		e.suspect(finding.InProgress(explainPhase(s, name, word)))
	case tone == words.Neutral && word != "" && s.depth <= 1 && !s.listed:
		e.suspect(unrecognizedPhase(s, name, word))
	case tone == words.Busy, tone == words.Lacking && e.assurance < phased:
		e.object(finding.InProgress(explainPhase(s, name, word)))
	}
}

// readTally reads an object such as {api: Ready, db: Failed}, which shows by all its values being phases.
func (e *evidence) readTally(s scope) {
	for name := range s.fields {
		if word := s.fields.String(name); strings.ContainsAny(word, " ./:") || words.ToneOf(word) == words.Neutral {
			return
		}
	}
	for _, k := range keysOf(s.fields) {
		if k.last() != "name" && k.last() != "reason" {
			e.readPhaseOfPart(s, k.name, s.fields.String(k.name))
		}
	}
}

// toneOfPhase knows that Running is the goal of a server, but not of a job.
func (e *evidence) toneOfPhase(word string) words.Tone {
	switch strings.ToLower(word) {
	case "running", "started", "created", "accepted":
		if e.runsToEnd() {
			return words.Busy
		}
	case "scheduled":
		if kind := words.Split(e.obj.Root.String("kind")); timetables.HasAny(kind) {
			return words.Good
		}
	}
	return words.ToneOf(word)
}

func (e *evidence) runsToEnd() bool {
	kind := words.Split(e.obj.Root.String("kind"))
	if n := len(kind); n > 1 && (kind[n-1] == "set" || kind[n-1] == "session") {
		kind = kind[:n-1]
	}
	return len(kind) > 0 && runKinds[kind[len(kind)-1]] && !standingKinds.HasAny(kind)
}

// hasFinished reports whether the phase says that the work has come to a good end.
func hasFinished(s scope) bool {
	return finishedPhases[strings.ToLower(s.fields.String("phase", "state", "stage"))]
}

// readScalarStatus reads a status that is a single word, not an object.
func (e *evidence) readScalarStatus() {
	if word := e.obj.Root.String("status"); word != "" {
		e.readOwnPhase(scope{}, "", word)
	}
}

// maxReasonWords tells a phase that serves as a reason from a sentence.
const maxReasonWords = 5

func explainPhase(s scope, name, word string) (reason, message string) {
	reason = word
	if strings.Count(word, " ") >= maxReasonWords {
		reason = reasons.NotReady
	}
	return reason, s.detail(s.name(name) + " is " + word)
}
