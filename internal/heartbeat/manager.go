package heartbeat

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"rollcall.dev/rollcall/internal/kube"
)

// managerPrefix and a namespace make the field manager of a process that beats
// there. The API server records it with each status, at no cost in writes.
const managerPrefix = kube.FieldManager + "/"

// statusWrite is Rollcall's last write of a group's status. It is zero if there was none.
type statusWrite struct {
	at time.Time
	// beatsIn is empty if the writer had no heartbeat.
	beatsIn string
}

func lastWriteOf(group metav1.Object) (last statusWrite) {
	for _, entry := range group.GetManagedFields() {
		if !isOfStatus(entry) || entry.Time == nil || entry.Time.Time.Before(last.at) {
			continue
		}
		if namespace, beats := strings.CutPrefix(entry.Manager, managerPrefix); beats && len(validation.IsDNS1123Label(namespace)) == 0 {
			last = statusWrite{at: entry.Time.Time, beatsIn: namespace}
		} else if entry.Manager == kube.FieldManager {
			last = statusWrite{at: entry.Time.Time}
		}
	}
	return last
}

// neverWritten reports whether the group is known to have had no status from anyone.
func neverWritten(group metav1.Object) bool {
	return len(group.GetManagedFields()) > 0 && !slices.ContainsFunc(group.GetManagedFields(), isOfStatus)
}

func isOfStatus(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" }
