package manifest

import (
	"bytes"
	"regexp"
	"slices"
)

var flowItemsLine = regexp.MustCompile(`(?m)^( *)items: \[\{\n`)

// flowListOf does for KYAML, as kubectl get -o kyaml prints it, what listOf does for blocks.
//
// Items are told apart by the line "}, {". The placeholder follows each piece,
// and is its last element only if the cut was in no quotes or other brackets.
func (p *parser) flowListOf(document piece) (list any, isList bool, err error) {
	if document.text[0] != '{' {
		return nil, false, nil
	}
	key := flowItemsLine.FindSubmatchIndex(document.text)
	if key == nil || p.anchors.matterTo(document) {
		return nil, false, nil
	}
	const opening, closing = "{\n", `,"` + placeholder + `"]`
	between := slices.Concat([]byte("\n"), document.text[key[2]:key[3]], []byte("}, "+opening))
	head, body := document.cut(key[1] - len(opening))
	var items []any
	rest := body
	for end := bytes.Index(rest.text, between); end >= 0; end = bytes.Index(rest.text, between) {
		item, after := rest.cut(end + len(between) - len(opening))
		converted, err := p.convert(piece{text: slices.Concat([]byte("["), item.text, []byte(placeholder+"]")), line: item.line})
		if err != nil && tooLargeToConvert(rest) {
			return nil, true, err
		}
		if err != nil || !bytes.HasSuffix(converted, []byte(closing)) {
			break
		}
		elements, _ := converted.elements().([]any)
		items, rest = append(items, elements[:len(elements)-1]...), after
	}

	// Empty lines in the items' place keep the line numbers.
	remainder := piece{text: slices.Concat(head.text, []byte(placeholder+","), bytes.Repeat([]byte("\n"), rest.line-body.line), rest.text), line: head.line}
	converted, err := p.convert(remainder)
	if err != nil {
		if tooLargeToConvert(document) {
			return nil, true, err
		}
		return nil, false, nil
	}
	fields, _ := converted.outline().(map[string]any)
	if !holdsPlace(fields[itemsKey]) {
		return nil, false, nil
	}
	p.noteWhatFollows(remainder)
	fields[itemsKey] = withItems(fields[itemsKey], items)
	return fields, true, nil
}
