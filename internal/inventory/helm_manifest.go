package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"go.yaml.in/yaml/v2"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// No error in this file wraps a parser's error: that could quote the Secret.

const (
	// maxDocumentMarks bounds the nodes of one YAML document, each of which takes
	// a hundred times its text in memory.
	maxDocumentMarks    = 500_000
	errDocumentTooLarge = limitError("a document of the manifest has more than the limit of 500,000 YAML punctuation marks")

	// labelHelmRelease is on every object that Flux installs with Helm.
	labelHelmRelease = "helm.toolkit.fluxcd.io/name"
)

// manifestContents is what is kept of a manifest.
type manifestContents struct {
	members memberList
	// generated counts the objects that the API server names, which the manifest cannot tell.
	generated int
	byFlux    bool
}

func readManifest(manifest, namespace string) (*manifestContents, error) {
	contents, number := &manifestContents{}, 0
	for text := range documents(manifest) {
		number++
		if countMarks(text) > maxDocumentMarks {
			return nil, errDocumentTooLarge
		}
		var object yamlMap
		if yaml.Unmarshal([]byte(text), &object) != nil {
			return nil, fmt.Errorf("document %d of the manifest is not the YAML of an object", number)
		}
		if err := contents.add(object, kpt.ObjectRef{Namespace: namespace}); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// documents splits a manifest where Helm does: at each --- that starts a line.
func documents(manifest string) iter.Seq[string] {
	return strings.SplitSeq(strings.TrimPrefix(manifest, "---"), "\n---")
}

func countMarks(text string) (marks int) {
	for _, mark := range []string{":", ",", "- ", "-\n", "-\r", "?", "[", "{"} {
		marks += strings.Count(text, mark)
	}
	return marks
}

// yamlMap is a mapping as Helm reads it: of a repeated key, the last wins whole.
// Decoding into a struct would merge them.
type yamlMap = map[any]any

func mapAt(m yamlMap, key string) yamlMap {
	value, _ := m[key].(yamlMap)
	return value
}

func textAt(m yamlMap, key string) string {
	switch value := m[key].(type) {
	case string, int:
		return fmt.Sprint(value)
	default:
		return ""
	}
}

// add takes the namespace and the type that an object lacks from inherited. An
// object with a name is no list, even if its kind ends in List, as AllowList does.
func (c *manifestContents) add(object yamlMap, inherited kpt.ObjectRef) error {
	if object == nil {
		return nil
	}
	metadata := mapAt(object, "metadata")
	ref := kpt.ObjectRef{Kind: textAt(object, "kind"), Namespace: cmp.Or(textAt(metadata, "namespace"), inherited.Namespace), Name: textAt(metadata, "name")}
	if group, _, grouped := strings.Cut(textAt(object, "apiVersion"), "/"); grouped {
		ref.Group = group
	}
	if ref.Kind == "" {
		ref.Group, ref.Kind = inherited.Group, inherited.Kind
	}
	c.byFlux = c.byFlux || textAt(mapAt(metadata, "labels"), labelHelmRelease) != ""
	switch itemKind, endsInList := strings.CutSuffix(ref.Kind, "List"); {
	case ref.Name == "" && textAt(metadata, "generateName") != "":
		c.generated++
		return nil
	case endsInList && (itemKind == "" || ref.Name == ""):
		return c.addItems(object["items"], kpt.ObjectRef{Group: ref.Group, Kind: itemKind, Namespace: inherited.Namespace})
	default:
		return c.members.add(ref)
	}
}

var errNotItems = errors.New("the manifest has a list whose items are not objects")

func (c *manifestContents) addItems(list any, inherited kpt.ObjectRef) error {
	items, ok := list.([]any)
	if !ok && list != nil {
		return errNotItems
	}
	for _, item := range items {
		object, ok := item.(yamlMap)
		if !ok && item != nil {
			return errNotItems
		}
		if err := c.add(object, inherited); err != nil {
			return err
		}
	}
	return nil
}
