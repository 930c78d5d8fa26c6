package cli

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"
)

// yamlChunk is the most JSON that is converted at once. The converter needs a
// hundred times the size of what it is given.
const yamlChunk = 256 << 10

// writeYAML converts JSON in parts. The first line starts with first, and the others with indent.
func writeYAML(out *bytes.Buffer, value []byte, first, indent string) error {
	var elements []json.RawMessage
	var fields map[string]json.RawMessage
	if len(value) > yamlChunk {
		// At most one of them fits the value.
		_, _ = json.Unmarshal(value, &elements), json.Unmarshal(value, &fields)
	}
	if len(elements)+len(fields) == 0 {
		return writeConverted(out, value, first, indent)
	}
	for _, element := range elements {
		if err := writeYAML(out, element, first+"- ", indent+"  "); err != nil {
			return err
		}
		first = indent
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if err := writeField(out, key, fields[key], first, indent); err != nil {
			return err
		}
		first = indent
	}
	return nil
}

func writeField(out *bytes.Buffer, key string, value json.RawMessage, first, indent string) error {
	if len(value) <= yamlChunk || value[0] == '"' {
		field, err := json.Marshal(map[string]json.RawMessage{key: value})
		if err != nil {
			return err
		}
		return writeConverted(out, field, first, indent)
	}
	out.WriteString(first + key + ":\n") // Only our own fields are this large, and their names need no quotes.
	if value[0] == '{' {
		indent += "  "
	}
	return writeYAML(out, value, indent, indent)
}

func writeConverted(out *bytes.Buffer, value []byte, first, indent string) error {
	converted, err := yaml.JSONToYAML(value)
	for line := range bytes.Lines(converted) {
		if len(line) > 1 {
			out.WriteString(first)
		}
		out.Write(line)
		first = indent
	}
	return err
}
