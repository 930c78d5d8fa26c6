package podstate

import (
	"cmp"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/field"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// DefaultStuckAfter is how long a trouble that may pass is given to pass.
const DefaultStuckAfter = 10 * time.Minute

// Patience is an object's own say in when its trouble is stuck.
type Patience struct {
	// Annotated is 0 without a valid annotation.
	Annotated time.Duration
	// Invalid is true if the annotation is no positive duration.
	Invalid bool
}

// PatienceOf reads the annotation rollcall.dev/stuck-after.
func PatienceOf(obj field.Object) Patience {
	text := strings.Join(strings.Fields(obj.Metadata.Map("annotations").String(rollcall.AnnotationStuckAfter)), "")
	if text == "" {
		return Patience{}
	}
	after, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || after <= 0 {
		return Patience{Invalid: true}
	}
	return Patience{Annotated: after}
}

// StuckAfter prefers the annotation to a setting, and that, unless it is 0, to the default.
func (p Patience) StuckAfter(setting time.Duration) time.Duration {
	return cmp.Or(p.Annotated, setting, DefaultStuckAfter)
}

// Complaint goes at the end of a message about a trouble that the annotation was meant for.
func (p Patience) Complaint() string {
	if !p.Invalid {
		return ""
	}
	return "; its annotation " + rollcall.AnnotationStuckAfter + " is ignored, as it is no duration such as 30m"
}
