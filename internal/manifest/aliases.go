package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"

	"go.yaml.in/yaml/v3"
)

const (
	maxAliasBytes = 64 << 20
	// nodeBytes is about what a value costs in memory, beside its text.
	nodeBytes = 64
	// measuring is the size of an anchor whose content is still being measured.
	measuring = -1
)

var errAliasBomb = fmt.Errorf("YAML aliases expand to more than the limit of %d MiB", maxAliasBytes>>20)

// anchors carries a file's anchors from one piece to the next, and bounds what
// aliases expand to. It measures without expanding, so refusing an alias bomb
// takes no more memory than its text.
type anchors struct {
	// remaining is shared by all files of an input.
	remaining *int
	// lastUse is the last line that may have an alias of a name.
	lastUse map[string]int
	defined map[string]anchor
}

type anchor struct {
	node *yaml.Node
	// size is with its own aliases expanded.
	size int
}

func newAnchors(file piece, remaining *int) *anchors {
	a := &anchors{remaining: remaining, lastUse: map[string]int{}, defined: map[string]anchor{}}
	number := file.line
	for line := range bytes.Lines(file.text) {
		for name := range namesAfter('*', line) {
			a.lastUse[name] = number
		}
		number++
	}
	return a
}

// namesAfter gives all that may be anchors or aliases, in comments and text too.
func namesAfter(mark byte, text []byte) iter.Seq[string] {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return func(yield func(string) bool) {
		for i := bytes.IndexByte(text, mark); i >= 0; i = bytes.IndexByte(text, mark) {
			text = text[i+1:]
			if name := text[:len(text)-len(bytes.TrimLeft(text, letters))]; len(name) > 0 && !yield(string(name)) {
				return
			}
		}
	}
}

// matterTo reports whether a piece may define an anchor that is used, or use an earlier one.
func (a *anchors) matterTo(text piece) bool {
	for name := range namesAfter('&', text.text) {
		if a.lastUse[name] >= text.line {
			return true
		}
	}
	return len(a.usedBy(text)) > 0
}

func (a *anchors) usedBy(text piece) map[string]anchor {
	used := map[string]anchor{}
	for name := range namesAfter('*', text.text) {
		if earlier, ok := a.defined[name]; ok {
			used[name] = earlier
		}
	}
	return used
}

// The parser refuses a %YAML 1.2 directive, although it can read such documents.
var versionDirective = regexp.MustCompile(`(?m)^%YAML 1\.2`)

// parse returns a syntax tree whose aliases are finite. Pieces must come in the file's order.
func (a *anchors) parse(text piece) (*yaml.Node, error) {
	// The parser remembers the anchors of earlier documents, so one that is put
	// first declares those of earlier pieces.
	used, stream := a.usedBy(text), []byte("[")
	for name := range used {
		stream = fmt.Appendf(stream, "&%s ~,", name)
	}
	if opensDocument(text.text) {
		stream = fmt.Appendf(stream, "]\n...\n%s", versionDirective.ReplaceAll(text.text, []byte("%YAML 1.1")))
	} else {
		stream = fmt.Appendf(stream, "]\n---\n%s", text.text)
	}
	shift := text.line - 3
	var declarations, document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(stream))
	if err := decoder.Decode(&declarations); err != nil {
		return nil, syntaxError(err, text, shift)
	}
	if err := decoder.Decode(&document); err != nil {
		return nil, syntaxError(err, text, shift)
	}
	sizes := map[*yaml.Node]int{}
	for _, declared := range declarations.Content[0].Content {
		earlier := used[declared.Anchor]
		*declared, sizes[declared] = *earlier.node, earlier.size
	}
	root := document.Content[0]
	_, err := a.measure(root, sizes)
	_, next := text.cut(len(text.text))
	for node := range sizes {
		if a.lastUse[node.Anchor] < next.line {
			delete(a.defined, node.Anchor)
		}
	}
	return root, cmp.Or(err, checkKeys(root, shift))
}

// measure returns a node's expanded size. In YAML an anchor comes before its aliases.
func (a *anchors) measure(node *yaml.Node, sizes map[*yaml.Node]int) (int, error) {
	if node.Kind == yaml.AliasNode {
		size := sizes[node.Alias]
		if size == measuring {
			return 0, errors.New("the YAML alias *" + node.Value + " contains itself")
		}
		if *a.remaining -= size; *a.remaining < 0 {
			return 0, errAliasBomb
		}
		return size, nil
	}
	if node.Anchor != "" {
		sizes[node], a.defined[node.Anchor] = measuring, anchor{node: node}
	}
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		childSize, err := a.measure(child, sizes)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	if a.defined[node.Anchor].node == node { // Else its content has taken the name.
		a.defined[node.Anchor] = anchor{node: node, size: size}
	}
	return size, nil
}
