package podstate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
)

type container struct {
	spec, status field.Map
	init         bool
	// runsToEnd is true if exit code 0 means done, and not another restart.
	runsToEnd bool
}

func restartsAlways(pod field.Object) bool {
	return cmp.Or(pod.Spec.String("restartPolicy"), "Always") == "Always"
}

func containersOf(pod field.Object) []container {
	var containers []container
	for _, status := range pod.Status.Maps("initContainerStatuses") {
		spec := named(pod.Spec.Maps("initContainers"), status)
		containers = append(containers, container{spec, status, true, spec.String("restartPolicy") != "Always"})
	}
	for _, status := range pod.Status.Maps("containerStatuses") {
		containers = append(containers, container{named(pod.Spec.Maps("containers"), status), status, false, !restartsAlways(pod)})
	}
	return containers
}

func named(specs []field.Map, status field.Map) field.Map {
	for _, spec := range specs {
		if spec.String("name") == status.String("name") {
			return spec
		}
	}
	return nil
}

func (c container) name() string    { return c.status.String("name") }
func (c container) isSidecar() bool { return c.init && !c.runsToEnd }
func (c container) running() bool   { return c.status.Map("state", "running") != nil }

func (c container) title() string {
	if c.init {
		return "init container " + c.name()
	}
	return "container " + c.name()
}

// runningSince is zero unless the container runs.
func (c container) runningSince() time.Time {
	return c.status.Map("state", "running").Time("startedAt")
}

func (c container) succeeded() bool {
	ended := c.status.Map("state", "terminated")
	return c.runsToEnd && ended != nil && ended.IntOr("exitCode", 0) == 0
}

// lastRun is the latest run that has ended, or nil.
func (c container) lastRun() field.Map {
	if ended := c.status.Map("state", "terminated"); ended != nil {
		return ended
	}
	return c.status.Map("lastState", "terminated")
}

// wasKilled knows the exit codes of SIGKILL and SIGTERM.
func (c container) wasKilled() bool {
	code := c.lastRun().IntOr("exitCode", 0)
	return (code == 137 || code == 143) && c.lastRun().String("reason") != "OOMKilled"
}

// lastExit says how the container last ended, as the end of a sentence.
func (c container) lastExit() string {
	code, ok := c.lastRun().Int("exitCode")
	switch {
	case c.lastRun().String("reason") == "OOMKilled":
		return ": OOMKilled"
	case ok:
		return ": exit code " + strconv.FormatInt(code, 10)
	}
	return ""
}

// lastWords is a failed hook, the runtime's start error or the container's termination message.
func (c container) lastWords() string {
	if waiting := c.status.Map("state", "waiting"); waiting.String("reason") == reasons.PostStartHookError {
		// It starts as the Event does, which is all there is during the back-off.
		return Quote("PostStartHook failed: " + waiting.String("message"))
	}
	return Quote(c.lastRun().String("message"))
}

func (c container) cannotStart() (Trouble, bool) {
	waiting := c.status.Map("state", "waiting")
	image := cmp.Or(c.spec.String("image"), c.status.String("image"))
	t := Trouble{Severity: Blocked, Reason: waiting.String("reason"), Container: c.name(), Detail: Quote(waiting.String("message"))}
	switch t.Reason {
	case "ErrImagePull", reasons.ImagePullBackOff, "RegistryUnavailable", "SignatureValidationFailed":
		t.Reason, t.Summary, t.Detail = reasons.ImagePullBackOff, c.title()+" cannot pull image "+image, PullError(waiting.String("message"))
	case reasons.InvalidImageName, reasons.ErrImageNeverPull, reasons.ImageInspectError:
		t.Summary = c.title() + " cannot use image " + image
	case reasons.CreateContainerConfigError, reasons.CreateContainerError, reasons.RunContainerError:
		t.Summary, t.Detail = c.title(), cmp.Or(t.Detail, "it cannot be created")
	case reasons.PostStartHookError:
		t.Summary, t.Detail = c.title(), c.lastWords()
	default:
		return Trouble{}, false
	}
	return t, true
}

// pullWrappers is what the kubelet and the runtime put before a pull's error.
// It differs between a pull, its back-off and its Event.
var pullWrappers = regexp.MustCompile(`(?i)^((back-off pulling image|failed to (pull( and unpack)? image|resolve reference)) "[^"]*"(: |$)|` +
	`(ErrImagePull|ImagePullBackOff)(: |$)|rpc error: code = \w+ desc = )+`)

// PullError returns why a pull failed, in the same words wherever it is reported, or "" if the message does not say.
func PullError(message string) string { return Quote(pullWrappers.ReplaceAllString(message, "")) }

// maxQuote leaves room in a verdict's message for what comes before the quote.
const maxQuote = 380

// Quote makes another program's words one bounded line. It cuts the middle,
// since an error's cause comes last.
func Quote(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxQuote {
		const gap = " ... "
		text = text[:maxQuote/3] + gap + text[len(text)-(maxQuote-maxQuote/3-len(gap)):]
	}
	return strings.Clone(strings.ToValidUTF8(text, ""))
}
