package cli

import (
	"cmp"
	"slices"
	"strings"
)

const itemsPerPart = 200

// printInParts prints the encoding of wrap(items), which has the items under
// key. Encoded at once, a long list takes up to a hundred times its size.
func printInParts[Item, Value any](out *console, f format, key string, items []Item, wrap func([]Item) Value) error {
	if len(items) <= itemsPerPart {
		text, err := encode(f, wrap(items))
		out.print(text)
		return err
	}
	opening, separator := key+":\n", ""
	if f == formatJSON {
		opening, separator = `"`+key+`": [`, ","
	}
	// What a second item adds shows where the items end.
	one, err := encode(f, wrap(make([]Item, 1)))
	two, secondErr := encode(f, wrap(make([]Item, 2)))
	if err := cmp.Or(err, secondErr); err != nil {
		return err
	}
	start := strings.LastIndex(one, opening) + len(opening)
	lead, tail := one[:start], one[start+len(two)-len(one)-len(separator):]
	for part := range slices.Chunk(items, itemsPerPart) {
		text, err := encode(f, wrap(part))
		if err != nil {
			return err
		}
		out.print(lead + text[start:len(text)-len(tail)])
		lead = separator
	}
	out.print(tail)
	return nil
}
