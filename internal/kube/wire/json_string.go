package wire

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
)

// escapes gives what a backslash and a byte stand for, or 0.
var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (p *parser) string(keep bool) any {
	if !p.take('"') {
		p.fail()
		return nil
	}
	start := p.at
	if p.at = endOfRun(p.raw, start); p.at == len(p.raw) || p.raw[p.at] != '"' {
		return p.escapedString(start, keep)
	}
	if p.at++; !keep {
		return nil
	}
	return p.text(p.raw[start : p.at-1])
}

// escapedString goes on from the first escape, and leaves the rare ones to encoding/json.
func (p *parser) escapedString(start int, keep bool) any {
	simple := true
	for ; p.at+1 < len(p.raw) && p.raw[p.at] == '\\'; p.at = endOfRun(p.raw, p.at+2) {
		simple = simple && escapes[p.raw[p.at+1]] != 0
	}
	if p.at == len(p.raw) || p.raw[p.at] != '"' {
		p.fail()
		return nil
	}
	p.at++
	switch {
	case !simple:
		var text string
		if json.Unmarshal(p.raw[start-1:p.at], &text) != nil {
			p.fail()
		}
		return text
	case keep:
		return Text(unescape(p.raw[start : p.at-1]))
	default:
		return nil
	}
}

func unescape(raw []byte) []byte {
	text := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		if c == '\\' {
			i++
			c = escapes[raw[i]]
		}
		text = append(text, c)
	}
	return text
}

// endOfRun finds the next quote, backslash or control character. It tests eight bytes at a time.
func endOfRun(raw []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(raw); at += 8 {
		word := binary.LittleEndian.Uint64(raw[at:])
		quotes, backslashes := word^(ones*'"'), word^(ones*'\\')
		if found := ((quotes - ones) | (backslashes - ones) | (word - ones*' ')) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(raw) && raw[at] >= ' ' && raw[at] != '"' && raw[at] != '\\' {
		at++
	}
	return at
}
