package native

import (
	"cmp"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// attachment counts from its creation, since each attempt renews the error's time.
func attachment(obj field.Object) finding.Finding {
	switch failure := obj.Status.Map("attachError"); {
	case obj.Status.True("attached"):
		return finding.Current()
	case failure != nil:
		return finding.InProgress(reasons.FailedAttachVolume, failure.String("message")).FailedOnceStuck(obj.Created())
	}
	return finding.InProgress(reasons.Pending, "the volume is not attached yet")
}

func deviceClaim(obj field.Object) finding.Finding {
	if obj.Status.Map("allocation") == nil {
		return finding.Note(reasons.WaitForFirstConsumer, "its devices are allocated once a pod that uses it is scheduled")
	}
	for _, device := range obj.Status.Maps("devices") {
		if state := (field.Object{Status: device}); state.Condition("Ready").Truth == field.False {
			return trueBeforeStuck(state, "Ready")
		}
	}
	return finding.Current()
}

// deviceTaint leaves out the condition's message, which counts pods.
func deviceTaint(obj field.Object) finding.Finding {
	if c := obj.Condition("EvictionInProgress"); c.Truth == field.True {
		return finding.InProgress(c.Type, "pods that use the tainted devices are being evicted")
	}
	return finding.Current()
}

// podGroup gets no condition until it has pods.
func podGroup(obj field.Object) finding.Finding {
	kind := obj.Root.String("kind")
	if name := cmp.Or(obj.Condition(kind+"InitiallyScheduled").Type, obj.Condition(kind+"Scheduled").Type); name != "" {
		return trueBeforeStuck(obj, name)
	}
	return finding.Note(reasons.WaitForFirstConsumer, "it is scheduled once it has pods")
}
