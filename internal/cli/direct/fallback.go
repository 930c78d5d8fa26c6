package direct

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"

	"rollcall.dev/rollcall/internal/cli/query"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const fallbackNote = "the cluster has no ResourceGroup CRD, so the plugin computes the groups itself, as with --direct"

// Fallback is a query.Reader that computes the groups only where the cluster cannot store any.
type Fallback struct {
	Stored   query.Reader
	Computed *Reader
	// computes stays true, so that a Read agrees with the Follow before it.
	computes atomic.Bool
}

// Read implements query.Reader.
func (f *Fallback) Read(ctx context.Context, selection query.Selection) (query.View, error) {
	if !f.computes.Load() {
		if view, err := f.Stored.Read(ctx, selection); !f.fallsBackOn(ctx, err) {
			return view, err
		}
	}
	view, err := f.Computed.Read(ctx, selection)
	return withFallbackNote(view), err
}

// Follow implements query.Reader.
func (f *Fallback) Follow(ctx context.Context, selection query.Selection) <-chan query.View {
	views := make(chan query.View)
	send := func(view query.View) {
		select {
		case <-ctx.Done():
		case views <- view:
		}
	}
	go func() {
		defer close(views)
		if f.followStored(ctx, selection, send); ctx.Err() != nil {
			return
		}
		for view := range f.Computed.Follow(ctx, selection) {
			send(withFallbackNote(view))
		}
	}()
	return views
}

// followStored returns when the context ends, or the cluster turns out to have no CRD.
func (f *Fallback) followStored(ctx context.Context, selection query.Selection, send func(query.View)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	answered := false
	for view := range f.Stored.Follow(ctx, selection) {
		if ctx.Err() != nil || !answered && f.fallsBackOn(ctx, view.Trouble) {
			stop()
			continue
		}
		answered = answered || !view.Loading && view.Trouble == nil
		send(view)
	}
}

// fallsBackOn also asks about a refusal: the API server checks a user's rights before it looks for the resource.
func (f *Fallback) fallsBackOn(ctx context.Context, err error) bool {
	if errors.Is(err, query.ErrNotServed) || apierrors.IsForbidden(err) && f.lacksCRD(ctx) {
		f.computes.Store(true)
	}
	return f.computes.Load()
}

func (f *Fallback) lacksCRD(ctx context.Context) bool {
	served, err := discovery.NewDiscoveryClient(f.Computed.client.REST()).ServerResourcesForGroupVersionWithContext(ctx, kpt.GroupVersion.String())
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	for _, resource := range served.APIResources {
		if resource.Name == kpt.Resource {
			return false
		}
	}
	return true
}

func withFallbackNote(view query.View) query.View {
	view.FellBack, view.Notes = true, slices.Concat([]string{fallbackNote}, view.Notes)
	return view
}
