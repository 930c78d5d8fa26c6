// Package podtemplate reduces pod templates to digests, so that a group can tell
// that a workload no longer runs its revision. It is pure.
//
// Digests are stored in groups, so what goes into one must never change.
package podtemplate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Annotation is set on a group by kubectl rollcall create --revision. It holds a Declaration.
const Annotation = "rollcall.dev/pod-templates"

// Digest is the zero value for an object without a pod template.
type Digest struct {
	// Whole covers the template but for its annotations, which a restart changes.
	Whole string
	// Declared covers the workload's name and those fields that the API server
	// stores as a manifest gives them.
	Declared string
	// Images is no digest, and goes into none.
	Images Images
}

// DigestOf gives none for a Job, whose template cannot be replaced.
func DigestOf(obj field.Object) Digest {
	kind, template := obj.Root.String("kind"), obj.Spec.Map("template")
	if kind == "CronJob" {
		template = obj.Spec.Map("jobTemplate", "spec", "template")
	}
	spec := template.Map("spec")
	if kind == "Job" || spec["containers"] == nil {
		return Digest{}
	}
	labels := template.Map("metadata", "labels")
	declared := []string{kind, obj.Metadata.String("name")}
	for _, key := range labels.Keys() {
		declared = append(declared, key, labels.String(key))
	}
	containers := slices.Concat(spec.Maps("initContainers"), spec.Maps("containers"))
	for _, container := range containers {
		declared = append(declared, container.String("name"), container.String("image"))
		declared = append(declared, slices.Concat(container.Strings("command"), container.Strings("args"))...)
		for _, variable := range container.Maps("env") {
			declared = append(declared, variable.String("name"), variable.String("value"))
		}
	}
	return Digest{Whole: digest([]field.Map{labels, spec}), Declared: digest(declared), Images: imagesOf(containers)}
}

func digest[T any](value T) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // What was decoded encodes.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:6])
}

// Declaration is what a revision's manifests say about their pod templates.
type Declaration struct {
	// ID changes with any of the templates. It is empty if there is no declaration.
	ID string
	// declared holds each workload's Digest.Declared, sorted.
	declared []string
}

// Declare returns the value for Annotation, or "" if none of the digests is of a template.
func Declare(digests []Digest) string {
	var whole, declared []string
	for _, d := range digests {
		if d != (Digest{}) {
			whole, declared = append(whole, d.Declared+d.Whole), append(declared, d.Declared)
		}
	}
	if len(whole) == 0 {
		return ""
	}
	slices.Sort(whole)
	slices.Sort(declared)
	return digest(whole) + " " + strings.Join(declared, " ")
}

// DeclarationOf returns none for a group without a revision.
func DeclarationOf(group *kpt.ResourceGroup) Declaration {
	words := strings.Fields(group.Annotations[Annotation])
	if len(words) == 0 || group.Spec.Descriptor == nil || group.Spec.Descriptor.Revision == "" {
		return Declaration{}
	}
	slices.Sort(words[1:])
	// The annotation is anyone's text, and the ID goes into a status.
	return Declaration{ID: digest(words[0]), declared: words[1:]}
}

// Has reports whether a template is one of those in the manifests, as far as Digest.Declared shows.
func (d Declaration) Has(template Digest) bool {
	_, found := slices.BinarySearch(d.declared, template.Declared)
	return found
}
