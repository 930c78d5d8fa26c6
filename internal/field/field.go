// Package field reads decoded JSON without copying it. A value of the wrong
// type reads as absent, so no caller can panic on an oddly typed status.
// A nested value may be Deferred.
package field

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Map is a JSON object. A nil Map is an empty one.
type Map map[string]any

// Map returns the object at path.
func (m Map) Map(path ...string) Map {
	for _, key := range path {
		m = as[map[string]any](m[key])
	}
	return m
}

// Maps returns the objects in the list at key.
func (m Map) Maps(key string) []Map {
	list := as[[]any](m[key])
	maps := make([]Map, 0, len(list))
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			maps = append(maps, item)
		}
	}
	return maps
}

// Strings returns the strings in the list at key.
func (m Map) Strings(key string) (texts []string) {
	list := as[[]any](m[key])
	for _, item := range list {
		if s, ok := item.(string); ok {
			texts = append(texts, s)
		}
	}
	return texts
}

// String returns the first non-empty string at one of keys.
func (m Map) String(keys ...string) string {
	for _, key := range keys {
		if s, _ := m[key].(string); s != "" {
			return s
		}
	}
	return ""
}

// Bool returns the boolean at key, which may be spelled as a string.
func (m Map) Bool(key string) (value, ok bool) {
	switch v := m[key].(type) {
	case bool:
		return v, true
	case string:
		value = strings.EqualFold(v, "true")
		return value, value || strings.EqualFold(v, "false")
	}
	return false, false
}

// True reports whether key holds true.
func (m Map) True(key string) bool {
	value, _ := m.Bool(key)
	return value
}

// Int returns the whole number at key, which may be spelled as a string of digits.
func (m Map) Int(key string) (int64, bool) {
	switch v := m[key].(type) {
	case int64:
		return v, true
	case int:
		return int64(v), true
	case int32:
		return int64(v), true
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<62 {
			return int64(v), true
		}
	case json.Number:
		n, err := v.Int64()
		return n, err == nil
	case string:
		if n, err := strconv.ParseUint(v, 10, 63); err == nil {
			return int64(n), true
		}
	}
	return 0, false
}

// IntOr returns the whole number at key, or else fallback.
func (m Map) IntOr(key string, fallback int64) int64 {
	if n, ok := m.Int(key); ok {
		return n
	}
	return fallback
}

// Time returns the RFC 3339 time at key, or the zero time.
func (m Map) Time(key string) time.Time {
	t, err := time.Parse(time.RFC3339, m.String(key))
	if err != nil {
		return time.Time{}
	}
	return t.UTC()
}

// Keys returns the keys in order, so that a verdict never depends on map order.
func (m Map) Keys() []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
