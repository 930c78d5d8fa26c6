package reflector

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const readSize = 4 << 10

var errNotJSON = errors.New("the answer is not the JSON that was expected")

// scanner cuts JSON into its values, and does not check what is inside them.
// Unlike a json.Decoder it has no limit on depth, so no object can hide those after it.
type scanner struct {
	// from is nil if unread has it all.
	from io.Reader
	// unread lies in buffer, unless from is nil.
	buffer, unread []byte
	err            error
}

// fill reads more, and may move what is unread.
func (s *scanner) fill() error {
	if s.from == nil {
		return io.EOF
	}
	if cap(s.unread)-len(s.unread) < readSize {
		s.buffer = slices.Grow(s.buffer[:0], 2*len(s.unread)+readSize)
		s.unread = append(s.buffer, s.unread...)
	}
	for s.err == nil {
		var n int
		if n, s.err = s.from.Read(s.unread[len(s.unread):cap(s.unread)]); n > 0 {
			s.unread = s.unread[:len(s.unread)+n]
			return nil
		}
	}
	return s.err
}

// peek skips spaces. At the end of the input it returns io.EOF.
func (s *scanner) peek() (byte, error) {
	for {
		if s.unread = bytes.TrimLeft(s.unread, " \t\r\n"); len(s.unread) > 0 {
			return s.unread[0], nil
		}
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
}

// take consumes the next byte if it is the wanted one.
func (s *scanner) take(wanted byte) (bool, error) {
	next, err := s.peek()
	if err != nil || next != wanted {
		return false, cutShort(err)
	}
	s.unread = s.unread[1:]
	return true, nil
}

func (s *scanner) expect(wanted byte) error {
	if taken, err := s.take(wanted); taken || err != nil {
		return err
	}
	return errNotJSON
}

// value consumes the next value. The result is valid until the scanner is used again.
func (s *scanner) value() ([]byte, error) {
	if _, err := s.peek(); err != nil {
		return nil, cutShort(err)
	}
	var end valueEnd
	for !end.find(s.unread) {
		if err := s.fill(); err != nil {
			return nil, cutShort(err)
		}
	}
	if end.at == 0 {
		return nil, errNotJSON
	}
	value := s.unread[:end.at:end.at]
	s.unread = s.unread[end.at:]
	return value, nil
}

func (s *scanner) skip() error {
	_, err := s.value()
	return err
}

// fields consumes an object. The function must consume each field's value. Escapes in a name stay as they are.
func (s *scanner) fields(each func(name string) error) error {
	return s.sequence('{', '}', func() error {
		quoted, err := s.value()
		if err != nil {
			return err
		}
		if quoted[0] != '"' {
			return errNotJSON
		}
		name := string(quoted[1 : len(quoted)-1])
		if err := s.expect(':'); err != nil {
			return err
		}
		return each(name)
	})
}

// elements consumes an array, or null. The function must consume each element.
func (s *scanner) elements(each func() error) error {
	if next, _ := s.peek(); next != 'n' {
		return s.sequence('[', ']', each)
	}
	if value, err := s.value(); err != nil || string(value) == "null" {
		return err
	}
	return errNotJSON
}

func (s *scanner) sequence(opening, closing byte, each func() error) error {
	err := s.expect(opening)
	for first := true; err == nil; first = false {
		var closed bool
		if closed, err = s.take(closing); closed || err != nil {
			break
		}
		if !first {
			err = s.expect(',')
		}
		if err == nil {
			err = each()
		}
	}
	return err
}

// fieldsOf calls a function with each field of an object that is in memory.
func fieldsOf(object []byte, each func(name string, value []byte)) error {
	s := scanner{unread: object}
	return s.fields(func(name string) error {
		value, err := s.value()
		if err == nil {
			each(name, value)
		}
		return err
	})
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// valueEnd is the search for the end of a value, which goes on as more of it arrives.
type valueEnd struct {
	at, depth int
	inString  bool
}

func (e *valueEnd) find(data []byte) bool {
	for e.at < len(data) {
		if e.inString {
			if e.inString = !e.leaveString(data); !e.inString && e.depth == 0 {
				return true
			}
			continue
		}
		switch data[e.at] {
		case '"':
			if e.inString = true; e.depth == 0 && e.at > 0 {
				return true
			}
		case '{', '[':
			e.depth++
		case '}', ']':
			if e.depth == 0 {
				return true
			}
			if e.depth--; e.depth == 0 {
				e.at++
				return true
			}
		case ',', ':', ' ', '\t', '\r', '\n':
			if e.depth == 0 {
				return true
			}
		}
		e.at++
	}
	return false
}

// leaveString moves past the next quote, and reports whether that ends the string.
func (e *valueEnd) leaveString(data []byte) bool {
	quote := bytes.IndexByte(data[e.at:], '"')
	if quote < 0 {
		e.at = len(data)
		return false
	}
	before := data[:e.at+quote]
	e.at += quote + 1
	backslashes := len(before) - len(bytes.TrimRight(before, `\`))
	return backslashes%2 == 0
}
