package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// followStored is Follow without regard to heartbeats.
func (c *Client) followStored(ctx context.Context, selection Selection) <-chan View {
	views := make(chan View)
	f := &follower{client: c, selection: selection, watches: map[filter]*runningWatch{}, reports: make(chan delivery)}
	go func() {
		defer close(views)
		defer f.running.Wait()
		f.view(ctx)
		for {
			select {
			case <-ctx.Done():
				return
			case delivered := <-f.reports:
				delivered.to.last = &delivered.report
			}
			select {
			case <-ctx.Done():
				return
			case views <- f.view(ctx):
			}
		}
	}()
	return views
}

// follower runs one watch for each named group, or one for the selector, and one
// for each subgroup that those do not cover. So RBAC limited to these names is enough.
type follower struct {
	client    *Client
	selection Selection
	watches   map[filter]*runningWatch
	reports   chan delivery
	running   sync.WaitGroup
}

type runningWatch struct {
	stop context.CancelFunc
	// last is nil until the watch has reported.
	last *report
	// needed marks the watches that the view being built has used.
	needed bool
}

type delivery struct {
	to     *runningWatch
	report report
}

// view merges the latest reports. It starts the watches that the view needs, and stops the rest.
func (f *follower) view(ctx context.Context) View {
	view := View{Roots: f.selection.Names, Index: groupstatus.Index{}, ServerAhead: f.client.ServerAhead()}
	for _, ref := range f.selection.Names {
		view.add(f.lastReport(ctx, filter{GroupRef: ref}), ref)
	}
	if len(f.selection.Names) == 0 {
		view.add(f.lastReport(ctx, f.selection.filter()))
		view.Roots = slices.SortedFunc(maps.Keys(view.Index), func(a, b kpt.GroupRef) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
	}
	if f.selection.Subgroups {
		f.addSubgroups(ctx, &view)
	}
	for in, watch := range f.watches {
		if !watch.needed {
			watch.stop()
			delete(f.watches, in)
		}
		watch.needed = false
	}
	view.Ordered = len(f.watches) == 1
	return view
}

func (f *follower) addSubgroups(ctx context.Context, view *View) {
	for indexed := -1; indexed != len(view.Index); {
		indexed = len(view.Index)
		for _, ref := range view.Index.Below(view.Roots...) {
			if _, done := view.Index[ref]; done {
				continue
			}
			if last := f.lastReport(ctx, filter{GroupRef: ref}); last != nil && last.fatal && apierrors.IsForbidden(last.trouble) {
				view.Index[ref] = groupstatus.Lookup{Denied: last.trouble}
			} else {
				view.add(last, ref)
			}
		}
	}
}

// add merges a report into the view. A group in asked that the report lacks does not exist.
func (v *View) add(last *report, asked ...kpt.GroupRef) {
	if last == nil {
		v.Loading = true
		return
	}
	for _, ref := range asked {
		v.Index[ref] = groupstatus.Lookup{}
	}
	for _, group := range last.groups {
		v.Index[group.Ref()] = groupstatus.Lookup{Group: group}
	}
	if v.Trouble == nil || last.fatal {
		v.Trouble, v.Fatal = last.trouble, last.fatal
	}
}

func (f *follower) lastReport(ctx context.Context, in filter) *report {
	if f.watches[in] == nil {
		f.watches[in] = f.start(ctx, in)
	}
	f.watches[in].needed = true
	return f.watches[in].last
}

func (f *follower) start(ctx context.Context, in filter) *runningWatch {
	ctx, stop := context.WithCancel(ctx)
	running := &runningWatch{stop: stop}
	send := func(r report) {
		select {
		case <-ctx.Done():
		case f.reports <- delivery{to: running, report: r}:
		}
	}
	f.running.Go(func() { f.client.watch(ctx, in, send) })
	return running
}
