package framework

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// GroupVersions holds every version of one group, to show that something never happened.
type GroupVersions struct {
	f    *Fixture
	name string

	mu     sync.Mutex
	seen   []*v1alpha1.ResourceGroup
	broken bool
}

// Record keeps the present version of a group, if it exists, and every later
// one. It does not outlast a restart of the API server.
func (f *Fixture) Record(name string) *GroupVersions {
	f.T.Helper()
	key := f.GroupKey(name)
	only := []client.ListOption{client.InNamespace(key.Namespace), client.MatchingFields{"metadata.name": key.Name}}
	present := &v1alpha1.ResourceGroupList{}
	f.Must(f.Client.List(f.Ctx, present, only...))
	h := &GroupVersions{f: f, name: name}
	for i := range present.Items {
		h.seen = append(h.seen, &present.Items[i])
	}
	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: present.ResourceVersion}}
	changes, err := f.Client.Watch(f.Ctx, &v1alpha1.ResourceGroupList{}, append(only, from)...)
	f.Must(err)
	f.T.Cleanup(changes.Stop)
	go h.follow(changes)
	return h
}

func (h *GroupVersions) follow(changes watch.Interface) {
	for event := range changes.ResultChan() {
		if group, ok := event.Object.(*v1alpha1.ResourceGroup); ok {
			h.mu.Lock()
			h.seen = append(h.seen, group)
			h.mu.Unlock()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.broken = true
}

// Versions returns all versions up to the present one at least, oldest first.
// The group must exist.
func (h *GroupVersions) Versions() []*v1alpha1.ResourceGroup {
	h.f.T.Helper()
	latest := h.f.GetGroup(h.name).ResourceVersion
	var seen []*v1alpha1.ResourceGroup
	h.f.Eventually("the history of "+h.name, func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.broken {
			h.f.Must(errors.New("the watch that recorded the history ended"))
		}
		seen = slices.Clone(h.seen)
		if !slices.ContainsFunc(seen, func(group *v1alpha1.ResourceGroup) bool { return group.ResourceVersion == latest }) {
			return fmt.Errorf("version %s has not arrived", latest)
		}
		return nil
	})
	return seen
}

// Never fails the test if some version so far passes all the checks. Add
// IsObserved to leave out versions whose status is about an older spec.
func (h *GroupVersions) Never(what string, checks ...GroupCheck) {
	h.f.T.Helper()
	for _, group := range h.Versions() {
		if AllOf(checks...)(group) == nil {
			h.f.T.Errorf("want never %s, but %s", what, DescribeGroup(group))
			return
		}
	}
}

// Always fails the test unless every version so far passes all the checks.
func (h *GroupVersions) Always(checks ...GroupCheck) {
	h.f.T.Helper()
	for _, group := range h.Versions() {
		if err := AllOf(checks...)(group); err != nil {
			h.f.T.Errorf("%v at all times, but %s", err, DescribeGroup(group))
			return
		}
	}
}
