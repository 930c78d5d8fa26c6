package query

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const parallelGets = 16

// Selection says which groups to read: Names or, if that is empty, those that
// match Namespace and Selector.
type Selection struct {
	Names []kpt.GroupRef
	// Namespace is empty for all namespaces.
	Namespace string
	Selector  string
	// Subgroups also reads the selected groups' subgroups, at every depth.
	Subgroups bool
}

func (s Selection) filter() filter {
	return filter{GroupRef: kpt.GroupRef{Namespace: s.Namespace}, selector: s.Selector}
}

// View is the selected groups at one moment. It is immutable.
type View struct {
	// Roots are the selected groups. One that was named need not exist.
	Roots []kpt.GroupRef
	Index groupstatus.Index

	// Loading is true until the first list of every group has succeeded or failed.
	Loading bool
	// Trouble says why the view may be out of date.
	Trouble error
	// Fatal means that the request behind Trouble is not retried.
	Fatal bool
	// Ordered is true if all groups came through one watch, so that they
	// really were in these states at the same moment.
	Ordered bool
	// ServerAhead is how far the API server's clock is ahead of ours, to the second. Only Follow sets it.
	ServerAhead time.Duration
	// FellBack means that the groups are computed, because the cluster can store none.
	FellBack bool
	// Notes are for the user, who should see each once: what could not be read, and how to go on.
	Notes []string
}

// Trees returns a tree for each root.
func (v View) Trees() []*groupstatus.Node {
	nodes := make([]*groupstatus.Node, len(v.Roots))
	for i, root := range v.Roots {
		nodes[i] = v.Index.Tree(root)
	}
	return nodes
}

// Groups returns the roots that exist.
func (v View) Groups() []*groupstatus.Group {
	var groups []*groupstatus.Group
	for _, root := range v.Roots {
		if group := v.Index[root].Group; group != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// SameVersions reports whether both views hold the same groups at the same resource versions.
func (v View) SameVersions(other View) bool {
	return maps.EqualFunc(v.Index, other.Index, func(a, b groupstatus.Lookup) bool {
		if a.Group == nil || b.Group == nil {
			return a.Group == b.Group
		}
		return a.Group.ResourceVersion == b.Group.ResourceVersion
	})
}

func (c *Client) readStored(ctx context.Context, selection Selection) (View, error) {
	view, err := c.readRoots(ctx, selection)
	for err == nil && selection.Subgroups {
		unread := slices.DeleteFunc(view.Index.Below(view.Roots...), func(ref kpt.GroupRef) bool {
			_, read := view.Index[ref]
			return read
		})
		if len(unread) == 0 {
			break
		}
		err = c.getAll(ctx, unread, view.Index, apierrors.IsForbidden)
	}
	return view, err
}

func (c *Client) readRoots(ctx context.Context, selection Selection) (View, error) {
	view := View{Roots: selection.Names, Index: groupstatus.Index{}}
	if len(selection.Names) > 0 {
		return view, c.getAll(ctx, selection.Names, view.Index, func(error) bool { return false })
	}
	groups, err := c.list(ctx, selection.filter())
	for _, group := range groups {
		view.Roots, view.Index[group.Ref()] = append(view.Roots, group.Ref()), groupstatus.Lookup{Group: group}
	}
	return view, err
}

func (c *Client) getAll(ctx context.Context, refs []kpt.GroupRef, index groupstatus.Index, tolerated func(error) bool) error {
	lookups := make([]groupstatus.Lookup, len(refs))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(parallelGets)
	for i, ref := range refs {
		requests.Go(func() (err error) {
			if lookups[i].Group, err = c.Get(ctx, ref); tolerated(err) {
				lookups[i].Denied, err = err, nil
			}
			return err
		})
	}
	err := requests.Wait()
	for i, ref := range refs {
		index[ref] = lookups[i]
	}
	return err
}
