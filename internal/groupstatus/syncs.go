package groupstatus

// Syncs is what a mirror must remember of a source that shows only its last
// operation. It is stored with the source's verdict, and readers need none of it.
type Syncs struct {
	// Rendered is a digest of the last settings whose manifests could be loaded.
	Rendered string `json:"rendered,omitempty"`
	// Full is the start of an operation that was requested as a full sync, and is shown as something less.
	Full string `json:"full,omitempty"`
	// Failure is the last full sync, if that failed.
	Failure FailedSync `json:"failure,omitzero"`
}

// FailedSync is a sync that failed, for good or until its next retry.
type FailedSync struct {
	// ID tells operations apart.
	ID string `json:"id"`
	// Revision, and the digest Settings, say what it was to apply.
	Revision string `json:"revision,omitempty"`
	Settings string `json:"settings,omitempty"`
	// Successes counts the full syncs that had succeeded before it.
	Successes int64 `json:"successes,omitempty"`
	// Object is the first hook or object that failed.
	Object  string `json:"object,omitempty"`
	Message string `json:"message,omitempty"`
	// HooksOwed is true if it, or a failed sync before it, left objects in the cluster that their hooks have not passed.
	HooksOwed bool `json:"hooksOwed,omitempty"`
}
