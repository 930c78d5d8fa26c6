package flux

import (
	"cmp"
	"time"

	"rollcall.dev/rollcall/internal/field"
)

// MayReadValues reports whether a release's passes get as far as its values.
func (c Consumer) MayReadValues() bool {
	return !c.Spec.Suspended && (c.records || c.FailsOnValues())
}

// FailsOnValues reports whether a release's values could not be put together.
func (c Consumer) FailsOnValues() bool {
	return c.ready.truth == field.False && c.ready.reason == reasonValuesError
}

// SourceFailure returns the failure that a release has copied from its chart's source, or "".
func (c Consumer) SourceFailure() string {
	if c.blamesSource && !c.awaitsArtifact() {
		return c.ready.message
	}
	return ""
}

// EndedAt returns when the last pass ended, and whether it succeeded. The time is zero during a pass.
func (c Consumer) EndedAt() (at time.Time, succeeded bool) {
	if c.ready.truth != field.True && c.ready.truth != field.False {
		return time.Time{}, false
	}
	return c.ready.since, c.ready.truth == field.True
}

// IsPreparing reports whether a release's pass has begun, and has not yet found anything to do.
func (c Consumer) IsPreparing() bool { return c.Passing && !c.Acting && c.ready.truth != field.False }

// IsBusy reports whether Helm is running for a release.
func (c Consumer) IsBusy() bool { return c.Acting && c.ready.truth != field.False }

// AwaitsDependency reports whether the consumer waits for one in its dependsOn.
func (c Consumer) AwaitsDependency() bool {
	return c.ready.truth == field.False && c.ready.reason == reasonDependencyNotReady
}

// ReleaseOf names the Helm release that a HelmRelease has made in this cluster. The name is empty if there is none.
func ReleaseOf(obj field.Object) (namespace, name string) {
	history := obj.Status.Maps("history")
	if len(history) == 0 || obj.Spec["kubeConfig"] != nil {
		return "", ""
	}
	namespace = cmp.Or(obj.Status.String("storageNamespace"), obj.Spec.String("storageNamespace"), obj.Metadata.String("namespace"))
	return namespace, history[0].String("name")
}
