package groupstatus

import (
	"time"

	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// Past is what a group's history says about its present. Its JSON form is part of the plugin's output.
type Past struct {
	// LastChange is the newest rollout, if there is one.
	LastChange *rollcall.HistoryEntry `json:"lastChange,omitempty"`
	// Failures counts the failed rollouts and outages before the present trouble, since the oldest entry.
	Failures int       `json:"failures"`
	Since    time.Time `json:"since"`
	// SameCause counts those with the object and reason of the present trouble.
	SameCause   int       `json:"sameCause"`
	LastFailure time.Time `json:"lastFailure,omitzero"`
}
