package native

import (
	"cmp"
	"encoding/json"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

func claim(obj field.Object) finding.Finding {
	switch obj.Status.String("phase") {
	case "Bound":
		return finding.Current()
	case "Lost":
		return finding.Failed(reasons.ClaimLost, "its volume no longer exists")
	}
	return finding.InProgress(reasons.NotBound, "no volume is bound to it")
}

func volume(obj field.Object) finding.Finding {
	switch obj.Status.String("phase") {
	case "Available", "Bound":
		return finding.Current()
	case "Released":
		return finding.Note(reasons.Released, "its claim was deleted")
	case "Failed":
		return finding.Failed(reasons.VolumeFailed, cmp.Or(obj.Status.String("message"), "it could not be reclaimed"))
	}
	return finding.InProgress(reasons.Pending, "the volume is not available yet")
}

func node(obj field.Object) finding.Finding { return trueBeforeStuck(obj, "Ready") }

func apiService(obj field.Object) finding.Finding { return trueBeforeStuck(obj, "Available") }

func trueBeforeStuck(obj field.Object, conditionType string) finding.Finding {
	c := obj.Condition(conditionType)
	switch {
	case c.Type == "":
		return finding.NoStatus()
	case c.Truth == field.True:
		return finding.Current()
	}
	return finding.InProgress(cmp.Or(c.Reason, "Not"+c.Type), c.Message).FailedOnceStuck(c.Since())
}

func definition(obj field.Object) finding.Finding {
	names, established := obj.Condition("NamesAccepted"), obj.Condition("Established")
	switch schema := obj.Condition("NonStructuralSchema"); {
	case names.Truth == field.False:
		return finding.Failed(cmp.Or(names.Reason, reasons.NamesNotAccepted), names.Message)
	case established.Truth == field.False && established.Reason != "Installing":
		return finding.Failed(cmp.Or(established.Reason, reasons.NotEstablished), established.Message)
	case established.Truth != field.True:
		return finding.InProgress(reasons.Installing, "the kind is not served yet")
	case schema.Truth == field.True:
		return finding.Note(schema.Type, schema.Message)
	}
	return finding.Current()
}

// disruptionBudget accepts a budget that allows no disruption, but not one that cannot be computed.
func disruptionBudget(obj field.Object) finding.Finding {
	for _, m := range obj.Status.Maps("conditions") {
		if c := field.ConditionOf(m); c.Truth == field.False && c.Reason == "SyncFailed" {
			// That is so for a moment whenever pods outlive their ReplicaSet.
			return finding.Failed(c.Reason, c.Message).FailedOnceLasting(c.Since())
		}
	}
	return finding.Current()
}

func autoscaler(obj field.Object) finding.Finding {
	if obj.Status["conditions"] == nil {
		obj.Status = conditionsOfV1Autoscaler(obj)
	}
	able, active := obj.Condition("AbleToScale"), obj.Condition("ScalingActive")
	switch {
	case able.Truth == field.False && !strings.HasPrefix(able.Reason, "Backoff"):
		return finding.InProgress(cmp.Or(able.Reason, reasons.UnableToScale), able.Message).FailedOnceStuck(able.Since())
	case active.Truth != field.False:
		return finding.Current()
	case active.Reason == "ScalingDisabled":
		return finding.Note(active.Reason, active.Message)
	}
	// New pods have no metrics for a while, so every rollout passes through here.
	return finding.Note(cmp.Or(active.Reason, reasons.ScalingInactive), active.Message).FailedOnceStuck(cmp.Or(active.Since(), obj.Created()))
}

// conditionsOfV1Autoscaler reads the annotation in which autoscaling/v1 carries the conditions.
func conditionsOfV1Autoscaler(obj field.Object) field.Map {
	var conditions []any
	text := obj.Metadata.Map("annotations").String("autoscaling.alpha.kubernetes.io/conditions")
	if json.Unmarshal([]byte(text), &conditions) != nil {
		return nil
	}
	return field.Map{"conditions": conditions}
}
