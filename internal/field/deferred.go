package field

import "encoding/json"

// Deferred stands for an object or a list, and decodes it on first use. It is never
// a scalar or null. The methods of Map see through it, and so does encoding/json.
// Code that looks at the types of values itself must first call Whole.
type Deferred interface {
	// Decode returns the same map[string]any or []any each time, which may hold more Deferreds.
	Decode() any
	json.Marshaler
}

// Whole returns a value with all of it decoded. It replaces each Deferred in place, and changes nothing else.
func Whole(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if _, deferred := inner.(Deferred); deferred {
				value[key] = Whole(inner)
			} else {
				Whole(inner)
			}
		}
	case []any:
		for _, inner := range value {
			Whole(inner)
		}
	case Deferred:
		return Whole(value.Decode())
	}
	return value
}

// as returns the zero T for a value of another type.
func as[T map[string]any | []any](value any) T {
	if deferred, is := value.(Deferred); is {
		value = deferred.Decode()
	}
	typed, _ := value.(T)
	return typed
}
