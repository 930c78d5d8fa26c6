package related

import (
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health"
)

// readySlices keeps only the Service's name, of the EndpointSlices that have a
// ready endpoint. So endpoints can come and go at no cost.
var readySlices = &Kind{
	GVK: discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice"), Resource: "endpointslices",
	Keep: func(obj field.Object, _ time.Time) Object {
		isReady := func(endpoint field.Map) bool {
			ready, stated := endpoint.Map("conditions").Bool("ready")
			return ready || !stated
		}
		if !slices.ContainsFunc(obj.Root.Maps("endpoints"), isReady) {
			return nil
		}
		return objectName(obj.Metadata.Map("labels").String(discoveryv1.LabelServiceName))
	},
}

func isWebhookConfiguration(kind schema.GroupKind) bool {
	return kind.Group == admissionv1.GroupName && (kind.Kind == "ValidatingWebhookConfiguration" || kind.Kind == "MutatingWebhookConfiguration")
}

// MetadataOnly reports whether neither the verdict on a kind nor its refinement needs more than metadata.
func MetadataOnly(kind schema.GroupKind) bool {
	return health.MetadataOnly(kind) && !isWebhookConfiguration(kind)
}

// webhooks holds the Services of those webhooks of a configuration that fail closed.
type webhooks struct{ services backendRefs }

func webhooksOf(o subject) warner {
	if !isWebhookConfiguration(o.kind) {
		return nil
	}
	var w webhooks
	for _, webhook := range o.Root.Maps("webhooks") {
		if service := webhook.Map("clientConfig", "service"); webhook.String("failurePolicy") != string(admissionv1.Ignore) {
			w.services.add(backendRef{namespace: service.String("namespace"), name: service.String("name")})
		}
	}
	return w
}

func (w webhooks) warn(m Member) (Warning, time.Time) {
	var all complaints
	for _, ref := range w.services {
		service, warning := ref.resolve(m)
		if service != nil && !service.external && isAbsent(m, Query{Kind: readySlices, Namespace: ref.namespace, Key: ref.name}) {
			warning = newWarning(reasons.NoReadyEndpoints, ref.title(m)+" has no ready endpoint", groupstatus.AwaitsReadyPods)
		}
		all.add(warning)
	}
	warning := all.warning()
	if warning.Reason != "" {
		warning.Message = "it fails closed, and " + warning.Message
	}
	return warning, time.Time{}
}
