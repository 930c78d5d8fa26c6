package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
)

// maxDepth is well short of what the plain decoder refuses, wherever in an object the count starts.
const maxDepth = 9000

var errUnusualJSON = errors.New("the JSON is malformed, or unusually deep")

// place is where in an object a value lies, which decides whether it is deferred.
type place uint8

const (
	elsewhere place = iota
	atRoot
	inMetadata
	inSpec
	inManagedFields
)

// below returns the place of a field. To defer JSON is to scan it twice, so that is for bulk which is seldom read.
func (p place) below(key string) (below place, deferred bool) {
	switch {
	case p == atRoot && key == "metadata":
		return inMetadata, false
	case p == atRoot && key == "spec":
		return inSpec, false
	case p == inMetadata && key == "managedFields":
		return inManagedFields, true
	default:
		return elsewhere, p == inSpec || p == inManagedFields
	}
}

// JSON decodes an object. It checks the syntax of all of it at once.
func (d *Decoder) JSON(raw []byte) map[string]any {
	object, ok := d.json(raw, atRoot).(map[string]any)
	if !ok {
		d.doubt(errUnusualJSON)
	}
	return object
}

func (d *Decoder) json(raw []byte, at place) any {
	p := parser{Decoder: d, raw: raw}
	value := p.value(at, true)
	if p.peek(); p.at < len(raw) {
		p.fail()
	}
	return value
}

// parser only checks the syntax of a value that it is not told to keep.
type parser struct {
	*Decoder
	raw       []byte
	at, depth int
}

// fail moves to the end, which stops every loop.
func (p *parser) fail() {
	p.doubt(errUnusualJSON)
	p.at = len(p.raw)
}

// peek skips spaces, and returns 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.raw); p.at++ {
		if c := p.raw[p.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *parser) take(wanted byte) bool {
	if p.peek() != wanted {
		return false
	}
	p.at++
	return true
}

func (p *parser) value(at place, keep bool) any {
	switch p.peek() {
	case '"':
		return p.string(keep)
	case '{':
		return p.object(at, keep)
	case '[':
		return p.list(at, keep)
	case 't':
		return p.literal("true", true)
	case 'f':
		return p.literal("false", false)
	case 'n':
		return p.literal("null", nil)
	default:
		return p.number()
	}
}

// open enters an object or a list, and reports whether it has any content.
func (p *parser) open(closing byte) bool {
	if p.at++; p.take(closing) {
		return false
	}
	if p.depth++; p.depth > maxDepth {
		p.fail()
	}
	return true
}

// more reports whether another field or element follows.
func (p *parser) more(closing byte) bool {
	if p.take(',') {
		return true
	}
	if p.depth--; !p.take(closing) {
		p.fail()
	}
	return false
}

func (p *parser) object(at place, keep bool) (object map[string]any) {
	if keep {
		object = p.newMap()
	}
	for more := p.open('}'); more; more = p.more('}') {
		key, _ := p.string(keep).(string)
		if !p.take(':') {
			p.fail()
		}
		if !keep {
			p.value(elsewhere, false)
			continue
		}
		below, deferred := at.below(key)
		if first := p.peek(); deferred && (first == '{' || first == '[') {
			start := p.at
			p.value(elsewhere, false)
			object[key] = p.postpone(part{raw: p.raw[start:p.at], place: below})
		} else {
			object[key] = p.value(below, true)
		}
	}
	return object
}

func (p *parser) list(at place, keep bool) any {
	from := len(p.pending)
	for more := p.open(']'); more; more = p.more(']') {
		if element := p.value(at, keep); keep {
			p.pending = append(p.pending, element)
		}
	}
	if !keep {
		return nil
	}
	return p.newList(from)
}

func (p *parser) literal(word string, value any) any {
	if !bytes.HasPrefix(p.raw[p.at:], []byte(word)) {
		p.fail()
		return nil
	}
	p.at += len(word)
	return value
}

// number gives an int64 where that fits, as apimachinery does.
func (p *parser) number() any {
	start, whole := p.at, int64(0)
	for ; p.at < len(p.raw) && p.raw[p.at]-'0' <= 9; p.at++ {
		whole = 10*whole + int64(p.raw[p.at]-'0')
	}
	digits := p.at - start
	for p.at < len(p.raw) && bytes.IndexByte([]byte("0123456789+-.eE"), p.raw[p.at]) >= 0 {
		p.at++
	}
	text := p.raw[start:p.at]
	if digits == len(text) && (digits == 1 || digits > 1 && digits <= 18 && text[0] != '0') {
		return whole
	}
	float, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !json.Valid(text) {
		p.fail()
	}
	if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return whole
	}
	return float
}
