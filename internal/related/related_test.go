package related

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/pkg/health"
)

func refinementOf(obj *unstructured.Unstructured) (Refinement, health.Verdict) {
	v := health.NewJudge().Judge(obj, health.Facts{Now: now})
	return For(obj, v, now), v
}

func TestNothingToRefine(t *testing.T) {
	t.Parallel()
	const claim = `apiVersion: v1, kind: PersistentVolumeClaim, `
	for _, body := range []string{
		`apiVersion: batch/v1, kind: Job, spec: {suspend: true}`,
		`apiVersion: batch/v1, kind: Job, metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}`,
		`apiVersion: example.com/v1, kind: Deployment, status: {phase: Pending}`,
		claim + `status: {phase: Pending}`,
		claim + `spec: {storageClassName: local}, status: {phase: Bound}`,
		claim + `spec: {storageClassName: local}, status: {phase: Lost}`,
		claim + `spec: {storageClassName: local, volumeName: a}, status: {phase: Pending}`,
	} {
		if refinement, _ := refinementOf(parse(t, body)); refinement != nil {
			t.Errorf("{%s} has the refinement %+v", body, refinement)
		}
	}
}

func TestPendingClaim(t *testing.T) {
	t.Parallel()
	claim := parse(t, `apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: local}, status: {phase: Pending}`)
	refinement, v := refinementOf(claim)
	if again, _ := refinementOf(claim); !reflect.DeepEqual(refinement, again) {
		t.Error("one object gave two different refinements")
	}
	for mode, want := range map[string]string{"WaitForFirstConsumer": "Current WaitForFirstConsumer", "Immediate": "InProgress NotBound"} {
		classes := answer{storageClasses: {keep(t, storageClasses, "volumeBindingMode: "+mode)}}
		check(t, refinement.Refine(Member{Verdict: v, Finder: classes}).Verdict, want)
	}
}

func TestRemovedWhenDone(t *testing.T) {
	t.Parallel()
	const ttl, complete = `spec: {ttlSecondsAfterFinished: 0}, `, `status: {conditions: [{type: Complete, status: "True"}]}`
	for rest, want := range map[string]bool{
		ttl + complete: true,
		complete:       false,
		ttl:            false,
		ttl + strings.Replace(complete, "Complete", "Failed", 1): false,
	} {
		if got := RemovedWhenDone(objectOf(t, "Job", rest)); got != want {
			t.Errorf("{%s}: got %v", rest, got)
		}
	}
}
