package manifest

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	maxAliasBytes = 64 << 20
	// nodeBytes is about what a value costs in memory, beside its text.
	nodeBytes = 64
	// measuring is the size of an anchor whose content is still being measured.
	measuring = -1
)

var errAliasBomb = fmt.Errorf("YAML aliases expand to more than the limit of %d MiB", maxAliasBytes>>20)

// aliasBudget bounds what the aliases of a whole input expand to. It measures
// without expanding, so refusing an alias bomb takes no more memory than its text.
type aliasBudget struct {
	remaining int
	sizes     map[*yaml.Node]int
}

func newAliasBudget() *aliasBudget {
	return &aliasBudget{remaining: maxAliasBytes, sizes: map[*yaml.Node]int{}}
}

func (b *aliasBudget) spend(root *yaml.Node) error {
	_, err := b.measure(root)
	return err
}

// measure returns a node's expanded size. In YAML an anchor comes before its aliases.
func (b *aliasBudget) measure(node *yaml.Node) (int, error) {
	if node.Kind == yaml.AliasNode {
		size := b.sizes[node.Alias]
		if size == measuring {
			return 0, errors.New("the YAML alias *" + node.Value + " contains itself")
		}
		if b.remaining -= size; b.remaining < 0 {
			return 0, errAliasBomb
		}
		return size, nil
	}
	if node.Anchor != "" {
		b.sizes[node] = measuring
	}
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		childSize, err := b.measure(child)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	if node.Anchor != "" {
		b.sizes[node] = size
	}
	return size, nil
}
