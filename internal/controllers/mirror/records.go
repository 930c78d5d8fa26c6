package mirror

import (
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/controllers"
	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const deniedRetry = 10 * time.Second

// records holds what a reader made of each object, and the health of their watch.
type records struct {
	items  map[types.NamespacedName]inventory.Inventory
	health reflector.Health
}

// recordWatch watches the objects of one reader.
type recordWatch = controllers.KindWatch[inventory.Inventory]

func newRecordWatch(config Config, reader inventory.Reader, namespace string, changed func()) *recordWatch {
	options := config.Reflectors
	options.Log, options.DeniedRetry, options.Clock = config.Log, deniedRetry, config.Clock
	return &recordWatch{
		Kind: reader.Kind,
		NewFeed: func(resource schema.GroupVersionResource) reflector.Feed[inventory.Inventory] {
			return recordFeed(config, reader, resource, namespace)
		},
		NewStore: func() controllers.Store[inventory.Inventory] {
			return &recordStore{changed: changed, refreshTypes: config.Types.Refresh}
		},
		Options: options,
	}
}

func recordFeed(config Config, reader inventory.Reader, resource schema.GroupVersionResource, namespace string) reflector.Feed[inventory.Inventory] {
	return reflector.NewLenientFeed(config.Client, reflector.Target{
		Resource: resource, Namespace: namespace, LabelSelector: reader.LabelSelector, FieldSelector: reader.FieldSelector,
		MetadataOnly: reader.MetadataOnly,
	}, func(object *inventory.Object, lacks *reflector.DecodeError) inventory.Inventory {
		if lacks == nil || lacks.Harmless() {
			return reader.Read(object)
		}
		return reader.Read(object).ReadInPart(lacks)
	})
}

// recordStore merges each version of a record with the one before it as it
// arrives. A pass could miss a failure that the tool's next retry hides again.
type recordStore struct {
	changed, refreshTypes func()

	mu      sync.Mutex
	records records
}

// Items implements controllers.Store.
func (s *recordStore) Items() (map[types.NamespacedName]inventory.Inventory, reflector.Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.records.items), s.records.health
}

// Replace implements reflector.Store.
func (s *recordStore) Replace(items map[types.NamespacedName]inventory.Inventory, _ reflector.Listing) {
	// A new map, since one never shrinks, and nearly every pod is ignored.
	kept := map[types.NamespacedName]inventory.Inventory{}
	for key, record := range items {
		if !record.Ignored() {
			kept[key] = record
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records.items = kept
	s.changed()
}

// ActsOn implements reflector.WaryStore: a source that turns Current can make its group Ready.
func (s *recordStore) ActsOn(key types.NamespacedName, record inventory.Inventory) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return record.SourceStatus.Status == kpt.Current && s.records.items[key].SourceStatus.Status != kpt.Current
}

// Put implements reflector.Store.
func (s *recordStore) Put(key types.NamespacedName, record inventory.Inventory, version reflector.Version) {
	if record.Ignored() {
		s.Delete(key, record, version)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if before, known := s.records.items[key]; known {
		if record = record.After(before); record.Equal(before) {
			return
		}
	}
	s.records.items[key] = record
	s.changed()
}

// Delete implements reflector.Store.
func (s *recordStore) Delete(key types.NamespacedName, _ inventory.Inventory, _ reflector.Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.records.items[key]; known {
		delete(s.records.items, key)
		s.changed()
	}
}

// SetHealth implements reflector.Store.
func (s *recordStore) SetHealth(health reflector.Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records.health = health
	if health.Missing {
		s.refreshTypes()
	}
	s.changed()
}
