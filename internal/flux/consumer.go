// Package flux reads what Flux's controllers write. It is pure, and is shared by
// pkg/health, the refinements and the mirror, so that the three agree.
package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
)

// The kinds that apply what a source holds.
var (
	Kustomization = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
)

// IsConsumer reports whether ReadConsumer knows a kind.
func IsConsumer(kind schema.GroupKind) bool { return kind == Kustomization || kind == HelmRelease }

// Consumer is a Kustomization or a HelmRelease.
type Consumer struct {
	Use
	Attempt Attempt
	Spec    Spec
	// Applied is true if the attempt has succeeded before, so a pass over it is routine.
	Applied bool
	// Stalled is true if Flux has given up, and makes no pass until something changes.
	Stalled bool
	// Passing is true during a pass or between retries, and Acting once Helm runs in it.
	Passing, Acting bool

	helm  bool
	ready condition
}

// Attempt tells apart what Flux has set out to apply. A retry is the same attempt.
type Attempt struct {
	// Generation is the one that the status is about, or 0 if there is none.
	Generation int64
	// Revision is the source's revision, or a chart's version.
	Revision string
	// Digest is that of a chart from an OCI artifact, and Values that of a release's values.
	Digest, Values string
}

type condition struct {
	truth           field.Truth
	reason, message string
	since           time.Time
}

func conditionOf(c field.Condition) condition {
	return condition{truth: c.Truth, reason: c.Reason, message: c.Message, since: c.Since()}
}

// namedRevision finds the revision of a pass. No field has it until the path has been found.
var namedRevision = regexp.MustCompile(`^[A-Z][a-z ]+ for revision (\S+) with a timeout`)

// ReadConsumer reads an object of a kind for which IsConsumer holds.
func ReadConsumer(kind schema.GroupKind, obj field.Object) Consumer {
	ready, reconciling := obj.Condition("Ready"), obj.Condition("Reconciling")
	observed := obj.Status.IntOr("observedGeneration", obj.Generation)
	c := Consumer{helm: kind == HelmRelease, Spec: specOf(obj), Passing: reconciling.Truth == field.True, ready: conditionOf(ready)}
	// status.observedGeneration stays behind on any error that is retried, and moves on while suspended.
	c.Attempt = Attempt{
		Generation: max(0, cmp.Or(ready.Generation(), observed)), Revision: obj.Status.String("lastAttemptedRevision", "lastAppliedRevision"),
		Digest: obj.Status.String("lastAttemptedRevisionDigest"), Values: obj.Status.String("lastAttemptedConfigDigest"),
	}
	// A release that has used up its retries gets a new Stalled for a new spec, but no new Ready.
	if stalled := obj.Condition("Stalled"); stalled.Truth == field.True && !stalled.Behind(c.Attempt.Generation) {
		c.Stalled, c.Attempt.Generation = true, max(c.Attempt.Generation, stalled.Generation())
		if ready.Truth != field.False {
			c.ready, c.ready.truth = conditionOf(stalled), field.False
		}
	}
	if c.helm {
		c.readRelease(obj, reconciling)
	} else {
		if named := namedRevision.FindStringSubmatch(reconciling.Message); named != nil && c.Passing {
			c.Attempt.Revision = named[1]
		}
		c.Applied = c.Attempt.Revision != "" && c.Attempt.Revision == obj.Status.String("lastAppliedRevision")
	}
	c.Applied = c.Applied && observed >= c.Attempt.Generation
	c.Use = c.useOf(obj)
	return c
}

func (c *Consumer) readRelease(obj field.Object, reconciling field.Condition) {
	released := obj.Condition("Released")
	c.Acting = c.Passing && strings.HasPrefix(reconciling.Message, "Running") && !strings.Contains(reconciling.Message, "drift")
	c.Applied = released.Truth == field.True && !c.Acting
	// Ready speaks of the remedy, and Released of what needed one.
	if c.ready.truth == field.False && strings.HasSuffix(c.ready.reason, "Succeeded") && released.Truth == field.False {
		c.ready.message = released.Message + "; " + c.ready.message
	}
}

// Spec identifies a spec, whether or not it is suspended.
type Spec struct {
	Generation int64
	Suspended  bool
	digest     [sha256.Size]byte
}

func specOf(obj field.Object) Spec {
	rest := maps.Clone(obj.Spec)
	delete(rest, "suspend")
	encoded, _ := json.Marshal(rest) //nolint:errchkjson // It was decoded from JSON.
	return Spec{Generation: obj.Generation, Suspended: obj.Spec.True("suspend"), digest: sha256.Sum256(encoded)}
}

// AppliedSpec returns the spec that the status is about, given the last answer.
// It is zero if that spec was never seen.
func (c Consumer) AppliedSpec(last Spec) Spec {
	switch c.Attempt.Generation {
	case c.Spec.Generation:
		return c.Spec
	case last.Generation:
		return last
	default:
		return Spec{}
	}
}

// AsBeforeSuspension returns a suspended Flux object at the generation that its
// conditions are about: suspending raised it, and no condition is renewed.
func AsBeforeSuspension(kind schema.GroupKind, obj field.Object) field.Object {
	if !strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io") || !obj.Spec.True("suspend") {
		return obj
	}
	before := obj.Generation - 1
	if before < 1 || obj.Condition("Ready").Generation() != before {
		return obj
	}
	root, metadata, status := maps.Clone(obj.Root), maps.Clone(obj.Metadata), maps.Clone(obj.Status)
	metadata["generation"], status["observedGeneration"] = before, before
	root["metadata"], root["status"] = map[string]any(metadata), map[string]any(status)
	return field.ObjectOf(root)
}
