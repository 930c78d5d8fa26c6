package query

import (
	"context"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const parallelGets = 16

// readStored is Read without regard to heartbeats.
func (c *Client) readStored(ctx context.Context, selection Selection) (View, error) {
	view, err := c.readRoots(ctx, selection)
	if err != nil || !selection.Subgroups {
		return view, err
	}
	r := &subgroupReader{client: c, listed: map[filter]groupstatus.Index{}}
	r.coverage = coverage{made: func(in filter) bool { return r.listed[in] != nil }, refused: map[filter]bool{}}
	for level := view.Roots; err == nil && len(level) > 0; {
		level = unreadBelow(view.Index, level)
		err = r.read(ctx, level, view.Index)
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

// subgroupReader keeps the wide lists of one Read.
type subgroupReader struct {
	client   *Client
	coverage coverage
	listed   map[filter]groupstatus.Index
}

func (r *subgroupReader) read(ctx context.Context, refs []kpt.GroupRef, index groupstatus.Index) error {
	for len(refs) > 0 {
		var single, refused []kpt.GroupRef
		for i, in := range r.coverage.of(refs) {
			if !in.isWide() {
				single = append(single, refs[i])
				continue
			}
			if err := r.list(ctx, in); err != nil {
				return err
			}
			if r.coverage.refused[in] {
				refused = append(refused, refs[i])
			} else {
				index[refs[i]] = r.listed[in][refs[i]]
			}
		}
		if err := r.client.getAll(ctx, single, index, apierrors.IsForbidden); err != nil {
			return err
		}
		refs = refused
	}
	return nil
}

// list asks once, and notes a refusal.
func (r *subgroupReader) list(ctx context.Context, in filter) error {
	if r.listed[in] != nil || r.coverage.refused[in] {
		return nil
	}
	groups, err := r.client.list(ctx, in)
	if r.coverage.refused[in] = apierrors.IsForbidden(err); r.coverage.refused[in] {
		return nil
	}
	r.listed[in] = make(groupstatus.Index, len(groups))
	for _, group := range groups {
		r.listed[in][group.Ref()] = groupstatus.Lookup{Group: group}
	}
	return err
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
