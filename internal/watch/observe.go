package watch

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// observeMetadata keeps only the marks of the annotations: the one that
// kubectl apply leaves holds a Secret's data.
func observeMetadata(object *reflector.Header) resourcemap.Observation {
	meta := object.Metadata
	verdict := health.JudgeMetadata(&metav1.ObjectMeta{Annotations: meta.Annotations, DeletionTimestamp: meta.DeletionTimestamp})
	return resourcemap.Observe(meta.Generation, aggregate.MarksOf(meta.Annotations), resourcemap.Finding{Verdict: verdict})
}

// observer judges the objects of one kind.
type observer struct {
	served  typeresolver.Type
	judge   func(*unstructured.Unstructured, health.Facts) health.Verdict
	metrics *metrics.Store
	clock   clock.PassiveClock
	log     logr.Logger
}

func (o observer) observe(raw *reflector.Unstructured) resourcemap.Observation {
	object := raw.As(o.served.GVK())
	return resourcemap.Observe(object.GetGeneration(), aggregate.MarksOf(object.GetAnnotations()), o.examine(object))
}

// examine confines a panic to the one object that caused it.
func (o observer) examine(object *unstructured.Unstructured) (finding resourcemap.Finding) {
	defer func() {
		if failure := recover(); failure != nil {
			finding = resourcemap.Finding{Verdict: health.Verdict{Status: kpt.Unknown, Reason: health.ReasonInternalError, Message: fmt.Sprint(failure)}}
		}
		// The judge gives the same verdict for a panic of its own.
		if verdict := finding.Verdict; verdict.Reason == health.ReasonInternalError && verdict.DecidedBy == "" {
			o.metrics.CountPanic("judge")
			o.log.Error(errors.New(verdict.Message), "Recovered from a panic",
				"kind", o.served.GroupKind.String(), "namespace", object.GetNamespace(), "name", object.GetName())
		}
	}()
	finding.Verdict = o.judge(object, health.Facts{Now: o.clock.Now(), SchemaPromisesConditions: o.served.PromisesConditions})
	finding.Refinement = related.For(object, finding.Verdict)
	finding.Completed = related.RemovedWhenDone(object)
	if aggregate.IsConfigConnector(o.served.Group) {
		finding.Conditions = ownConditions(object)
	}
	return finding
}

func ownConditions(object *unstructured.Unstructured) []kpt.Condition {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	items, _ := field.([]any)
	var conditions []kpt.Condition
	for _, item := range items {
		fields, _ := item.(map[string]any)
		text := func(name string) string {
			value, _ := fields[name].(string)
			return value
		}
		if text("type") == "" || text("status") == "" {
			continue
		}
		changed, _ := time.Parse(time.RFC3339, text("lastTransitionTime")) // Left out if unreadable.
		conditions = append(conditions, kpt.Condition{
			Type: reflector.Intern(text("type")), Status: reflector.Intern(kpt.ConditionStatus(text("status"))),
			Reason: reflector.Intern(text("reason")), Message: reflector.Intern(text("message")), LastTransitionTime: metav1.NewTime(changed),
		})
	}
	return conditions
}
