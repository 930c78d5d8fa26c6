package inventory

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxFieldBytes is more than any name, version or path in a release takes.
const maxFieldBytes = 1024

// jsonText is a JSON string that is unescaped where it stands, so that a release
// is in memory only once. Decoding overwrites the JSON, and keeps pointing into it.
type jsonText []byte

var escaped = [...]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// UnmarshalJSON relies on the decoder having checked the syntax.
func (t *jsonText) UnmarshalJSON(value []byte) error {
	if string(value) == "null" {
		return nil
	}
	if value[0] != '"' {
		return errors.New("not a string")
	}
	rest := value[1 : len(value)-1]
	text := rest[:0]
	for {
		plain, escape, found := bytes.Cut(rest, []byte{'\\'})
		switch text = append(text, plain...); {
		case !found:
			*t = text
			return nil
		case escape[0] == 'u':
			var r rune
			r, rest = cutCodePoint(escape[1:])
			text = utf8.AppendRune(text, r)
		default:
			text, rest = append(text, escaped[escape[0]]), escape[1:]
		}
	}
}

// cutCodePoint reads the digits after \u, and the second half of a surrogate pair.
func cutCodePoint(digits []byte) (_ rune, rest []byte) {
	unit := func(digits []byte) rune {
		number, _ := strconv.ParseUint(string(digits[:4]), 16, 16)
		return rune(number)
	}
	first, rest := unit(digits), digits[4:]
	if utf16.IsSurrogate(first) && bytes.HasPrefix(rest, []byte(`\u`)) {
		if pair := utf16.DecodeRune(first, unit(rest[2:])); pair != utf8.RuneError {
			return pair, rest[6:]
		}
	}
	return first, rest
}

// String copies at most maxFieldBytes.
func (t jsonText) String() string {
	return strings.ToValidUTF8(string(t[:min(len(t), maxFieldBytes)]), "")
}
