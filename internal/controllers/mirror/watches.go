package mirror

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// watchedSource is a source with its watches in one namespace, or in all. Its owners may be nil.
type watchedSource struct {
	*inventory.Source
	namespace       string
	records, owners *recordWatch
	inputs          []*recordWatch
}

// watchSource starts nothing. changed is called for each change of a record, and must not block.
func watchSource(config Config, source *inventory.Source, namespace string, changed func()) watchedSource {
	watch := func(reader inventory.Reader) *recordWatch {
		return newRecordWatch(config, withLabels(reader, config.PropagateLabels), namespace, changed)
	}
	watched := watchedSource{Source: source, namespace: namespace, records: watch(source.Records)}
	if source.Owners != nil {
		watched.owners = watch(*source.Owners)
	}
	for _, input := range source.Inputs {
		watched.inputs = append(watched.inputs, watch(input))
	}
	return watched
}

func stopWatches(sources []watchedSource) {
	for _, source := range sources {
		source.records.Stop()
		if source.owners != nil {
			source.owners.Stop()
		}
		for _, input := range source.inputs {
			input.Stop()
		}
	}
}

// viewsOf starts the watches that are missing, and reports whether all have been listed.
func viewsOf(ctx context.Context, sources []watchedSource, snapshot *typeresolver.Snapshot) (views []sourceView, listed bool) {
	listed = true
	read := func(watch *recordWatch) records {
		items, health := watch.Sync(ctx, snapshot)
		listed = listed && health.Phase != reflector.Syncing
		return records{items: items, health: health}
	}
	for _, source := range sources {
		view := sourceView{Source: source.Source, namespace: source.namespace, records: read(source.records), inputs: map[schema.GroupKind]records{}}
		if source.owners != nil {
			view.owners = read(source.owners)
		}
		for _, input := range source.inputs {
			view.inputs[input.Kind] = read(input)
		}
		views = append(views, view)
	}
	return views, listed
}
