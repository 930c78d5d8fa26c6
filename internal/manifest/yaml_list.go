package manifest

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
)

// placeholder stands in for the items that have been converted already.
const placeholder = "the-items-before-this-one"

var itemsLine = regexp.MustCompile(`^ *(items|"items"|'items') *:( +#.*| *)\n`)

// YAML ends a line at these too.
const rareLineBreaks = "\u0085\u2028\u2029"

// listOf converts a block sequence, bare or under the key items, an item at a
// time: the parser needs sixty times the size of the text that it is given.
//
// Items are told apart by their indentation. A cut inside quotes or brackets
// leaves a piece that does not parse, and then the rest is converted as a whole.
func (p *parser) listOf(document piece) (list any, isList bool, err error) {
	head, key, body := cutAtItems(document)
	if !startsItem(body.text) || hidesLines(document, body) {
		return nil, false, nil
	}
	var fields map[string]any
	if key != nil {
		converted, err := p.convert(head)
		if err != nil {
			return nil, false, unlessSyntax(err)
		}
		fields, _ = converted.decode().(map[string]any)
		if items, hasItems := fields[itemsKey]; !hasItems || items != nil {
			return nil, false, nil
		}
	}
	items, rest, err := p.leadingItems(body)
	if err != nil {
		return nil, true, err
	}
	start := slices.Concat(key, body.text[:indentation(body.text)], []byte("- "+placeholder+"\n"))
	converted, err := p.convertDocument(piece{text: slices.Concat(start, rest.text), line: rest.line - bytes.Count(start, []byte("\n"))})
	if err != nil {
		return nil, true, err
	}
	tail, isMapping := converted.outline().(map[string]any)
	if !isMapping {
		return withItems(converted.outline(), items), true, nil
	}
	maps.Copy(fields, tail)
	fields[itemsKey] = withItems(fields[itemsKey], items)
	return fields, true, nil
}

// hidesLines reports whether a rare line break starts a line that is not inside an item.
func hidesLines(document, body piece) bool {
	depth := indentation(body.text)
	for _, lineBreak := range rareLineBreaks {
		mark := []byte(string(lineBreak))
		if bytes.Contains(document.text[:len(document.text)-len(body.text)], mark) {
			return true
		}
		for _, line, found := bytes.Cut(body.text, mark); found; _, line, found = bytes.Cut(line, mark) {
			if indentation(line) <= depth && !startsWith(line, "\n") {
				return true
			}
		}
	}
	return false
}

// cutAtItems returns a mapping up to and with the line of its key items, that
// line, and what follows. Without such a line, the body is the whole document.
func cutAtItems(document piece) (head piece, key []byte, body piece) {
	if startsItem(document.text) {
		return piece{}, nil, document
	}
	root := indentation(document.text)
	for offset, line := range document.contentLines() {
		if indentation(line) < root || startsWith(line, "...", "%") {
			break
		}
		if indentation(line) == root && itemsLine.Match(line) {
			head, body = document.cut(offset + len(line))
			if body = body.content(); indentation(body.text) >= root {
				return head, line, body
			}
			break
		}
	}
	return piece{}, nil, document
}

// leadingItems converts each item that another follows, and returns the rest.
func (p *parser) leadingItems(body piece) (items []any, rest piece, err error) {
	rest, depth := body, indentation(body.text)
	for offset, line := range body.contentLines() {
		if offset == 0 || indentation(line) > depth {
			continue
		}
		if indentation(line) < depth || !startsItem(line) {
			break
		}
		item, after := rest.cut(offset - (len(body.text) - len(rest.text)))
		converted, err := p.convert(item)
		if err != nil && tooLargeToConvert(rest) {
			return nil, rest, err
		} else if err != nil {
			return items, rest, unlessSyntax(err)
		}
		items, rest = append(items, converted[len("["):len(converted)-len("]")]), after
	}
	return items, rest, nil
}

// withItems puts items in the placeholder's place, unless a later key has replaced them all.
func withItems(value any, items []any) any {
	if rest, _ := value.([]any); holdsPlace(rest) {
		return append(items, rest[1:]...)
	}
	return value
}

func holdsPlace(value any) bool {
	elements, _ := value.([]any)
	return len(elements) > 0 && decoded(elements[0]) == placeholder
}

func unlessSyntax(err error) error {
	if errors.Is(err, errSyntax) {
		return nil
	}
	return err
}

func indentation(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

func startsItem(line []byte) bool { return startsWith(line[indentation(line):], "- ", "-\n") }
