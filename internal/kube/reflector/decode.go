package reflector

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	kjson "sigs.k8s.io/json"
)

// ReasonUndecodable is the reason of an object that the API server stores, but that does not fit its Go type.
const ReasonUndecodable = "Undecodable"

// DecodeError says what an object lacks that was only decoded in part.
type DecodeError struct {
	// Fields are the paths, one or two names long, of what was left out.
	Fields []string
	cause  error
}

func (e *DecodeError) Error() string {
	return fmt.Sprintf("its %.100s cannot be decoded: %.200s", e.Fields[0], e.cause)
}

// Within reports whether all that was left out lies at or below one of the paths.
func (e *DecodeError) Within(paths ...string) bool {
	return !slices.ContainsFunc(e.Fields, func(field string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(field+".", path+".") })
	})
}

// Harmless reports whether only the record of who wrote which field was left out.
func (e *DecodeError) Harmless() bool { return e.Within("metadata.managedFields") }

// Decode returns the object, or as much of it as can be decoded and what it lacks.
// The error is for input that does not even name an object.
func Decode[O any, PO pointerTo[O]](raw []byte) (PO, *DecodeError, error) {
	object := PO(new(O))
	err := kjson.UnmarshalCaseSensitivePreserveInts(raw, object)
	if err == nil {
		return object, nil, nil
	}
	lacks := &DecodeError{}
	object = PO(new(O))
	if kjson.UnmarshalCaseSensitivePreserveInts(salvage[O](raw, lacks), object) != nil || object.GetName() == "" || lacks.cause == nil {
		return nil, nil, err
	}
	return object, lacks, nil
}

// DecodeList returns as much as can be decoded of each object in one page of a list.
func DecodeList[O any, PO pointerTo[O]](raw []byte) (objects []O, err error) {
	feed := NewLenientFeed(nil, Target{}, func(object PO, _ *DecodeError) PO { return object })
	_, err = feed.readPage(bytes.NewReader(raw), func(_ types.NamespacedName, object PO) { objects = append(objects, *object) })
	return objects, err
}

// salvage returns an object without the fields that do not fit an O, or nil if it is no object.
func salvage[O any](raw []byte, lacks *DecodeError) []byte {
	try := func(field string) error {
		return kjson.UnmarshalCaseSensitivePreserveInts([]byte("{"+field+"}"), new(O))
	}
	leaveOut := func(path string, err error) {
		if lacks.Fields = append(lacks.Fields, path); lacks.cause == nil {
			lacks.cause = err
		}
	}
	var kept []string
	if fieldsOf(raw, func(name string, value []byte) {
		whole := jsonField(name, string(value))
		err := try(whole)
		if err == nil {
			kept = append(kept, whole)
			return
		}
		if try(jsonField(name, "{}")) != nil || value[0] != '{' {
			leaveOut(name, err)
			return
		}
		var parts []string
		if fieldsOf(value, func(inner string, value []byte) {
			part := jsonField(inner, string(value))
			if err := try(jsonField(name, "{"+part+"}")); err != nil {
				leaveOut(name+"."+inner, err)
			} else {
				parts = append(parts, part)
			}
		}) != nil {
			leaveOut(name, err)
		}
		kept = append(kept, jsonField(name, "{"+strings.Join(parts, ",")+"}"))
	}) != nil {
		return nil
	}
	return []byte("{" + strings.Join(kept, ",") + "}")
}

func jsonField(name, value string) string { return `"` + name + `":` + value }
