package related

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// stringAt reads a field of another type as absent.
func stringAt(obj *unstructured.Unstructured, path ...string) string {
	s, _, _ := unstructured.NestedString(obj.Object, path...)
	return s
}

// timeAt returns the zero time where there is none.
func timeAt(obj *unstructured.Unstructured, path ...string) time.Time {
	t, _ := time.Parse(time.RFC3339, stringAt(obj, path...))
	return t
}

func valueAt(obj *unstructured.Unstructured, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	return value
}

type condition struct{ status, reason, message, lastTransitionTime string }

func conditionOf(obj *unstructured.Unstructured, conditionType string) condition {
	list, _ := valueAt(obj, "status", "conditions").([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		text := func(key string) string {
			s, _ := fields[key].(string)
			return s
		}
		if text("type") == conditionType {
			return condition{text("status"), text("reason"), text("message"), text("lastTransitionTime")}
		}
	}
	return condition{}
}
