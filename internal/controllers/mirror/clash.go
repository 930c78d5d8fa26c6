package mirror

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// reportClashes reports each clash once for as long as it lasts.
func (c *controller) reportClashes(ctx context.Context, clashes []clash) {
	present := make(map[types.UID]bool, len(clashes))
	for _, found := range clashes {
		if present[found.group.UID] = true; c.clashes[found.group.UID] {
			continue
		}
		group, source := found.group, groupstatus.DisplayName(found.source)
		c.log.Info("Not mirroring a source: a group that Rollcall did not create has its name",
			"source", source, "group", group.Namespace+"/"+group.Name)
		events := reflector.Target{Resource: corev1.SchemeGroupVersion.WithResource("events"), Namespace: group.Namespace}
		if err := send(ctx, c.Client.Post().AbsPath(events.Path()), clashEvent(group, source)); err != nil {
			c.log.V(1).Info("Cannot record an Event", "cause", err.Error())
		}
	}
	c.clashes = present
}

func clashEvent(group *kpt.ResourceGroup, source string) *corev1.Event {
	now := metav1.Now()
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "mirror-clash-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kpt.GroupVersion.String(), Kind: kpt.Kind, Namespace: group.Namespace, Name: group.Name, UID: group.UID,
		},
		Type: corev1.EventTypeWarning, Reason: "MirrorClash",
		Message: source + " is not mirrored: Rollcall did not create this group, which has the name it needs. Rename or delete this group",
		Source:  corev1.EventSource{Component: "rollcall"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
}
