package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
)

// piece is a run of a file's lines.
type piece struct {
	text []byte
	// line is the number of the first.
	line int
}

// cut returns what comes before an offset, and the rest.
func (p piece) cut(offset int) (before, after piece) {
	return piece{text: p.text[:offset], line: p.line}, piece{text: p.text[offset:], line: p.line + bytes.Count(p.text[:offset], []byte("\n"))}
}

// contentLines gives each line that is not blank or a comment, with its offset.
func (p piece) contentLines() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		offset := 0
		for line := range bytes.Lines(p.text) {
			if !isBlank(line) && !yield(offset, line) {
				return
			}
			offset += len(line)
		}
	}
}

// content starts at the first line that is not blank or a comment.
func (p piece) content() piece {
	for offset := range p.contentLines() {
		_, content := p.cut(offset)
		return content
	}
	return piece{}
}

func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\n")
	return len(line) == 0 || line[0] == '#'
}

func startsWith(text []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) })
}

func isDirective(line []byte) bool { return startsWith(line, "%YAML ", "%TAG ") }

// opensDocument reports whether a line is more than a separator, as "--- {a: b}" is.
func opensDocument(line []byte) bool { return isDirective(line) || startsWith(line, "--- ", "---\t") }

// documentsOf splits at kubectl's separators. Its own reader would copy each
// document, lose the line numbers, and refuse a directive or text after a ---.
func documentsOf(rest piece) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		end, separated, inDirectives := 0, false, false
		for line := range bytes.Lines(rest.text) {
			separates := startsWith(line, "---") && isBlank(bytes.TrimSpace(line[len("---"):]))
			if inDirectives || (!separates && !opensDocument(line)) {
				end += len(line)
				inDirectives = inDirectives && !startsWith(line, "---")
				continue
			}
			var document piece
			document, rest = rest.cut(end)
			if (separated || document.content().text != nil) && !yield(document) {
				return
			}
			end, separated, inDirectives = len(line), true, isDirective(line)
			if separates {
				_, rest = rest.cut(end)
				end = 0
			}
		}
		// kubectl ends the last line, which shows in a block of text.
		if !bytes.HasSuffix(rest.text, []byte("\n")) {
			rest.text = append(slices.Clip(rest.text), '\n')
		}
		yield(rest)
	}
}

// helmNotice is what Helm prints ahead of a chart that it pulls from a registry.
var helmNotice = regexp.MustCompile(`\A(((Pulled|Digest): \S+|\S+ contains an underscore\.\n\n(.+\n){0,5}.*registry\.|#.*|) *\n)+\z`)

func (p *parser) parseYAML(file piece) error {
	p.anchors = newAnchors(file, p.aliasBytes)
	for text := range documentsOf(file) {
		p.documents++
		content := text.content()
		if content.text == nil || helmNotice.Match(content.text) {
			continue
		}
		at := origin{file: p.file, document: p.documents}
		value, err := p.valueOf(content)
		if err != nil {
			return at.errorf("%w", err)
		}
		p.noteSecondKind(content)
		at.line = content.line
		if err := p.visit(document{origin: at, value: value}); err != nil {
			return err
		}
	}
	return nil
}

// largeDocument is the size from which JSON among YAML is worth telling apart.
const largeDocument = 1 << 20

func (p *parser) valueOf(document piece) (any, error) {
	if len(document.text) > largeDocument && json.Valid(document.text) {
		return rawJSON(bytes.TrimSpace(document.text)).outline(), nil
	}
	if list, isList, err := p.flowListOf(document); isList {
		return list, err
	}
	if list, isList, err := p.listOf(document); isList || err != nil {
		return list, err
	}
	converted, err := p.convertDocument(document)
	if err != nil {
		return nil, err
	}
	return converted.outline(), nil
}

// noteSecondKind points out two objects with no --- between them.
func (p *parser) noteSecondKind(document piece) {
	seen := false
	for offset, line := range document.contentLines() {
		if !startsWith(line, "kind:") {
			continue
		}
		if seen {
			_, second := document.cut(offset)
			p.noteLine(second.line, `the key "kind" appears twice, and as in kubectl the last one counts: is a --- missing between two objects?`)
			return
		}
		seen = true
	}
}

func (p *parser) noteLine(line int, text string) {
	p.note(fmt.Sprintf("%s: document %d: line %d: %s", p.file, p.documents, line, text))
}
