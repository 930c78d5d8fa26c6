package runner

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
)

// deniedEventsPause is how long a namespace that refused an Event gets none.
const deniedEventsPause = 10 * time.Minute

// rememberedEvents is how many recent Events are kept, to merge and limit
// repeats. client-go's 4,096 hold megabytes about groups that are long gone.
const rememberedEvents = 128

// startEventRecorder sends Events to a cluster until stop is called.
func startEventRecorder(target cluster) (recorder record.EventRecorder, stop func(), err error) {
	client, err := corev1client.NewForConfigAndClient(target.config, target.httpClient)
	if err != nil {
		return nil, nil, err
	}
	broadcaster := record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{LRUCacheSize: rememberedEvents}))
	broadcaster.StartRecordingToSink(&quietSink{EventSink: &corev1client.EventSinkImpl{Interface: client.Events("")}})
	return broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "rollcall"}), broadcaster.Shutdown, nil
}

// quietSink drops Events that are not permitted, without a log line: in Config
// Sync's Deployment they are permitted in one namespace only.
type quietSink struct {
	record.EventSink
	denied sync.Map
}

func (s *quietSink) Create(event *corev1.Event) (*corev1.Event, error) {
	return s.try(event, func() (*corev1.Event, error) { return s.EventSink.Create(event) })
}

func (s *quietSink) Patch(event *corev1.Event, patch []byte) (*corev1.Event, error) {
	return s.try(event, func() (*corev1.Event, error) { return s.EventSink.Patch(event, patch) })
}

func (s *quietSink) try(event *corev1.Event, send func() (*corev1.Event, error)) (*corev1.Event, error) {
	if _, paused := s.denied.Load(event.Namespace); paused {
		return event, nil
	}
	sent, err := send()
	if !apierrors.IsForbidden(err) {
		return sent, err
	}
	s.denied.Store(event.Namespace, true)
	time.AfterFunc(deniedEventsPause, func() { s.denied.Delete(event.Namespace) })
	return event, nil
}
