// Package words reads the English in a status: phases, reasons, condition
// types and field names, in whatever case style they are written.
package words

import (
	"slices"
	"strings"
)

// maxPhrase bounds the work on a long message; its start says what it is about.
const maxPhrase = 160

// Split returns the lower-case words of a phrase in CamelCase, snake_case,
// kebab-case or prose. An acronym is one word: "DNSReady" is "dns", "ready".
func Split(phrase string) []string {
	phrase = phrase[:min(len(phrase), maxPhrase)]
	lower := toLower(phrase)
	words := make([]string, 0, 4)
	start := 0
	for i := 0; i <= len(phrase); i++ {
		gap := i == len(phrase) || !isLower(lower[i])
		if !gap && !startsWord(phrase, i) {
			continue
		}
		if i > start {
			words = append(words, lower[start:i])
		}
		start = i
		if gap {
			start++
		}
	}
	return words
}

func startsWord(s string, i int) bool {
	return i > 0 && isUpper(s[i]) && (isLower(s[i-1]) || i+1 < len(s) && isLower(s[i+1]))
}

// toLower keeps every byte's offset, which strings.ToLower does not.
func toLower(s string) string {
	var buffer [maxPhrase]byte
	for i := range len(s) {
		buffer[i] = s[i]
		if isUpper(s[i]) {
			buffer[i] += 'a' - 'A'
		}
	}
	return string(buffer[:len(s)])
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// Set is a set of words.
type Set map[string]bool

// SetOf returns the set of the words in a list separated by white space.
func SetOf(list string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// HasAny reports whether one of words is in the set.
func (s Set) HasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// IsPlain reports whether a phrase has nothing that Split drops but gaps, as "Ready (0/3)" and "!Ready" have.
func IsPlain(phrase string) bool {
	return len(phrase) <= maxPhrase && !strings.ContainsFunc(toLower(phrase), func(r rune) bool {
		return (r < 'a' || r > 'z') && !strings.ContainsRune(" _-.", r)
	})
}
