package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// plainText returns data as UTF-8 with LF line ends and no byte-order mark.
func plainText(data []byte, note func(text string)) ([]byte, error) {
	foreign := foreignEncoding(data)
	if foreign != nil {
		var err error
		if data, err = foreign.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("cannot decode the text: %w", err)
		}
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	data = bytes.TrimSuffix(data, []byte("\x1a")) // The end-of-file mark of Windows' copy command.
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("this is binary data or a mixture of encodings, not YAML or JSON")
	}
	if foreign == unicode.UTF8 {
		// Guessing the code page would give other text than kubectl sends.
		note("some bytes are not UTF-8, and as in kubectl they become U+FFFD: save the file as UTF-8")
	}
	data = replace(data, "\r\r\n", "\n")
	data = replace(data, "\r\n", "\n")
	data = replace(data, "\r", "\n")
	// Files that were joined with cat keep their byte-order marks.
	return replace(data, "\n"+byteOrderMark, "\n"), nil
}

// foreignEncoding returns nil for valid UTF-8. A manifest starts with an ASCII
// character, so zero bytes identify UTF-16 or UTF-32 even without a byte-order mark.
func foreignEncoding(data []byte) encoding.Encoding {
	var head [4]byte
	if copy(head[:], data) < len(head) {
		head[2], head[3] = 1, 1
	}
	switch {
	case len(data) < 2:
		return nil
	case head[0] == 0 && head[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case head[2] == 0 && head[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case head[0] == 0, head[0] == 0xfe && head[1] == 0xff:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case head[1] == 0, head[0] == 0xff && head[1] == 0xfe:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return nil
	default:
		return unicode.UTF8
	}
}

// replace copies data only if there is something to replace.
func replace(data []byte, from, to string) []byte {
	if !bytes.Contains(data, []byte(from)) {
		return data
	}
	return bytes.ReplaceAll(data, []byte(from), []byte(to))
}
