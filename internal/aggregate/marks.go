package aggregate

import (
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const configConnectorSuffix = ".cnrm.cloud.google.com"

// Marks are the few annotations of an object that a status depends on.
type Marks struct {
	OwningInventory string
	// Token is the revision that Config Sync applied, and SourceHash what an entry keeps of it.
	Token, SourceHash string
	IgnoreMutation    bool
}

// MarksOf reads the marks from an object's annotations. They are bounded, since every watched object has its own.
func MarksOf(annotations map[string]string) Marks {
	return Marks{
		OwningInventory: groupstatus.Message(annotations[kpt.AnnotationOwningInventory]),
		Token:           groupstatus.Message(annotations[kpt.AnnotationSyncToken]),
		SourceHash:      groupstatus.SourceHash(annotations[kpt.AnnotationSyncToken]),
		IgnoreMutation:  annotations[kpt.AnnotationMutation] == kpt.MutationIgnore,
	}
}

// IsConfigConnector reports whether an API group is one of Config Connector's.
func IsConfigConnector(apiGroup string) bool {
	return strings.HasSuffix(apiGroup, configConnectorSuffix)
}
