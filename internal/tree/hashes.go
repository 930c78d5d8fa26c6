package tree

import kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"

// SourceHash returns the hash that all applied members carry. It is empty if
// none is applied, or if any hash is missing, differs or is out of date.
func (g *Group) SourceHash() string {
	if !g.Reading.UpToDate {
		return ""
	}
	hash := ""
	// Those of spec.subgroups come last, and have no hash.
	for _, entry := range g.Entries[:len(g.Spec.Resources)] {
		if !applied(entry.ResourceStatus) {
			continue
		}
		if entry.SourceHash == "" || (hash != "" && entry.SourceHash != hash) {
			return ""
		}
		hash = entry.SourceHash
	}
	return hash
}

func applied(entry kpt.ResourceStatus) bool {
	return entry.Strategy != kpt.StrategyDelete && (entry.Actuation == "" || entry.Actuation == kpt.ActuationSucceeded)
}
