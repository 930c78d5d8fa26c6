package convention

import (
	"fmt"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	phaseWords = words.SetOf("compliant condition health outcome phase result state status verdict")
	// wholeWords, before a phase word or a goal, still make it speak of the whole object. So do the words of its kind.
	wholeWords = words.SetOf(`all app application cluster current deployment display fully health lifecycle operational overall pods
		printable provisioning reconcile reconciliation replicas resource resources`)
	// tallyWords name objects that may map each part's name to its phase.
	tallyWords = words.SetOf("components health phases state states status statuses")
	// alarms are never the value of a setting, as Fail or error may be, so they count in any field but notStates.
	alarms    = words.SetOf("crashed degraded errored failed faulted unhealthy unreachable")
	notStates = words.SetOf("id key kind message name namespace reason type")

	// runKinds end the names of kinds that run to an end, unless standingKinds has another of their words.
	runKinds      = words.SetOf("action backup build experiment job maintenance migration restore run scan snapshot task test upgrade workflow")
	standingKinds = words.SetOf("cron scaled scheduled")

	finishedPhases = words.SetOf("complete completed done finished succeeded success successful")
	// deliberate pauses, unlike Stopped, cannot be an accident.
	deliberate = words.SetOf("cordoned hibernated paused suspended")
)

// readPhase reads a field such as phase, state, health or jobManagerStatus.
func (e *evidence) readPhase(s scope, k key) {
	switch word := s.fields.String(k.name); {
	case phaseWords[k.last()] && s.depth == 0 && len(e.withoutSubject(k.words)) == 1,
		k.name == "stage" && s.depth == 0 && words.ToneOf(word) != words.Neutral:
		e.readOwnPhase(s, k.name)
	case word == "":
	case phaseWords[k.last()], s.depth == 0 && (k.name == "step" || k.name == "lifecycle") && words.ToneOf(word) != words.Neutral:
		e.readPhaseOfPart(s, k.name, word)
	case s.depth > 0, notStates[k.last()], k.first() == "last":
	case alarms[strings.ToLower(word)]:
		e.object(s, bySummary, finding.Failed(explainPhase(s, k.name, word)))
	case words.IsWork(strings.ToLower(word)):
		e.object(s, byPart, finding.InProgress(explainPhase(s, k.name, word)))
	}
}

func (e *evidence) readOwnPhase(s scope, name string) {
	value := s.fields[name]
	flag, isFlag := s.fields.Bool(name)
	word, _ := value.(string)
	switch tone := e.toneOfPhase(words.Split(word)); {
	case value == nil, holdsPhases(s, name):
	case isFlag && !flag:
		e.object(s, nothing, isFalse(s, name))
	case value == "":
		e.object(s, byPart, finding.NoStatus())
	case !flag && (tone == words.Neutral || tone == words.Good && !words.IsPlain(word)):
		e.object(s, bySummary, unrecognizedPhase(s, name, fmt.Sprint(value)))
	case (flag || tone == words.Good) && s.old:
		e.object(s, bySummary, finding.Stale())
	case flag, tone == words.Good:
		e.prove(s, byPhase)
	case tone == words.Bad:
		e.object(s, nothing, finding.Failed(explainPhase(s, name, word)))
	case tone == words.Paused && (e.Pause.Reason != "" || deliberate[strings.Join(e.withoutSubject(words.Split(word)), "")]):
		e.prove(s, byPart)
		e.notePause(explainPhase(s, name, word))
	default:
		e.object(s, nothing, finding.InProgress(explainPhase(s, name, word)))
	}
}

// holdsPhases reports whether a field that is named like a phase is a place for others, as in health.status.
func holdsPhases(s scope, name string) bool {
	nested := s.fields.Map(name)
	if name != "phase" && name != "state" {
		return nested != nil || len(s.fields.Maps(name)) > 0
	}
	return slices.ContainsFunc(keysOf(nested), func(k key) bool { return phaseWords[k.last()] })
}

// readPhaseOfPart reads a phase that may only object.
func (e *evidence) readPhaseOfPart(s scope, name, word string) {
	switch tone := e.toneOfPhase(words.Split(word)); {
	case tone == words.Good, tone == words.Paused && e.Pause.Reason != "":
	case tone == words.Bad:
		e.object(s, bySummary, finding.Failed(explainPhase(s, name, word)))
	case tone == words.Busy:
		e.object(s, bySummary, finding.InProgress(explainPhase(s, name, word)))
	case tone == words.Paused, strings.EqualFold(word, "unknown"):
		e.object(s, byPart, finding.InProgress(explainPhase(s, name, word)))
	case tone == words.Lacking:
		e.object(s, byPhase, finding.InProgress(explainPhase(s, name, word)))
	default:
		e.object(s, byPart, unrecognizedPhase(s, name, word))
	}
}

// readTally reads an object such as {api: Ready, db: Failed}, which shows by all its values being phases.
func (e *evidence) readTally(s scope, k key) {
	if !tallyWords[k.last()] || slices.ContainsFunc(s.fields.Keys(), func(name string) bool {
		word := s.fields.String(name)
		return notStates[name] || strings.ContainsAny(word, " ./:") || words.ToneOf(word) == words.Neutral
	}) {
		return
	}
	for _, k := range keysOf(s.fields) {
		e.readPhaseOfPart(s, k.name, s.fields.String(k.name))
	}
}

// toneOfPhase is Good only for a goal and no more, as Ready and ClusterReady are, and
// ReadyToDelete is not. Running is the goal of a server, but not of a job.
func (e *evidence) toneOfPhase(parts []string) words.Tone {
	switch tone := words.ToneOfWords(parts); {
	case tone != words.Good:
		return tone
	case e.runsToEnd() && (parts[len(parts)-1] == "running" || parts[len(parts)-1] == "active" || firstSteps[parts[len(parts)-1]]):
		return words.Busy
	case words.IsGoal(e.withoutSubject(parts)):
		return words.Good
	}
	return words.Neutral
}

// withoutSubject drops the first words of a phrase while they name the whole object.
func (e *evidence) withoutSubject(phrase []string) []string {
	for len(phrase) > 1 && (wholeWords[phrase[0]] || slices.Contains(e.kind, phrase[0])) {
		phrase = phrase[1:]
	}
	return phrase
}

// runsToEnd guesses from the name of the kind, or from a spec like a Job's.
func (e *evidence) runsToEnd() bool {
	kind := e.kind
	if n := len(kind); n > 1 && (kind[n-1] == "set" || kind[n-1] == "session") {
		kind = kind[:n-1]
	}
	likeJob := e.obj.Spec["schedule"] == nil && (e.obj.Spec["ttlSecondsAfterFinished"] != nil || e.obj.Spec["completions"] != nil)
	return (likeJob || len(kind) > 0 && runKinds[kind[len(kind)-1]]) && !standingKinds.HasAny(kind)
}

// hasFinished reports whether the phase says that the work has come to a good end.
func hasFinished(s scope) bool {
	return finishedPhases[strings.ToLower(s.fields.String("phase", "state", "stage"))]
}

func unrecognizedPhase(s scope, name, value string) finding.Finding {
	return finding.Unknown(reasons.UnrecognizedPhase, s.name(name)+" is "+value+"; a HealthRule can say what that means")
}

// maxReasonWords tells a phase that serves as a reason from a sentence.
const maxReasonWords = 5

func explainPhase(s scope, name, word string) (reason, message string) {
	if strings.Count(word, " ") >= maxReasonWords {
		return reasons.NotReady, s.explain(name, word)
	}
	return word, s.explain(name, word)
}
