package v1alpha1

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FindCondition returns the first condition of a type, or nil.
func FindCondition(conditions []Condition, conditionType string) *Condition {
	for i := range conditions {
		if conditions[i].Type == conditionType {
			return &conditions[i]
		}
	}
	return nil
}

// UnmarshalJSON leaves out a time that it cannot parse. The API server accepts
// more spellings than Go does, and one such group must not fail a whole list.
func (c *Condition) UnmarshalJSON(data []byte) error {
	type plain Condition
	lenient := struct {
		*plain
		LastTransitionTime string `json:"lastTransitionTime"`
	}{plain: (*plain)(c)}
	if err := json.Unmarshal(data, &lenient); err != nil {
		return err
	}
	c.LastTransitionTime = metav1.Time{}
	parsed, err := time.Parse(time.RFC3339, strings.ToUpper(lenient.LastTransitionTime))
	// A zone's offset can lead out of the years that RFC 3339 has. Written back in UTC, such a time would be refused.
	if year := parsed.UTC().Year(); err == nil && year >= 0 && year <= 9999 {
		c.LastTransitionTime = metav1.NewTime(parsed.Local())
	}
	return nil
}
