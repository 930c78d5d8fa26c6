package mirror

import (
	"context"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/controllers"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// clashReporter logs each clash and records an Event, once for as long as the clash lasts.
type clashReporter struct {
	events   kube.Writer
	clock    clock.PassiveClock
	log      logr.Logger
	reported map[types.UID]bool
}

func newClashReporter(config Config) *clashReporter {
	events := kube.NewWriter(config.Client, corev1.SchemeGroupVersion.WithResource("events"))
	return &clashReporter{events: events.WithTimeout(controllers.SerialWriteTimeout), clock: config.Clock, log: config.Log}
}

func (r *clashReporter) report(ctx context.Context, clashes []clash) {
	present := make(map[types.UID]bool, len(clashes))
	for _, found := range clashes {
		if present[found.group.UID] = true; r.reported[found.group.UID] {
			continue
		}
		group, source := found.group, groupstatus.DisplayName(found.source)
		r.log.Info("Not mirroring a source: a group that Rollcall did not create has its name",
			"source", source, "group", group.Namespace+"/"+group.Name)
		if err := r.events.Create(ctx, clashEvent(group, source, metav1.NewTime(r.clock.Now()))); err != nil {
			r.log.V(1).Info("Cannot record an Event", "cause", err.Error())
		}
	}
	r.reported = present
}

func clashEvent(group *kpt.ResourceGroup, source string, now metav1.Time) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: group.Namespace, GenerateName: "mirror-clash-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kpt.GroupVersion.String(), Kind: kpt.Kind, Namespace: group.Namespace, Name: group.Name, UID: group.UID,
		},
		Type: corev1.EventTypeWarning, Reason: "MirrorClash",
		Message: source + " is not mirrored: Rollcall did not create this group, which has the name it needs. Rename or delete this group",
		Source:  corev1.EventSource{Component: "rollcall"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
}
