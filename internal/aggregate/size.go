package aggregate

import (
	"encoding/json"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// worstEscape is the most that JSON makes of one byte, as in \u003c.
	worstEscape = 6
	// itemOverhead is more than the keys and fixed values of any entry or condition.
	itemOverhead = 300
	// metadataAllowance is what the API server lets annotations take.
	metadataAllowance = 256 * 1024
)

// roughSize is quick, and errs on the large side: it spares ordinary groups
// from being encoded just to be measured.
func roughSize(group *kpt.ResourceGroup, status kpt.ResourceGroupStatus) int {
	size := metadataAllowance + reservedBytes + roughConditions(status.Conditions)
	for _, entry := range status.ResourceStatuses {
		size += roughEntry(entry)
	}
	for _, entry := range status.SubgroupStatuses {
		size += roughEntry(groupstatus.AsMemberEntry(entry))
	}
	if group.Spec.Descriptor != nil {
		size += jsonSize(group.Spec.Descriptor)
	}
	return size
}

// roughEntry covers the entry and the spec's item that it repeats.
func roughEntry(e kpt.ResourceStatus) int {
	identity := len(e.Group) + len(e.Kind) + len(e.Namespace) + len(e.Name)
	return itemOverhead + 2*worstEscape*identity + roughConditions(e.Conditions)
}

func roughConditions(conditions []kpt.Condition) int {
	size := 0
	for _, c := range conditions {
		size += itemOverhead + worstEscape*(len(c.Type)+len(c.Reason)+len(c.Message))
	}
	return size
}

func jsonSize[T any](value *T) int {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // API types always encode.
	return len(encoded)
}
