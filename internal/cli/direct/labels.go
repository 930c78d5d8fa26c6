package direct

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"rollcall.dev/rollcall/internal/ownerlabels"
)

// labelsAskedFor are the keys that the user shows or selects by. A computed group would have no label otherwise.
func labelsAskedFor(shown []string, selector string) ownerlabels.Keys {
	keys := slices.Clone(shown)
	requirements, _ := labels.ParseToRequirements(selector) // The command has refused one that is invalid.
	for _, requirement := range requirements {
		keys = append(keys, requirement.Key())
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), ownerlabels.IsReserved)
}
