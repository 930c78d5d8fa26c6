package manifest

import (
	"bytes"
	"fmt"
)

// document is one YAML document or JSON value.
type document struct {
	origin origin
	// value has the types of an unstructured object: int64, float64, string,
	// bool, nil, []any and map[string]any.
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

func parse(file string, data []byte, aliases *aliasBudget) ([]document, error) {
	text, err := plainText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	start := bytes.TrimSpace(text)
	if len(start) == 0 || (start[0] != '{' && start[0] != '[') {
		return parseYAML(file, text, aliases)
	}
	documents, jsonErr := parseJSON(file, text)
	if jsonErr == nil {
		return documents, nil
	}
	// YAML's flow style starts like JSON.
	documents, err = parseYAML(file, text, aliases)
	if err != nil && bytes.HasPrefix(bytes.TrimLeft(start, "{[ \t\n"), []byte(`"`)) && !bytes.Contains(text, []byte("\n---")) {
		return nil, jsonErr
	}
	return documents, err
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
