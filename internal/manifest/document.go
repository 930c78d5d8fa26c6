package manifest

import (
	"bytes"
	"fmt"
)

// document is one YAML document or JSON value.
type document struct {
	origin origin
	// value has the types of an unstructured object: int64, float64, string,
	// bool, nil, []any and map[string]any. The elements of the value itself, or
	// of its items, may still be rawJSON.
	value any
}

// origin is a value's position in the input.
type origin struct {
	file     string
	document int
	line     int
	// items is the path to a value inside lists, such as ", item 2".
	items string
}

func (o origin) item(index int) origin {
	o.items += fmt.Sprintf(", item %d", index+1)
	return o
}

func (o origin) errorf(format string, args ...any) error {
	line := ""
	if o.line > 0 {
		line = fmt.Sprintf(" (line %d)", o.line)
	}
	return fmt.Errorf("%s: document %d%s%s: %w", o.file, o.document, line, o.items, fmt.Errorf(format, args...))
}

// parser reads one file.
type parser struct {
	file  string
	note  func(text string)
	visit func(document) error
	// aliasBytes is what aliases may still expand to.
	aliasBytes *int

	documents int
	anchors   *anchors
}

func (p *parser) parse(data []byte) error {
	text, err := plainText(data, func(text string) { p.note(p.file + ": " + text) })
	if err != nil {
		return fmt.Errorf("%s: %w", p.file, err)
	}
	if startsWith(bytes.TrimSpace(text), "{", "[") {
		return p.parseJSON(text)
	}
	return p.parseYAML(piece{text: text, line: 1})
}

// describe names a value's type in the words of people who write YAML.
func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "nothing"
	case map[string]any:
		return "a mapping"
	case []any:
		return "a list"
	case string:
		return "plain text" // The text is not quoted: it may be a secret.
	case bool:
		return fmt.Sprintf("the boolean %t", value)
	default:
		return fmt.Sprintf("the number %v", value)
	}
}
