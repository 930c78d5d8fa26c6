package related

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/reasons"
)

// backends are Services, as those who send requests to them see them.
var backends = &Kind{GVK: corev1.SchemeGroupVersion.WithKind("Service"), Resource: "services", Applied: true, Keep: keepBackend}

type backend struct {
	name string
	// ports has each port's number, and its name.
	ports []string
	// external is true if it is only a DNS name, so that it needs neither ports nor endpoints.
	external bool
}

func (b *backend) Keys() []string { return []string{b.name} }

func keepBackend(obj field.Object, _ time.Time) Object {
	b := &backend{name: obj.Metadata.String("name"), external: obj.Spec.String("type") == string(corev1.ServiceTypeExternalName)}
	for _, port := range obj.Spec.Maps("ports") {
		b.ports = append(b.ports, portNumber(port, "port"), port.String("name"))
	}
	return b
}

// portNumber returns "" if there is none.
func portNumber(m field.Map, key string) string {
	if number := m.IntOr(key, 0); number > 0 {
		return strconv.FormatInt(number, 10)
	}
	return ""
}

// backendRef names a Service and, unless port is empty, one of its ports.
type backendRef struct{ namespace, name, port string }

// title leaves out the member's own namespace.
func (r backendRef) title(m Member) string {
	if r.namespace == m.Namespace {
		return "Service " + r.name
	}
	return "Service " + r.namespace + "/" + r.name
}

// resolve returns the Service if it is known to exist, and a warning if it or the port is known not to.
func (r backendRef) resolve(m Member) (*backend, Warning) {
	var found []*backend
	known := true
	if len(validation.IsDNS1123Label(r.namespace)) == 0 {
		found, known = find[*backend](m, Query{Kind: backends, Namespace: r.namespace, Key: r.name}, Warns)
	}
	switch {
	case !known:
		return nil, Warning{}
	case len(found) == 0:
		return nil, newWarning(reasons.BackendNotFound, r.title(m)+" does not exist", groupstatus.AwaitsObjects)
	case r.port != "" && !found[0].external && !slices.Contains(found[0].ports, r.port):
		return found[0], newWarning(reasons.BackendPortNotFound, r.title(m)+" has no port "+r.port, groupstatus.AwaitsObjects)
	default:
		return found[0], Warning{}
	}
}

// backendRefs are distinct, in the order of the spec.
type backendRefs []backendRef

func (refs *backendRefs) add(ref backendRef) {
	if ref.name != "" && !slices.Contains(*refs, ref) {
		*refs = append(*refs, ref)
	}
}

func (refs backendRefs) check(m Member) (all complaints) {
	for _, ref := range refs {
		_, warning := ref.resolve(m)
		all.add(warning)
	}
	return all
}
