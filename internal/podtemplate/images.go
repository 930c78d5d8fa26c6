package podtemplate

import (
	"iter"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
)

const (
	imageSeparator = "\x00"
	maxContainers  = 20
	maxImageBytes  = 512
)

// Images are those of a template's first containers. They are packed into one
// string, since every watched workload has them, and they must compare with ==.
type Images string

func imagesOf(containers []field.Map) Images {
	var parts []string
	for _, container := range containers[:min(len(containers), maxContainers)] {
		for _, part := range []string{container.String("name"), container.String("image")} {
			parts = append(parts, strings.ToValidUTF8(strings.ReplaceAll(part[:min(len(part), maxImageBytes)], imageSeparator, ""), ""))
		}
	}
	return Images(strings.Join(parts, imageSeparator))
}

// All yields each container's name and image.
func (i Images) All() iter.Seq2[string, string] {
	return func(yield func(name, image string) bool) {
		for pair := range slices.Chunk(strings.Split(string(i), imageSeparator), 2) {
			if len(pair) < 2 || !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}
