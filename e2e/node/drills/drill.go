// Package drills plays everyday deploys, good and bad, as a pipeline would, and
// scores the gate that waits for them.
package drills

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

// Drill is a series of deploys to a namespace of its name. The last is scored,
// and those before it set the stage.
type Drill struct {
	Name   string
	Before []Objects
	Deploy Objects
	// Meanwhile runs beside the last deploy's gate.
	Meanwhile []Step
	// Strict asks the gate not to pass on a warning, if it can.
	Strict bool
	Want   Outcome
	// Cause holds patterns that the gate's closing report must all match, in any case.
	Cause []string
}

// Objects are what one revision applies.
type Objects []runtime.Object

// Step is a kubectl command that someone runs in the drill's namespace.
type Step struct {
	// After counts from the step before, or from the start of the gate.
	After   time.Duration
	Kubectl []string
}

// Outcome is what a gate should make of a deploy.
type Outcome int

const (
	// Passes wants exit code 0.
	Passes Outcome = iota
	// Fails wants exit code 1, before the time-out.
	Fails
	// Hangs is for trouble that may end by itself, so a time-out is right too.
	Hangs
)
