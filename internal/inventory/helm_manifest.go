package inventory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// No error in this file wraps a parser's error: that could quote the Secret.

const (
	maxDocuments        = 50_000
	errTooManyDocuments = limitError("the manifest has more than the limit of 50,000 documents")

	// labelHelmRelease is on every object that Flux installs with Helm.
	labelHelmRelease = "helm.toolkit.fluxcd.io/name"
)

// manifestContents is what is kept of a manifest.
type manifestContents struct {
	members memberList
	// generated counts the objects that the API server names, which the manifest cannot tell.
	generated int
	byFlux    bool

	reader yamlReader
}

func readManifest(manifest []byte, namespace string) (*manifestContents, error) {
	// Helm splits a manifest at each --- that starts a line.
	separator := []byte("\n---")
	if bytes.Count(manifest, separator) > maxDocuments {
		return nil, errTooManyDocuments
	}
	documents := bytes.Split(bytes.TrimPrefix(manifest, []byte("---")), separator)
	// What is too large is refused before any of it is parsed.
	var estimate yamlReader
	if slices.ContainsFunc(documents, func(document []byte) bool { return !estimate.affords(document) }) {
		return nil, estimate.err
	}
	contents := &manifestContents{}
	for i, document := range documents {
		object, err := contents.reader.parse(document)
		if errors.Is(err, errNotAnObject) {
			return nil, fmt.Errorf("document %d of the manifest %w", i+1, err)
		}
		if err == nil {
			err = contents.add(object, kpt.ObjectRef{Namespace: namespace}, 0)
		}
		if err = cmp.Or(contents.reader.err, err); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// add takes the namespace and the type that an object lacks from inherited. An
// object with a name is no list, even if its kind ends in List, as AllowList does.
func (c *manifestContents) add(object *yaml.Node, inherited kpt.ObjectRef, depth int) error {
	if object == nil {
		return nil
	}
	r := &c.reader
	metadata := r.at(object, "metadata")
	ref := kpt.ObjectRef{Kind: r.textAt(object, "kind"), Namespace: cmp.Or(r.textAt(metadata, "namespace"), inherited.Namespace), Name: r.textAt(metadata, "name")}
	if group, _, grouped := strings.Cut(r.textAt(object, "apiVersion"), "/"); grouped {
		ref.Group = group
	}
	if ref.Kind == "" {
		ref.Group, ref.Kind = inherited.Group, inherited.Kind
	}
	c.byFlux = c.byFlux || r.textAt(r.at(metadata, "labels"), labelHelmRelease) != ""
	switch itemKind, endsInList := strings.CutSuffix(ref.Kind, "List"); {
	case ref.Name == "" && r.textAt(metadata, "generateName") != "":
		c.generated++
		return nil
	case endsInList && (itemKind == "" || ref.Name == ""):
		return c.addItems(r.at(object, "items"), kpt.ObjectRef{Group: ref.Group, Kind: itemKind, Namespace: inherited.Namespace}, depth+1)
	default:
		return c.members.add(ref)
	}
}

var errNotItems = errors.New("the manifest has a list whose items are not objects")

func (c *manifestContents) addItems(items *yaml.Node, inherited kpt.ObjectRef, depth int) error {
	switch {
	case items == nil:
		return nil
	case items.Kind != yaml.SequenceNode:
		return errNotItems
	case depth > maxNesting:
		return errTooDeep
	case !c.reader.spend(len(items.Content)):
		return c.reader.err
	}
	for _, item := range items.Content {
		if item = resolve(item); item != nil && item.Kind != yaml.MappingNode {
			return errNotItems
		}
		if err := c.add(item, inherited, depth); err != nil {
			return err
		}
	}
	return nil
}
