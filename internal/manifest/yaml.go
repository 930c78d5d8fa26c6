package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The parser refuses a %YAML 1.2 directive, although it can read such documents.
var versionDirective = regexp.MustCompile(`(?m)^%YAML 1\.2`)

func parseYAML(file string, text []byte, aliases *aliasBudget) ([]document, error) {
	if bytes.Contains(text, []byte("%YAML")) {
		text = versionDirective.ReplaceAll(text, []byte("%YAML 1.1"))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var documents []document
	for number := 1; ; number++ {
		at := origin{file: file, document: number}
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, at.errorf("invalid YAML: %s", explainSyntax(err, text))
		}
		root := node.Content[0]
		if err := errors.Join(aliases.spend(root), checkSeparated(root)); err != nil {
			return nil, at.errorf("%w", err)
		}
		value, err := valueOf(root)
		if err != nil {
			return nil, at.errorf("%w", err)
		}
		if at.line = root.Line; value != nil {
			documents = append(documents, document{origin: at, value: value})
		}
	}
}

// explainSyntax adds the likely cause, which the parser's message lacks.
func explainSyntax(err error, text []byte) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	var number int
	if _, err := fmt.Sscanf(message, "line %d:", &number); err != nil {
		number = 1 // The parser leaves out the first line's number.
	}
	for line := range bytes.Lines(text) {
		// The parser's line number can be a little off, so look at nearby lines too.
		if number--; number > 2 {
			continue
		}
		content := bytes.TrimLeft(line, " \t")
		switch {
		case number < -1:
			return message
		case bytes.Contains(line[:len(line)-len(content)], []byte("\t")):
			return message + " (indent with plain spaces, not tabs)"
		case bytes.HasPrefix(content, []byte("```")):
			return message + " (remove the ``` lines of Markdown)"
		case bytes.HasPrefix(content, []byte("//")):
			return message + " (neither JSON nor YAML has // comments)"
		case bytes.Contains(line, []byte("\u00a0")):
			return message + " (replace the no-break space with a plain one)"
		case bytes.Contains(line, []byte("{{")):
			return message + " (is this a template that has not been rendered?)"
		}
	}
	return message
}

// checkSeparated refuses two objects with no --- between them: the second
// would replace the first. In nested mappings the last key wins, as in kubectl.
func checkSeparated(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return nil
	}
	seen := map[string]bool{}
	for i := 0; i < len(root.Content); i += 2 {
		key := root.Content[i]
		if seen[key.Value] {
			return fmt.Errorf("line %d: the key %q appears twice: is a --- missing between two objects?", key.Line, key.Value)
		}
		seen[key.Value] = true
	}
	return nil
}

// valueOf converts a node whose aliases are known to be finite.
func valueOf(node *yaml.Node) (any, error) {
	switch node.Kind {
	case yaml.AliasNode:
		return valueOf(node.Alias)
	case yaml.MappingNode:
		return mappingOf(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, child := range node.Content {
			var err error
			if items[i], err = valueOf(child); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return scalarOf(node)
	}
}

func mappingOf(node *yaml.Node) (map[string]any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("line %d: a key is not text: is this a template that has not been rendered?", key.Line)
		}
		if strings.HasPrefix(key.Value, "\u00a0") {
			return nil, fmt.Errorf("line %d is indented with no-break spaces: use plain spaces", key.Line)
		}
		value, err := valueOf(node.Content[i+1])
		if err != nil {
			return nil, err
		}
		if key.Tag != "!!merge" {
			fields[key.Value] = value
		} else if !merge(fields, value) {
			return nil, fmt.Errorf("line %d: << needs a mapping or a list of mappings", key.Line)
		}
	}
	return fields, nil
}

// merge adds the fields that are not set yet.
func merge(fields map[string]any, source any) bool {
	switch source := source.(type) {
	case map[string]any:
		for key, value := range source {
			if _, set := fields[key]; !set {
				fields[key] = value
			}
		}
		return true
	case []any:
		for _, item := range source {
			if !merge(fields, item) {
				return false
			}
		}
		return true
	default:
		return false
	}
}

// scalarOf gives the value that kubectl would send: YAML 1.1's booleans count,
// and a timestamp stays text.
func scalarOf(node *yaml.Node) (any, error) {
	switch node.Tag {
	case "!!null":
		return nil, nil
	case "!!bool", "!!int", "!!float":
		var value any
		if err := node.Decode(&value); err != nil {
			return nil, fmt.Errorf("line %d: %w", node.Line, err)
		}
		return jsonScalar(value), nil
	}
	if node.Style == 0 {
		switch node.Value {
		case "yes", "Yes", "YES", "on", "On", "ON":
			return true, nil
		case "no", "No", "NO", "off", "Off", "OFF":
			return false, nil
		}
	}
	return node.Value, nil
}

func jsonScalar(value any) any {
	switch number := value.(type) {
	case int:
		return int64(number)
	case uint64:
		return float64(number)
	case float64:
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			return int64(number)
		}
	}
	return value
}
