package groupstatus

import (
	"strings"
	"testing"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func FuzzSourceStatus(f *testing.F) {
	f.Add(`{"kind": "Kustomization", "name": "shop", "status": "Current", "heads": [{"branch": "a", "revision": "main@sha1:abcdef1"}], "automatic": true}`)
	f.Add(`{"status": "Failed", "reason": "ReleaseFailed", "release": {"hook": {"kind": "Job", "name": "a"}, "failed": [{"revision": "2"}]}}`)
	f.Add(`{"status": "InProgress", "message": "\u001b[2J", "remote": true, "syncs": {"failure": {"id": "1"}}}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, annotation string) {
		annotated := func(value string) *kpt.ResourceGroup {
			group := &kpt.ResourceGroup{}
			group.Annotations = map[string]string{kpt.AnnotationSourceStatus: value}
			return group
		}
		group := annotated(annotation)
		source, state := SourceOf(group), Read(group).State
		// The group is empty and up to date, so its source alone decides.
		if (state == Ready) != (source.Status == kpt.Current) || (state == Failed) != (source.Status == kpt.Failed) {
			t.Errorf("the source is %q, and the group reads as %s", source.Status, state)
		}
		if written := source.Annotation(); SourceOf(annotated(written)).Annotation() != written {
			t.Errorf("%s does not read back as it was written", written)
		}
	})
}

func FuzzRevisions(f *testing.F) {
	const commit = "abcdef1234567890abcdef1234567890abcdef12"
	f.Add("main@sha1:"+commit, "ABCDEF1")
	f.Add("v1@sha256:"+commit+", main/"+commit, "main@sha1:"+commit)
	f.Add("12345678", "1234567")
	f.Add("1.2.3", "1.2.30")
	f.Fuzz(func(t *testing.T, have, want string) {
		if !revisionMatches(have, have) || want == strings.TrimSpace(want) && !strings.Contains(want, ",") && !revisionMatches(have+","+want, want) {
			t.Errorf("%q or %q does not match itself", have, want)
		}
		hashOf := func(revision string) string {
			return strings.ToLower(strings.TrimSpace(revision[strings.LastIndexAny(revision, ":/")+1:]))
		}
		justified := have == want
		for one := range strings.SplitSeq(have, ",") {
			a, b := hashOf(one), hashOf(want)
			abbreviates := min(len(a), len(b)) >= sourceHashLength && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) && strings.Trim(a+b, "0123456789abcdef") == ""
			justified = justified || strings.TrimSpace(one) == want || abbreviates
		}
		if revisionMatches(have, want) && !justified {
			t.Errorf("%q passes for %q, which is neither the same nor the same hash", have, want)
		}
		if IsTokenOf(have, want) && have != want && !strings.HasPrefix(hashOf(want), strings.ToLower(SourceHash(have))) {
			t.Errorf("the token %q passes for %q", have, want)
		}
	})
}
