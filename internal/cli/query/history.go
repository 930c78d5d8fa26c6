package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

var historyResource = rollcall.GroupVersion.WithResource(rollcall.HistoryResource)

var errNoHistories = errors.New("the cluster keeps no history: install the CRD " + historyResource.GroupResource().String())

// History returns a group's entries, newest first. Those of an earlier group of the same name do not count.
func (c *Client) History(ctx context.Context, group *kpt.ResourceGroup) ([]rollcall.HistoryEntry, error) {
	result := c.rest.Get().AbsPath(kube.Path(historyResource, group.Namespace), group.Name).Do(ctx)
	switch err := explainNotFound(result.Error()); {
	case errors.Is(err, ErrNotServed):
		return nil, errNoHistories
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	var stored rollcall.ResourceGroupHistory
	body, _ := result.Raw()
	if err := json.Unmarshal(body, &stored); err != nil {
		return nil, fmt.Errorf("cannot read the server's answer: %w", err)
	}
	if stored.GroupUID != group.UID {
		return nil, nil
	}
	return stored.Entries, nil
}

// Histories returns the entries of each selected group that exists.
func (c *Client) Histories(ctx context.Context, selection Selection) (map[kpt.GroupRef][]rollcall.HistoryEntry, error) {
	if len(selection.Names) == 0 {
		return c.listHistories(ctx, selection)
	}
	found := map[kpt.GroupRef][]rollcall.HistoryEntry{}
	for _, ref := range selection.Names {
		group, err := c.Get(ctx, ref)
		if err == nil && group != nil {
			found[ref], err = c.History(ctx, group.ResourceGroup)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (c *Client) listHistories(ctx context.Context, selection Selection) (map[kpt.GroupRef][]rollcall.HistoryEntry, error) {
	if problems := rest.IsValidPathSegmentName(selection.Namespace); len(problems) > 0 {
		return nil, fmt.Errorf("invalid namespace %q: %v", selection.Namespace, problems)
	}
	found, uids := map[kpt.GroupRef][]rollcall.HistoryEntry{}, map[types.NamespacedName]types.UID{}
	groups := reflector.Target{Resource: resource, Namespace: selection.Namespace, LabelSelector: selection.Selector, MetadataOnly: true}
	_, err := reflector.NewFeed(c.rest, groups, func(group *metav1.PartialObjectMetadata) types.UID { return group.UID }).WithRetries().
		List(ctx, func(key types.NamespacedName, uid types.UID) {
			uids[key], found[kpt.GroupRef{Namespace: key.Namespace, Name: key.Name}] = uid, nil
		})
	if err != nil {
		return nil, explainNotFound(err)
	}
	histories := reflector.Target{Resource: historyResource, Namespace: selection.Namespace}
	_, err = reflector.NewFeed(c.rest, histories, func(stored *rollcall.ResourceGroupHistory) *rollcall.ResourceGroupHistory { return stored }).WithRetries().
		List(ctx, func(key types.NamespacedName, stored *rollcall.ResourceGroupHistory) {
			if uid, selected := uids[key]; selected && uid == stored.GroupUID {
				found[kpt.GroupRef{Namespace: key.Namespace, Name: key.Name}] = stored.Entries
			}
		})
	if apierrors.IsNotFound(err) {
		return nil, errNoHistories
	}
	return found, err
}
