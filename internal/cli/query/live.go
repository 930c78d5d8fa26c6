package query

import (
	"context"
	"maps"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/heartbeat"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// heartbeatCheck is how often a view that has not changed is judged again.
const heartbeatCheck = time.Second

// Read returns the selection as it is now. A group whose status is not live reads as Unknown.
func (c *Client) Read(ctx context.Context, selection Selection) (View, error) {
	view, err := c.readStored(ctx, selection)
	if err != nil {
		return view, err
	}
	return view.with(c.doubtsAbout(ctx, view)), nil
}

// Follow sends every version of every selected group in some view, in order, and a
// view whenever a status stops or starts being live. Among many groups, changes of
// different ones share a view. Whenever a change may be missed, it sends
// a view with Trouble and, unless that is Fatal, lists again. When the context
// ends, it stops its watches and closes the channel.
func (c *Client) Follow(ctx context.Context, selection Selection) <-chan View {
	stored, views := c.followStored(ctx, selection), make(chan View)
	go func() {
		defer close(views)
		checks := time.NewTicker(heartbeatCheck)
		defer checks.Stop()
		var view View
		var sent doubts
		for {
			changed := false
			select {
			case view, changed = <-stored:
				if !changed {
					return
				}
			case <-checks.C:
			}
			if found := c.doubtsAbout(ctx, view); changed || !maps.Equal(found, sent) {
				select {
				case views <- view.with(found):
					sent = found
				case <-ctx.Done():
				}
			}
		}
	}()
	return views
}

// doubts holds the groups whose status is not live, or may not be.
type doubts map[kpt.GroupRef]heartbeat.Liveness

// doubtsAbout leaves alone a view that decides nothing anyway.
func (c *Client) doubtsAbout(ctx context.Context, view View) doubts {
	if view.Loading || view.Trouble != nil {
		return nil
	}
	found := doubts{}
	for ref, lookup := range view.Index {
		if lookup.Group == nil {
			continue
		}
		if liveness := c.heartbeats.Judge(ctx, lookup.Group); liveness != (heartbeat.Liveness{}) {
			found[ref] = liveness
		}
	}
	return found
}

func (v View) with(found doubts) View {
	if len(found) == 0 {
		return v
	}
	v.Index = maps.Clone(v.Index)
	for ref, liveness := range found {
		if group := v.Index[ref].Group; liveness.Overdue {
			v.Index[ref] = groupstatus.Lookup{Group: group.WithOverdueHeartbeat()}
		} else {
			v.Index[ref] = groupstatus.Lookup{Group: group.NotLive(liveness.NotLive)}
		}
	}
	return v
}
