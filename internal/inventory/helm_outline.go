package inventory

import (
	"bytes"
	"slices"
)

// namingKeys are those of an object that say which it is, or which it lists.
var namingKeys = []string{"apiVersion", "kind", "metadata", "items"}

// outline returns a document without what lies under its other keys, and under those
// of a list's items. That is nearly all of a CRD, and parsing it would cost a hundred
// times its size. It is empty if there are only comments. It reports false unless the
// document is plain block YAML, in which indentation alone tells what belongs to what.
func outline(document []byte) (_ []byte, ok bool) {
	var kept []byte
	var object, item blockMapping
	for line := range bytes.Lines(document) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		afterDash, isEntry := bytes.CutPrefix(content, []byte("- "))
		ok = true
		switch {
		case len(bytes.TrimSpace(content)) == 0 || content[0] == '#':
		case indent == 0 && !isEntry:
			ok, item = object.enter(content), blockMapping{}
		case object.key != "items":
			ok = object.entered
		case isEntry && (!item.entered || indent+len("- ") == item.indent):
			item = blockMapping{indent: indent + len("- ")}
			if ok = item.enter(afterDash); item.key == "" {
				kept = append(append(kept, line[:item.indent]...), '\n')
			}
		case !item.entered || indent < item.indent:
			ok = false
		case indent == item.indent && !isEntry:
			ok = item.enter(content)
		}
		if !ok || len(kept)+len(line) > maxDocumentBytes {
			return nil, false
		}
		if object.key != "" && (!item.entered || item.key != "") {
			kept = append(kept, line...)
		}
	}
	// An alias could mean an anchor that was left out.
	mayHaveAlias := bytes.ContainsRune(kept, '&') && bytes.ContainsRune(kept, '*')
	return kept, !mayHaveAlias && (!object.entered || slices.Contains(object.seen, "kind"))
}

// blockMapping follows the keys of one object.
type blockMapping struct {
	indent  int
	entered bool
	// key is the present one if it is a naming key, and seen has all such so far.
	key  string
	seen []string
}

// enter takes a line that must start with a plain key. A naming key that comes
// twice is refused: one of the two may be text within quotes.
func (m *blockMapping) enter(line []byte) (ok bool) {
	key, value, found := bytes.Cut(line, []byte(":"))
	if !found || len(key) == 0 || bytes.ContainsFunc(key, notInKey) || len(value) > 0 && value[0] > ' ' {
		return false
	}
	m.entered, m.key = true, ""
	for _, naming := range namingKeys {
		if string(key) == naming {
			ok = !slices.Contains(m.seen, naming)
			m.key, m.seen = naming, append(m.seen, naming)
			return ok
		}
	}
	return true
}

func notInKey(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
}
