package inventory

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/flux"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func fluxSourceReaders() (readers []Reader) {
	for _, kind := range flux.KustomizationSources {
		readers = append(readers, Reader{Kind: flux.SourceKind(kind), Read: func(object *Object) Inventory {
			obj, _ := object.fields() // What cannot be decoded reads as a source that holds nothing.
			return Inventory{Key: object.key(), flux: &fluxRecord{source: flux.ReadSource(kind, obj)}}
		}})
	}
	return readers
}

// compareWithSource adds what only a Kustomization's source can tell.
func compareWithSource(read Inventory, find FindInput) Inventory {
	if read.flux == nil || read.flux.consumer.Source.Name == "" {
		return read
	}
	c := read.flux.consumer
	input, visible := find(flux.SourceKind(c.Source.Kind), types.NamespacedName{Namespace: c.Source.Namespace, Name: c.Source.Name})
	var source flux.Source
	if input.flux != nil {
		source = input.flux.source
	}
	read.Heads, read.Automatic, read.Repository = fluxHeads(c, source), true, groupstatus.Repository(source.URL)
	if read.Revision == source.Revision {
		read.Revision = joinOrigin(source.Revision, source.Origin)
	}

	v, behind := c.Behind(source)
	if ended, _ := c.EndedAt(); behind && !source.Fetching && !c.AwaitsDependency() && !source.StoredAt.IsZero() && ended.After(source.StoredAt) {
		// The pass outlasted its revision, and someone may await its outcome. The next one starts at once.
		return read
	}
	if !visible && c.AwaitsDependency() {
		v, behind = c.Judge(read.flux.applied), read.SourceStatus.Status == kpt.Current || len(read.keepEarlier) > 0
	}
	if behind {
		remote := read.SourceStatus.Remote
		read.SourceStatus, read.keepEarlier = statusOf(v), nil
		read.SourceStatus.Remote = remote
	}
	return read
}

// fluxHeads starts with the source object itself: all who refer to it get the same revisions, whatever it follows.
func fluxHeads(c flux.Consumer, source flux.Source) []groupstatus.Head {
	// The name before the hash depends on how the reference is written.
	revision := c.Attempt.Revision[strings.LastIndex(c.Attempt.Revision, "@")+1:]
	heads := []groupstatus.Head{NewHead(c.Source.Kind, c.Source.Namespace+"/"+c.Source.Name, revision)}
	if source.URL != "" && source.Branch != "" && !source.Suspended {
		heads = append(heads, NewHead(source.URL, source.Branch, revision))
	}
	return heads
}
