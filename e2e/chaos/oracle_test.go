package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const customGroup = "chaos.example.com"

var (
	builtInKinds = []schema.GroupKind{{Kind: "ConfigMap"}, {Kind: "Secret"}, {Group: "apps", Kind: "Deployment"}}
	customKinds  = []schema.GroupKind{{Group: customGroup, Kind: "Gear"}, {Group: customGroup, Kind: "Lever"}, {Group: customGroup, Kind: "Spring"}}
	allKinds     = slices.Concat(builtInKinds, customKinds)
)

func plural(kind string) string { return strings.ToLower(kind) + "s" }

func refTo(kind schema.GroupKind, name string) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// truth is a fresh read of the cluster, made while nothing but statuses changes.
type truth struct {
	// served has the version of each kind that exists.
	served  map[string]string
	members map[v1alpha1.ObjectRef]v1alpha1.Status
	groups  map[string]*v1alpha1.ResourceGroup
	// revision is etcd's, and so orders the read among all writes.
	revision uint64
}

func (s *stage) readTruth() (now truth) {
	s.t.Helper()
	s.eventually("a read of the cluster", func() error {
		now = truth{served: map[string]string{}, members: map[v1alpha1.ObjectRef]v1alpha1.Status{}}
		return cmp.Or(s.readKinds(&now), s.readMembers(&now), s.readGroups(&now))
	})
	return now
}

func (s *stage) readKinds(into *truth) error {
	for _, kind := range builtInKinds {
		into.served[kind.Kind] = "v1"
	}
	crds := &apiextensionsv1.CustomResourceDefinitionList{}
	err := s.cluster.Client.List(s.ctx, crds)
	for _, crd := range crds.Items {
		for _, version := range crd.Spec.Versions {
			if version.Served && crd.Spec.Group == customGroup {
				into.served[crd.Spec.Names.Kind] = version.Name
			}
		}
	}
	return err
}

func (s *stage) readMembers(into *truth) error {
	for _, kind := range into.servedKinds() {
		list, err := s.dynamic.Resource(into.resource(refTo(kind, ""))).Namespace(namespace).List(s.ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for i := range list.Items {
			into.members[refTo(kind, list.Items[i].GetName())] = verdictOf(&list.Items[i])
		}
	}
	return nil
}

func (s *stage) readGroups(into *truth) error {
	list := &v1alpha1.ResourceGroupList{}
	if err := s.cluster.Client.List(s.ctx, list, client.InNamespace(namespace)); err != nil {
		return err
	}
	into.groups, into.revision = map[string]*v1alpha1.ResourceGroup{}, s.revisionOf(list.ResourceVersion)
	for i := range list.Items {
		into.groups[list.Items[i].Name] = &list.Items[i]
	}
	return nil
}

func (s *stage) revisionOf(resourceVersion string) uint64 {
	revision, err := strconv.ParseUint(resourceVersion, 10, 64)
	s.must(err)
	return revision
}

// verdictOf knows just the states into which this test puts objects.
func verdictOf(object *unstructured.Unstructured) v1alpha1.Status {
	observed, reported, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	isDeployment := object.GetKind() == "Deployment"
	switch {
	case object.GetDeletionTimestamp() != nil:
		return v1alpha1.Terminating
	case (reported || isDeployment) && observed != object.GetGeneration():
		return v1alpha1.InProgress
	case reported && !isDeployment:
		return v1alpha1.Status(conditions[0].(map[string]any)["reason"].(string))
	default:
		return v1alpha1.Current
	}
}

func (now truth) servedKinds() []schema.GroupKind {
	return slices.DeleteFunc(slices.Clone(allKinds), func(kind schema.GroupKind) bool { return now.served[kind.Kind] == "" })
}

func (now truth) resource(ref v1alpha1.ObjectRef) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: ref.Group, Version: now.served[ref.Kind], Resource: plural(ref.Kind)}
}

func (now truth) member(ref v1alpha1.ObjectRef) v1alpha1.Status {
	return cmp.Or(now.members[ref], v1alpha1.NotFound)
}

// subgroup rests on the members, and never on a status that the controller wrote.
func (now truth) subgroup(name string) v1alpha1.Status {
	if now.groups[name] == nil {
		return v1alpha1.NotFound
	}
	switch worst := worstOf(now.entries(now.groups[name])); worst {
	case v1alpha1.Current, v1alpha1.Failed:
		return worst
	default:
		return v1alpha1.InProgress
	}
}

type entry struct {
	kind, name string
	status     v1alpha1.Status
}

func (now truth) entries(group *v1alpha1.ResourceGroup) (entries []entry) {
	for _, ref := range group.Spec.Resources {
		entries = append(entries, entry{ref.Kind, ref.Name, now.member(ref)})
	}
	for _, ref := range group.Spec.Subgroups {
		entries = append(entries, entry{v1alpha1.Kind, ref.Name, now.subgroup(ref.Name)})
	}
	return entries
}

func count(entries []entry, status v1alpha1.Status) int {
	return len(slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.status != status }))
}

func worstOf(entries []entry) v1alpha1.Status {
	for _, status := range []v1alpha1.Status{v1alpha1.Failed, v1alpha1.NotFound, v1alpha1.Terminating, v1alpha1.InProgress} {
		if count(entries, status) > 0 {
			return status
		}
	}
	return v1alpha1.Current
}

const summaryFormat = "generation %d, Ready=%t (%s, %s), Stalled=%t, %v"

func (now truth) rightSummary(group *v1alpha1.ResourceGroup) string {
	entries := now.entries(group)
	worst := worstOf(entries)
	reason := string(worst)
	if worst == v1alpha1.Current {
		reason = v1alpha1.ReasonAllCurrent
	}
	counts := fmt.Sprintf("%d/%d current", count(entries, v1alpha1.Current), len(entries))
	return fmt.Sprintf(summaryFormat, group.Generation, worst == v1alpha1.Current, reason, counts, worst == v1alpha1.Failed, entries)
}

func storedSummary(status v1alpha1.ResourceGroupStatus) string {
	var entries []entry
	for _, member := range status.ResourceStatuses {
		entries = append(entries, entry{member.Kind, member.Name, member.Status})
	}
	for _, subgroup := range status.SubgroupStatuses {
		entries = append(entries, entry{v1alpha1.Kind, subgroup.Name, subgroup.Status})
	}
	ready := cmp.Or(v1alpha1.FindCondition(status.Conditions, v1alpha1.ConditionReady), &v1alpha1.Condition{})
	counts, _, _ := strings.Cut(ready.Message, ";")
	return fmt.Sprintf(summaryFormat, status.ObservedGeneration,
		holds(status, v1alpha1.ConditionReady), ready.Reason, counts, holds(status, v1alpha1.ConditionStalled), entries)
}

func holds(status v1alpha1.ResourceGroupStatus, conditionType string) bool {
	condition := v1alpha1.FindCondition(status.Conditions, conditionType)
	return condition != nil && condition.Status == v1alpha1.ConditionTrue
}

// wrongStatuses has an error for each group whose status is not the right one.
func (now truth) wrongStatuses() (wrong []error) {
	for _, name := range slices.Sorted(maps.Keys(now.groups)) {
		if got, want := storedSummary(now.groups[name].Status), now.rightSummary(now.groups[name]); got != want {
			wrong = append(wrong, fmt.Errorf("%s has %s\n\tand should have %s", name, got, want))
		}
	}
	return wrong
}

// awaitTruth waits until no status is wrong, and returns the last read either way.
func (s *stage) awaitTruth() truth {
	s.t.Helper()
	now := s.readTruth()
	_ = s.poll(func() error { return cmp.Or(s.readGroups(&now), errors.Join(now.wrongStatuses()...)) })
	return s.readTruth()
}
