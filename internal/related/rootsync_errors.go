package related

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// errorClass says what an error of Config Sync's means for the revision. The worst is highest.
type errorClass int

const (
	// awaitsDependency is an object that was skipped until another is ready or gone.
	awaitsDependency errorClass = iota
	// passingFault is not known to be the revision's doing.
	passingFault
	revisionFails
)

// Config Sync's codes, which it prints after KNV.
const (
	codeFetch = "2004"
	codeApply = "2009"
)

// passingCodes are the errors that Config Sync's reference lays to the cluster or to
// Config Sync itself: of the API server, the operating system, a fight with another
// controller, a concurrent change, the renderer's pod, and the transient and internal ones.
var passingCodes = []string{"2002", "2003", "2005", "2008", "2015", "2016", "9998"}

// stageSync is the reason of the Syncing condition from when an apply is reported.
const stageSync = "Sync"

// writeConflict is how the API server refuses a write over an older version, as of the inventory.
const writeConflict = "the object has been modified; please apply your changes to the latest version"

var (
	// skippedForDependency is how the applier words a skip that a retry can mend.
	// If the other object has failed, it has an error or a verdict of its own.
	skippedForDependency = regexp.MustCompile(`^(KNV\d+: )?skipped (apply|delete) of [^\n]*: dependen(cy|t) (apply|delete) (actuation|reconcile) \w+: `)
	helpLink             = regexp.MustCompile(`\s*For more information, see \S+\s*$`)
)

type syncError struct {
	class         errorClass
	code, message string
	objects       []kpt.ObjectRef
}

// syncErrors returns the errors that stand at a revision. Each stage keeps its
// errors until it gets to the next one.
func syncErrors(o field.Object, revision string) (errs []syncError) {
	syncing := o.Condition("Syncing")
	for _, name := range []string{"source", "rendering", "sync"} {
		stage := o.Status.Map(name)
		commit := stage.String("commit")
		if commit != "" && commit != revision {
			continue
		}
		for _, raw := range stage.Maps("errors") {
			err := readSyncError(raw)
			// A revision that has been read before is not why a fetch fails.
			outage := err.code == codeFetch && commit == o.Status.Map("sync").String("commit")
			// In the middle of an apply, only the applier's errors are surely about it.
			carriedOver := name == "sync" && err.code != codeApply && syncing.Truth == field.True && syncing.Reason == stageSync &&
				o.Status.String("lastSyncedCommit") != revision
			if err.class == revisionFails && (commit == "" || outage || carriedOver) {
				err.class = passingFault
			}
			errs = append(errs, err)
		}
	}
	return errs
}

func readSyncError(raw field.Map) syncError {
	code, text := raw.String("code"), raw.String("errorMessage")
	err := syncError{class: revisionFails, code: code, message: cmp.Or(oneLine(helpLink.ReplaceAllString(text, "")), "KNV"+code)}
	switch {
	case slices.Contains(passingCodes, code), code == codeApply && len(raw.Maps("errorResources")) == 0 && strings.Contains(text, writeConflict):
		err.class = passingFault
	case code == codeApply && skippedForDependency.MatchString(text):
		err.class = awaitsDependency
	}
	for _, object := range raw.Maps("errorResources") {
		gvk := object.Map("gvk")
		err.objects = append(err.objects, kpt.ObjectRef{
			Group: gvk.String("group"), Kind: gvk.String("kind"), Namespace: object.String("namespace"), Name: object.String("name"),
		})
	}
	return err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// summarizeErrors gives the first error, and counts the rest.
func summarizeErrors(errs []syncError) string {
	switch len(errs) {
	case 0:
		return ""
	case 1:
		return errs[0].message
	default:
		return fmt.Sprintf("%d errors, the first: %s", len(errs), errs[0].message)
	}
}
