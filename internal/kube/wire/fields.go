package wire

import (
	"errors"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed is for protobuf that no API server would send.
var ErrMalformed = errors.New("the answer is not the protobuf that was expected")

// Field is one field of a protobuf message.
type Field struct {
	Number int
	// Bytes is set for a string or a message, and Int for a number.
	Bytes []byte
	Int   uint64
	kind  protowire.Type
}

// cut splits off a message's first field. Its Number is 0 if it is malformed.
func cut(message []byte) (f Field, rest []byte) {
	// Most fields are short strings or messages with a low number.
	if len(message) >= 2 && message[0]&0x87 == byte(protowire.BytesType) && message[1] < 0x80 && int(message[1]) <= len(message)-2 {
		end := 2 + int(message[1])
		return Field{Number: int(message[0] >> 3), Bytes: message[2:end], kind: protowire.BytesType}, message[end:]
	}
	number, kind, n := protowire.ConsumeTag(message)
	if n < 0 {
		return Field{}, nil
	}
	f, message = Field{Number: int(number), kind: kind}, message[n:]
	switch kind {
	case protowire.BytesType:
		f.Bytes, n = protowire.ConsumeBytes(message)
	case protowire.VarintType:
		f.Int, n = protowire.ConsumeVarint(message)
	default:
		n = protowire.ConsumeFieldValue(number, kind, message)
	}
	if n < 0 {
		return Field{}, nil
	}
	return f, message[n:]
}

// Each calls a function with each field of a message.
func Each(message []byte, each func(Field)) error {
	for len(message) > 0 {
		var f Field
		if f, message = cut(message); f.Number == 0 {
			return ErrMalformed
		}
		each(f)
	}
	return nil
}

// Find returns a message's first field with a number, or the zero Field.
func Find(message []byte, number int) Field {
	for len(message) > 0 {
		var f Field
		if f, message = cut(message); f.Number == number {
			return f
		}
	}
	return Field{}
}

// Time reads a metav1.Time.
func Time(message []byte) time.Time {
	if len(message) == 0 {
		return time.Time{}
	}
	return time.Unix(int64(Find(message, 1).Int), 0)
}
