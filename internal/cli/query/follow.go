package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Follow sends a view for every change of the selection, skipping none, until
// the context ends. It retries for ever, and says in each view how it is doing.
func (c *Client) Follow(ctx context.Context, selection Selection) <-chan View {
	views := make(chan View)
	f := &follower{client: c, selection: selection, feeds: map[scope]*runningFeed{}, reports: make(chan delivery)}
	go func() {
		defer close(views)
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

// follower keeps one feed for the selection or each name in it, and one for
// each other subgroup, so it needs access to nothing else.
type follower struct {
	client    *Client
	selection Selection
	feeds     map[scope]*runningFeed
	reports   chan delivery
}

type runningFeed struct {
	stop context.CancelFunc
	// last is nil until the feed has reported.
	last   *report
	needed bool
}

type delivery struct {
	to     *runningFeed
	report report
}

// view puts the feeds' reports together, starting and stopping feeds to match.
func (f *follower) view(ctx context.Context) View {
	view := View{Roots: f.selection.Names, Index: groupstatus.Index{}}
	for _, ref := range f.selection.Names {
		view.add(f.lastReport(ctx, scope{GroupRef: ref}), ref)
	}
	if len(f.selection.Names) == 0 {
		view.add(f.lastReport(ctx, f.selection.scope()))
		view.Roots = slices.SortedFunc(maps.Keys(view.Index), func(a, b kpt.GroupRef) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
	}
	if f.selection.Subgroups {
		f.addSubgroups(ctx, &view)
	}
	for scope, feed := range f.feeds {
		if !feed.needed {
			feed.stop()
			delete(f.feeds, scope)
		}
		feed.needed = false
	}
	view.Ordered = len(f.feeds) == 1
	return view
}

func (f *follower) addSubgroups(ctx context.Context, view *View) {
	for indexed := -1; indexed != len(view.Index); {
		indexed = len(view.Index)
		for _, ref := range view.Index.Below(view.Roots...) {
			if _, done := view.Index[ref]; done {
				continue
			}
			if last := f.lastReport(ctx, scope{GroupRef: ref}); last != nil && last.fatal && apierrors.IsForbidden(last.trouble) {
				view.Index[ref] = groupstatus.Lookup{Denied: last.trouble}
			} else {
				view.add(last, ref)
			}
		}
	}
}

// add takes in a report, which also answers for the groups that it was asked about.
func (v *View) add(last *report, asked ...kpt.GroupRef) {
	if last == nil {
		v.Loading = true
		return
	}
	for _, ref := range asked {
		v.Index[ref] = groupstatus.Lookup{}
	}
	for ref, group := range last.groups {
		v.Index[ref] = groupstatus.Lookup{Group: group}
	}
	if v.Trouble == nil || last.fatal {
		v.Trouble, v.Fatal = last.trouble, last.fatal
	}
}

func (f *follower) lastReport(ctx context.Context, in scope) *report {
	if f.feeds[in] == nil {
		f.feeds[in] = f.start(ctx, in)
	}
	f.feeds[in].needed = true
	return f.feeds[in].last
}

func (f *follower) start(ctx context.Context, in scope) *runningFeed {
	ctx, stop := context.WithCancel(ctx)
	running := &runningFeed{stop: stop}
	source := &feed{client: f.client, scope: in, send: func(r report) {
		select {
		case <-ctx.Done():
		case f.reports <- delivery{to: running, report: r}:
		}
	}}
	go source.run(ctx)
	return running
}
