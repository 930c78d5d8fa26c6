package manifest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// maxValues bounds what the parser is given at once, since it needs some 500
// bytes for each. No object that an API server takes comes near it.
const maxValues = 3_000_000

func tooLargeToConvert(text piece) bool {
	count := func(mark string) int { return bytes.Count(text.text, []byte(mark)) }
	return len(text.text) > maxValues && count("\n")+count(",")+count(":") > maxValues
}

// convertDocument converts all that is left of a document.
func (p *parser) convertDocument(document piece) (rawJSON, error) {
	converted, err := p.convert(document)
	if err == nil {
		p.noteWhatFollows(document)
	}
	return converted, err
}

// noteWhatFollows says if the document goes on after its value, where kubectl stops reading.
func (p *parser) noteWhatFollows(document piece) {
	first := document.text[0]
	endsWithText := (first >= 'a' && first <= 'z' || startsWith(document.text, "- ")) && !bytes.Contains(document.text, []byte("\n..."))
	if !endsWithText && goesOn(document.text) {
		p.noteLine(document.line, "left out what follows the end of this document, as kubectl does: is a --- missing, or the indentation wrong?")
	}
}

// convert gives the JSON that kubectl makes of YAML. The syntax tree is built
// only to bound aliases, to explain an error, or to mend what kubectl refuses.
func (p *parser) convert(text piece) (rawJSON, error) {
	if tooLargeToConvert(text) {
		return nil, fmt.Errorf("the YAML from line %d on has more than the limit of %d million values in one piece: "+
			"put --- between its objects, or give it as JSON", text.line, maxValues/1_000_000)
	}
	var root *yaml.Node
	var err error
	if p.anchors.matterTo(text) || bytes.Contains(text.text, []byte(noBreakSpace)) {
		if root, err = p.anchors.parse(text); err != nil {
			return nil, err
		}
	}
	converted, err := kubeyaml.YAMLToJSON(text.text)
	if err == nil && (!bytes.Contains(converted, []byte(`"metadata":`)) || !booleanName.Match(converted)) {
		return converted, nil
	}
	if root == nil {
		if root, err = p.anchors.parse(text); err != nil {
			return nil, err
		}
	}
	mended, err := yaml.Marshal(mend(root))
	if err == nil {
		converted, err = kubeyaml.YAMLToJSON(mended)
	}
	if err != nil {
		return nil, fmt.Errorf("in the YAML from line %d on: %s", text.line, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return converted, nil
}

var booleanName = regexp.MustCompile(`"name(space)?":[tf]`)

// mend copies a tree without what only kubectl refuses: aliases to other
// documents, keys and numbers that JSON lacks, and y or n as an object's name.
func mend(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return mend(node.Alias)
	}
	mended := &yaml.Node{Kind: node.Kind, Value: node.Value, Style: node.Style & yaml.FlowStyle}
	if node.Kind == yaml.ScalarNode {
		mendScalar(mended, node)
	}
	for _, child := range node.Content {
		mended.Content = append(mended.Content, mend(child))
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		key := mended.Content[i]
		if number, err := strconv.ParseUint(key.Value, 0, 64); key.ShortTag() == "!!null" || (err == nil && int64(number) < 0) {
			quote(key)
		}
		if key.Value == "metadata" {
			quoteLetterNames(mended.Content[i+1].Content)
		}
	}
	return mended
}

func mendScalar(mended, node *yaml.Node) {
	tagged := node.Style&yaml.TaggedStyle != 0
	switch {
	case node.Tag == "!!null":
		mended.Value = "null"
	case node.Tag == "!!float" && strings.ContainsAny(node.Value, "nN"): // .inf and .nan
		quote(mended)
	case node.Tag == "!!binary":
		quote(mended)
		if _, err := base64.StdEncoding.DecodeString(node.Value); err == nil {
			mended.Tag = node.Tag
		}
	case tagged && slices.Contains([]string{"!!bool", "!!int", "!!float", "!!merge"}, node.Tag):
		mended.Tag, mended.Style = node.Tag, yaml.TaggedStyle
	case node.Style != 0 || strings.Contains(node.Value, "\n"):
		quote(mended)
	}
}

func quoteLetterNames(metadata []*yaml.Node) {
	for i := 0; i+1 < len(metadata); i += 2 {
		if key, value := metadata[i].Value, metadata[i+1]; (key == "name" || key == "namespace") && slices.Contains([]string{"y", "Y", "n", "N"}, value.Value) {
			quote(value)
		}
	}
}

func quote(node *yaml.Node) { node.Tag, node.Style = "", yaml.DoubleQuotedStyle }

// goesOn reports whether something follows a document's value.
func goesOn(text []byte) bool {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	return decoder.Decode(new(yaml.Node)) == nil && !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF)
}
