// Package finding holds the answer of one step of judging, before its text is
// bounded and it is signed with the step's name.
package finding

import (
	"time"

	"rollcall.dev/rollcall/internal/reasons"
	kptv1alpha1 "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Finding is a status with its explanation.
type Finding struct {
	Status          kptv1alpha1.Status
	Reason, Message string
	// Then, if set, takes over at the time Until.
	Then  *Finding
	Until time.Time
	// awaitsPatience is true while Until is only the start of a trouble: see WithPatience.
	awaitsPatience bool
}

// Current is the finding on an object that works, with nothing to add.
func Current() Finding { return Finding{Status: kptv1alpha1.Current} }

// Note is Current with something worth showing.
func Note(reason, message string) Finding {
	return Finding{Status: kptv1alpha1.Current, Reason: reason, Message: message}
}

// InProgress is the finding on an object that is on its way.
func InProgress(reason, message string) Finding {
	return Finding{Status: kptv1alpha1.InProgress, Reason: reason, Message: message}
}

// Failed is the finding on an object that needs a person.
func Failed(reason, message string) Finding {
	return Finding{Status: kptv1alpha1.Failed, Reason: reason, Message: message}
}

// Unknown is the finding on an object that cannot be judged.
func Unknown(reason, message string) Finding {
	return Finding{Status: kptv1alpha1.Unknown, Reason: reason, Message: message}
}

// Stale is the finding on a status that speaks of an older spec.
func Stale() Finding {
	return InProgress(reasons.LatestGenerationNotObserved, "the status is about an older spec")
}

// NoStatus is the finding on an object whose controller has yet to report.
func NoStatus() Finding {
	return InProgress(reasons.NoStatus, "no controller has reported on it yet")
}

// IsCurrent reports whether the status is Current, with a note or without.
func (f Finding) IsCurrent() bool { return f.Status == kptv1alpha1.Current }

// IsFailed reports whether the status is Failed.
func (f Finding) IsFailed() bool { return f.Status == kptv1alpha1.Failed }

// After makes next take over once wait has passed since start. Without a start
// there is nothing to count from, and f stands.
func (f Finding) After(start time.Time, wait time.Duration, next Finding) Finding {
	if !start.IsZero() {
		f.Until, f.Then = start.Add(wait), &next
	}
	return f
}

// FailedOnceStuck makes f turn Failed, in the same words, once it has lasted too
// long. WithPatience must follow, to say how long that is.
func (f Finding) FailedOnceStuck(since time.Time) Finding {
	f = f.After(since, 0, Failed(f.Reason, f.Message))
	f.awaitsPatience = f.Then != nil
	return f
}

// WithPatience completes each FailedOnceStuck in f, and adds a remark to its message.
func (f Finding) WithPatience(stuckAfter time.Duration, remark string) Finding {
	if f.Then == nil {
		return f
	}
	then := f.Then.WithPatience(stuckAfter, remark)
	if f.awaitsPatience {
		f.Until, f.awaitsPatience = f.Until.Add(stuckAfter), false
		f.Message, then.Message = f.Message+remark, then.Message+remark
	}
	f.Then = &then
	return f
}

// grace is how long a failure that was only inferred must last before it is believed.
const grace = time.Minute

// FailedOnceLasting is InProgress in f's words until a minute after since, and
// then Failed. Without a start there is nothing to count from, and it is Failed.
func (f Finding) FailedOnceLasting(since time.Time) Finding {
	failed := Failed(f.Reason, f.Message)
	if since.IsZero() {
		return failed
	}
	return InProgress(f.Reason, f.Message).After(since, grace, failed)
}
