package direct

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/controllers"
	"rollcall.dev/rollcall/internal/controllers/mirror"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// storedGroups watches the ResourceGroups of some namespaces, if the cluster has their CRD.
type storedGroups struct {
	client  rest.Interface
	options reflector.Options
	changed func()
	// watches is by namespace. That of "" has all.
	watches map[string]*controllers.KindWatch[storedGroup]
}

type storedGroup struct {
	object *kpt.ResourceGroup
	lacks  *reflector.DecodeError
}

// listing is what one of those watches has.
type listing struct {
	namespace string
	groups    map[types.NamespacedName]*kpt.ResourceGroup
	health    reflector.Health
	// undecodable has a gap for each group that groups lacks for that.
	undecodable gaps
}

func listingOf(namespace string, stored map[types.NamespacedName]storedGroup, health reflector.Health) listing {
	listed := listing{namespace: namespace, groups: map[types.NamespacedName]*kpt.ResourceGroup{}, health: health}
	for key, group := range stored {
		if group.lacks == nil {
			listed.groups[key] = group.object
			continue
		}
		why := reflector.Health{Phase: reflector.Failing, Reason: reflector.ReasonUndecodable, Message: group.lacks.Error()}
		listed.undecodable = append(listed.undecodable, gap{Scope: mirror.Scope{Namespace: key.Namespace}, health: why, only: group.object})
	}
	return listed
}

// cover reports whether the namespace is new.
func (s *storedGroups) cover(namespace string) bool {
	if s.watches[""] != nil || s.watches[namespace] != nil {
		return false
	}
	if s.watches == nil {
		s.watches = map[string]*controllers.KindWatch[storedGroup]{}
	}
	s.watches[namespace] = &controllers.KindWatch[storedGroup]{
		Kind: kpt.GroupVersion.WithKind(kpt.Kind).GroupKind(),
		NewFeed: func(schema.GroupVersionResource) reflector.Feed[storedGroup] {
			return reflector.NewLenientFeed(s.client, groupstore.Target(namespace), func(group *kpt.ResourceGroup, lacks *reflector.DecodeError) storedGroup {
				group.ManagedFields = nil
				return storedGroup{group, lacks}
			})
		},
		NewStore: func() controllers.Store[storedGroup] { return reflector.NewCache[storedGroup](s.changed) },
		Options:  s.options,
	}
	return true
}

// list starts the watches that are missing, and leaves out those whose first list is under way.
func (s *storedGroups) list(ctx context.Context, snapshot *typeresolver.Snapshot) (listings []listing, complete bool) {
	for namespace, watch := range s.watches {
		if groups, health := watch.Sync(ctx, snapshot); health.Readable() {
			listings = append(listings, listingOf(namespace, groups, health))
		} else if health.Phase == reflector.Failing {
			listings = append(listings, listingOf(namespace, nil, health))
		}
	}
	return listings, len(listings) == len(s.watches)
}

func (s *storedGroups) stop() {
	for _, watch := range s.watches {
		watch.Stop()
	}
}
