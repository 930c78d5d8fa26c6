package replay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/flux"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func (c change) fields() field.Object { return field.ObjectOf(c.Object.Object) }

func (c change) isConsumer() bool { return flux.IsConsumer(c.Object.GroupVersionKind().GroupKind()) }

var fluxStep = regexp.MustCompile(`^(Fetching|Detecting) \w+ for revision (\S+)`)

// fluxStepOf returns the step of a Kustomization's pass, and its revision.
func fluxStepOf(c change) (name, revision string) {
	if match := fluxStep.FindStringSubmatch(c.fields().Condition("Reconciling").Message); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// withFluxValues gives the ConfigMap of hr-values-from the values that its releases were made with.
func withFluxValues(t *testing.T, recorded trace) (whole trace) {
	if recorded[0].Object.GetNamespace() != "hr-values-from" {
		return recorded
	}
	images := []string{"v1", "never", "v3"}
	for _, c := range recorded {
		if c.Object.GetKind() != "ConfigMap" {
			whole = append(whole, c)
		}
		if name, _ := fluxStepOf(c); name == "Detecting" {
			c.Object = parse(t, `apiVersion: v1, kind: ConfigMap, metadata: {namespace: hr-values-from, name: values}, data: {values.yaml: "image: `+images[0]+`"}`)
			whole, images = append(whole, c), images[1:]
		}
	}
	return whole
}

// withLastPodReady completes artifact-lost, whose recording ends before its pod is ready.
func withLastPodReady(t *testing.T, recorded trace) trace {
	last := recorded[len(recorded)-1]
	if last.Object.GetNamespace() != "artifact-lost" {
		return recorded
	}
	web := kpt.ObjectRef{Group: "apps", Kind: "Deployment", Namespace: "artifact-lost", Name: "web"}
	return append(recorded, memberChanges(t, web, memberState{}, memberState{status: kpt.Current}, change{At: last.At + time.Second}, time.Time{})...)
}

// withFluxRepository adds the source "repo", which few recordings have. It gets a revision just before Flux first names it.
func withFluxRepository(t *testing.T, recorded trace) (whole trace) {
	if slices.ContainsFunc(recorded, func(c change) bool { return c.Object.GetName() == "repo" && c.Object.GetResourceVersion() != "" }) {
		return recorded
	}
	var held []string
	for _, c := range recorded {
		ref := c.fields().Spec.Map("sourceRef")
		if name, revision := fluxStepOf(c); name == "Fetching" && ref.String("name") == "repo" && !slices.Contains(held, revision) {
			held = append(held, revision)
			origin := fmt.Sprintf("main@sha1:%x%s", 'A'+len(held)-1, strings.Repeat("0", 38))
			if ref.String("kind") == "GitRepository" {
				origin = ""
			}
			whole = append(whole, change{At: c.At, Object: parse(t, fmt.Sprintf(
				`apiVersion: source.toolkit.fluxcd.io/v1, kind: %s, metadata: {namespace: %s, name: repo}, spec: {url: "https://example.com/r"},
				status: {conditions: [{type: Ready, status: "True"}], artifact: {revision: %q, metadata: {org.opencontainers.image.revision: %q}}}`, ref.String("kind"), c.Object.GetNamespace(), revision, origin))})
		}
		if c.Object.GetName() != "repo" {
			whole = append(whole, c)
		}
	}
	return whole
}

// withSlowConsumers lets the top Kustomization finish each pass, and then holds for
// 30 s what the consumers below it write. Their sources and specs change on time.
func withSlowConsumers(_ *testing.T, recorded trace) (slowed trace) {
	top := recorded[slices.IndexFunc(recorded, change.isConsumer)].Object.GetName()
	var delay time.Duration
	var held trace
	holding, generations := false, map[kpt.ObjectRef]int64{}
	for _, c := range recorded {
		id, isTop := idOf(c.Object), c.Object.GetKind() == "Kustomization" && c.Object.GetName() == top
		isEdit := generations[id] != c.Object.GetGeneration()
		generations[id] = c.Object.GetGeneration()
		if name, _ := fluxStepOf(c); isTop && name == "Fetching" {
			holding = true
		}
		switch isInput := strings.HasSuffix(id.Kind, "Repository") || id.Kind == "ConfigMap"; {
		case holding && !isTop && !isInput && (!isEdit || !c.isConsumer()):
			held = append(held, c)
			continue
		case len(held) > 0 && isEdit && c.isConsumer():
			held = slices.DeleteFunc(held, func(earlier change) bool { return idOf(earlier.Object) == id })
		}
		c.At += delay
		slowed = append(slowed, c)
		if status := c.fields().Status; holding && isTop && !c.fields().Stale() && status.String("lastAppliedRevision") == status.String("lastAttemptedRevision") &&
			c.fields().Condition("Ready").Truth == field.True {
			const pause = 30 * time.Second
			for _, late := range held {
				late.At += delay + pause
				slowed = append(slowed, late)
			}
			delay, held, holding = delay+pause, nil, false
		}
	}
	return slowed
}

// withoutTeardown ends a recording at its second spec or commit.
func withoutTeardown(_ *testing.T, recorded trace) trace {
	if end := slices.IndexFunc(recorded, func(c change) bool {
		_, revision := fluxStepOf(c)
		return c.isConsumer() && c.Object.GetGeneration() > 1 || revision != "" && !strings.Contains(revision, ":41")
	}); end >= 0 {
		return recorded[:end]
	}
	return recorded
}

// withPlainGroup adds the group "plain", which no mirror keeps, of a recording's consumers.
func withPlainGroup(t *testing.T, name string) func(*enginetest.Harness) {
	recorded, _ := read(t, "flux/"+name)
	var members []kpt.ObjectRef
	for _, c := range recorded {
		if id := idOf(c.Object); c.isConsumer() && !slices.Contains(members, id) {
			members = append(members, id)
		}
	}
	return func(h *enginetest.Harness) {
		h.Edit(types.NamespacedName{Namespace: members[0].Namespace, Name: "plain"}, func(group *kpt.ResourceGroup) { group.Spec.Resources = members })
	}
}

func (h *history) timeOfGeneration(generation int64) time.Duration {
	return h.trace[slices.IndexFunc(h.trace, func(c change) bool { return c.isConsumer() && c.Object.GetGeneration() == generation })].At
}

func (h *history) view(w wait, m moment) query.View {
	return query.View{Roots: []kpt.GroupRef{h.ref(w.groups[0])}, Index: m.index}
}
