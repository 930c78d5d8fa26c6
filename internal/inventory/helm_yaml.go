package inventory

import (
	"bytes"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parsing is paid for before it starts, by the value: each takes some 400 bytes
// and two microseconds, however little text it came from.
const (
	maxDocumentValues = 25_000
	maxDocumentBytes  = 2 << 20
	maxManifestCost   = 400_000
	bytesPerCost      = 32
	parserCost        = 10
	// maxNesting bounds lists within lists, and merges within merges. An alias can make either endless.
	maxNesting = 16

	errDocumentTooLarge = limitError("a document of the manifest has more to parse than the limit of 25,000 YAML values or 2 MiB")
	errManifestTooLarge = limitError("the manifest has more to parse than the limit of 400,000 YAML values")
)

var (
	errNotAnObject = errors.New("is not the YAML of an object")
	errTooDeep     = errors.New("the manifest nests lists or merges too deeply")
)

// yamlReader parses and reads documents within one budget. It never expands an alias.
// After an error it finds nothing more.
type yamlReader struct {
	spent int
	err   error
}

func (r *yamlReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *yamlReader) spend(cost int) bool {
	if r.spent += cost; r.spent > maxManifestCost {
		r.fail(errManifestTooLarge)
	}
	return r.err == nil
}

// parse returns nil for an empty document.
func (r *yamlReader) parse(document []byte) (*yaml.Node, error) {
	if short, ok := outline(document); ok {
		if len(short) == 0 {
			return nil, nil
		}
		if object, err := r.parseWhole(short); !errors.Is(err, errNotAnObject) {
			return object, err
		}
	}
	return r.parseWhole(document)
}

// affords pays for a document as parse would, and parses nothing.
func (r *yamlReader) affords(document []byte) bool {
	if short, ok := outline(document); ok {
		document = short
	}
	return len(document) == 0 || r.payFor(document)
}

// payFor counts the marks that can start a value or a comment.
func (r *yamlReader) payFor(text []byte) bool {
	if len(text) > maxDocumentBytes {
		r.fail(errDocumentTooLarge)
		return false
	}
	values := 0
	for _, mark := range []string{":", ",", "- ", "-\n", "-\r", "-\t", "?", "[", "{", "#", "\u0085", "\u2028", "\u2029"} {
		values += bytes.Count(text, []byte(mark))
	}
	if values > maxDocumentValues {
		r.fail(errDocumentTooLarge)
	}
	return r.spend(parserCost + values + len(text)/bytesPerCost)
}

func (r *yamlReader) parseWhole(text []byte) (*yaml.Node, error) {
	if !r.payFor(text) {
		return nil, r.err
	}
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil {
		return nil, errNotAnObject
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	object := resolve(document.Content[0])
	if object != nil && object.Kind != yaml.MappingNode {
		return nil, errNotAnObject
	}
	return object, nil
}

// resolve follows an alias, and makes nil of a null.
func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Tag == "!!null" {
		return nil
	}
	return node
}

// at returns a mapping's value, or nil, as Helm reads it: of a repeated or merged key, the last wins whole.
func (r *yamlReader) at(mapping *yaml.Node, key string) *yaml.Node {
	if value := r.find(mapping, key, 0); value != nil {
		return resolve(value)
	}
	return nil
}

func (r *yamlReader) find(mapping *yaml.Node, key string, depth int) *yaml.Node {
	if depth > maxNesting {
		r.fail(errTooDeep)
	}
	if mapping == nil || mapping.Kind != yaml.MappingNode || !r.spend(min(depth, 1)+len(mapping.Content)/bytesPerCost) {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		name, value := mapping.Content[i], mapping.Content[i+1]
		if name.Tag != "!!merge" {
			if name = resolve(name); name != nil && name.Value == key {
				return value
			}
			continue
		}
		merged := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			merged = value.Content
		}
		r.spend(len(merged))
		for _, other := range merged {
			if found := r.find(resolve(other), key, depth+1); found != nil || r.err != nil {
				return found
			}
		}
	}
	return nil
}

// textAt returns "" unless the value is a scalar.
func (r *yamlReader) textAt(mapping *yaml.Node, key string) string {
	value := r.at(mapping, key)
	if value == nil || value.Kind != yaml.ScalarNode || !r.spend(len(value.Value)/maxFieldBytes) {
		return ""
	}
	text := value.Value
	if value.Tag == "!!binary" && (!r.spend(len(text)/bytesPerCost) || value.Decode(&text) != nil) {
		return ""
	}
	// As in the JSON that Helm sends. Other bytes would come back changed, and be written again for ever.
	return strings.ToValidUTF8(text, "\uFFFD")
}
