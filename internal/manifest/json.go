package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
)

// rawJSON is a valid value that is not decoded yet. The items of a list are
// kept so, since decoded they take ten times the memory.
type rawJSON []byte

// UnmarshalJSON makes no copy: json.Unmarshal hands it a part of its input, which we never change.
func (r *rawJSON) UnmarshalJSON(data []byte) error {
	*r = data
	return nil
}

// parseJSON reads one JSON value, or a stream of them as jq prints it. Like
// kubectl, it reads on as YAML if the first or second value is not JSON.
func (p *parser) parseJSON(text []byte) error {
	if json.Valid(text) { // A decoder would keep a copy.
		value := bytes.TrimLeft(text, " \t\n")
		_, content := piece{text: text, line: 1}.cut(len(text) - len(value))
		return p.visit(document{origin: origin{file: p.file, document: 1, line: content.line}, value: rawJSON(value).outline()})
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	line, counted := 1, 0
	lineAt := func(offset int) int {
		offset = max(counted, min(offset, len(text)))
		line += bytes.Count(text[counted:offset], []byte("\n"))
		counted = offset
		return line
	}
	for {
		unread := piece{line: lineAt(int(decoder.InputOffset())), text: text[decoder.InputOffset():]}
		rest := bytes.TrimLeft(unread.text, " \t\n")
		start := len(text) - len(rest)
		at := origin{file: p.file, document: p.documents + 1, line: lineAt(start)}
		err := decoder.Decode(new(rawJSON))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			p.documents++
			if err := p.visit(document{origin: at, value: rawJSON(text[start:decoder.InputOffset()]).outline()}); err != nil {
				return err
			}
			continue
		}
		if p.documents <= 1 && !errors.Is(err, io.ErrUnexpectedEOF) {
			// YAML's flow style starts like JSON.
			err := p.parseYAML(unread)
			meantAsJSON := bytes.HasPrefix(bytes.TrimLeft(text, "{[ \t\n"), []byte(`"`)) && !bytes.Contains(text, []byte("\n---"))
			if !meantAsJSON || !errors.Is(err, errSyntax) {
				return err
			}
		}
		// A decoder's offsets leave out some white space; Unmarshal's are exact.
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(rawJSON))); ok {
			at.line, err = lineAt(start+int(syntax.Offset)-1), syntax
		}
		return at.errorf("invalid JSON: %w", err)
	}
}

// outline decodes all but the elements of an array, or of an object's items.
func (r rawJSON) outline() any {
	var fields map[string]rawJSON
	if !bytes.Contains(r, []byte(`"items"`)) || json.Unmarshal(r, &fields) != nil {
		return r.elements()
	}
	outline := make(map[string]any, len(fields))
	for key, field := range fields {
		if key == itemsKey {
			outline[key] = field.elements()
		} else {
			outline[key] = field.decode()
		}
	}
	return outline
}

// elements decodes anything but an array in full.
func (r rawJSON) elements() any {
	var raw []rawJSON
	if r[0] != '[' || json.Unmarshal(r, &raw) != nil {
		return r.decode()
	}
	elements := make([]any, len(raw))
	for i, element := range raw {
		elements[i] = element
	}
	return elements
}

func (r rawJSON) decode() any {
	decoder := json.NewDecoder(bytes.NewReader(r))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // It is valid.
	return withNumbers(value)
}

// decoded returns an element of an outline in full.
func decoded(element any) any {
	if raw, ok := element.(rawJSON); ok {
		return raw.decode()
	}
	return element
}

// withNumbers replaces each json.Number with an int64 if it is whole, or else a float64.
func withNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			value[key] = withNumbers(field)
		}
	case []any:
		for i, element := range value {
			value[i] = withNumbers(element)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		number, _ := value.Float64()
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			return int64(number)
		}
		return number
	}
	return value
}
