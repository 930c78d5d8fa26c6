package simulated

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var (
	groupType     = metav1.TypeMeta{APIVersion: kpt.GroupVersion.String(), Kind: kpt.Kind}
	groupResource = kpt.GroupVersion.WithResource(kpt.Resource).GroupResource()
)

// group is one version of a group. It never changes.
type group struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta          `json:"metadata"`
	Spec     json.RawMessage            `json:"spec,omitempty"`
	Status   map[string]json.RawMessage `json:"status,omitempty"`
}

func (g *group) key() types.NamespacedName {
	return types.NamespacedName{Namespace: g.Metadata.Namespace, Name: g.Metadata.Name}
}

func (g *group) encoded() []byte {
	encoded, _ := json.Marshal(g) //nolint:errchkjson // Its raw parts have been checked.
	return encoded
}

// groups keeps every version, so that a watch can resume from any.
type groups struct {
	// keys are in the order of a list, and base is the version before the first group's.
	keys []types.NamespacedName
	base int

	mu       sync.Mutex
	versions []*group
	latest   map[types.NamespacedName]*group
	// changed is closed and replaced on each write.
	changed chan struct{}
}

func newGroups(seeded []*kpt.ResourceGroup, stamp metav1.ObjectMeta, base int) (*groups, error) {
	g := &groups{base: base, latest: map[types.NamespacedName]*group{}, changed: make(chan struct{})}
	for _, object := range seeded {
		spec, err := json.Marshal(object.Spec)
		if err != nil {
			return nil, err
		}
		first := &group{TypeMeta: groupType, Metadata: created(stamp, object.Namespace, object.Name, g.version()+1), Spec: spec}
		g.keys, g.versions, g.latest[first.key()] = append(g.keys, first.key()), append(g.versions, first), first
	}
	return g, nil
}

// version needs the lock.
func (g *groups) version() int { return g.base + len(g.versions) }

// get serves a watch, or the one group with which the controller tries its connection.
func (g *groups) get(w http.ResponseWriter, r *http.Request) error {
	if r.URL.RawQuery != "limit=1" {
		return g.watch(w, r)
	}
	all, version := g.list()
	answer(w, http.StatusOK, struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []*group        `json:"items"`
	}{metav1.ListMeta{ResourceVersion: strconv.Itoa(version), Continue: "more"}, all[:1]})
	return nil
}

func (g *groups) watch(w http.ResponseWriter, r *http.Request) error {
	events, err := openStream(w, r, runtime.ContentTypeJSON)
	if err != nil {
		return err
	}
	defer events.cancel()
	sent := events.from
	if sent == 0 {
		var all []*group
		all, sent = g.list()
		for _, one := range all {
			events.send(watch.Added, one.encoded())
		}
	}
	if events.marksEnd {
		events.send(watch.Bookmark, (&group{TypeMeta: groupType, Metadata: endOfList(sent)}).encoded())
	}
	for {
		news, changed := g.since(sent)
		for _, one := range news {
			events.send(watch.Modified, one.encoded())
		}
		sent += len(news)
		events.flush()
		select {
		case <-changed:
		case <-events.ctx.Done():
			return nil
		}
	}
}

func (g *groups) list() (all []*group, version int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, key := range g.keys {
		all = append(all, g.latest[key])
	}
	return all, g.version()
}

func (g *groups) since(version int) (news []*group, changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.versions[version-g.base:], g.changed
}

// updateStatus answers with the metadata alone, as the controller asks.
func (g *groups) updateStatus(w http.ResponseWriter, r *http.Request) error {
	var update group
	if err := json.NewDecoder(r.Body).Decode(&update); err != nil {
		return err
	}
	stored, err := g.store(&update, statusEntry(r.URL.Query().Get("fieldManager"), update.Status))
	if err == nil {
		answer(w, http.StatusOK, metav1.PartialObjectMetadata{TypeMeta: partialType, ObjectMeta: stored.Metadata})
	}
	return err
}

func (g *groups) store(update *group, entry metav1.ManagedFieldsEntry) (*group, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.latest[update.key()]
	switch {
	case before == nil:
		return nil, apierrors.NewNotFound(groupResource, update.Metadata.Name)
	case before.Metadata.ResourceVersion != update.Metadata.ResourceVersion:
		return nil, apierrors.NewConflict(groupResource, update.Metadata.Name, errors.New("the object has been modified"))
	}
	after := *before
	after.Status, after.Metadata.ResourceVersion = update.Status, strconv.Itoa(g.version()+1)
	after.Metadata.ManagedFields = append(slices.DeleteFunc(slices.Clone(before.Metadata.ManagedFields),
		func(earlier metav1.ManagedFieldsEntry) bool { return earlier.Subresource == entry.Subresource }), entry)
	g.versions, g.latest[after.key()] = append(g.versions, &after), &after
	close(g.changed)
	g.changed = make(chan struct{})
	return &after, nil
}

// statusEntry is what a real server notes of the writer. The controller tells an event's age from it.
func statusEntry(manager string, status map[string]json.RawMessage) metav1.ManagedFieldsEntry {
	owned := map[string]struct{}{".": {}}
	for field := range status {
		owned["f:"+field] = struct{}{}
	}
	fields, _ := json.Marshal(map[string]map[string]struct{}{"f:status": owned}) //nolint:errchkjson // A set of names always encodes.
	return metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: groupType.APIVersion, Subresource: "status",
		Time: new(metav1.Now()), FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(string(fields)),
	}
}
