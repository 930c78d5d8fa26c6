package related

import (
	"cmp"
	"strings"
	"time"
)

// route holds the Services that a Gateway API route sends requests to.
type route struct{ backends backendRefs }

func routeOf(o subject) warner {
	if o.kind.Group != "gateway.networking.k8s.io" || !strings.HasSuffix(o.kind.Kind, "Route") {
		return nil
	}
	var r route
	for _, rule := range o.Spec.Maps("rules") {
		refs, filters := rule.Maps("backendRefs"), rule.Maps("filters")
		for _, ref := range refs {
			filters = append(filters, ref.Maps("filters")...)
		}
		for _, filter := range filters {
			refs = append(refs, filter.Map("requestMirror", "backendRef"))
		}
		for _, ref := range refs {
			if ref.String("group") == "" && cmp.Or(ref.String("kind"), "Service") == "Service" {
				r.backends.add(backendRef{cmp.Or(ref.String("namespace"), o.Metadata.String("namespace")), ref.String("name"), portNumber(ref, "port")})
			}
		}
	}
	return r
}

func (r route) warn(m Member) (Warning, time.Time) { return r.backends.check(m).warning(), time.Time{} }
