package query

import (
	"context"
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
	body, _ := result.Raw()
	stored, lacks, err := reflector.Decode[rollcall.ResourceGroupHistory](body)
	if err != nil {
		return nil, fmt.Errorf("cannot read the server's answer: %w", err)
	}
	if read := historyOf(stored, lacks); read.groupUID == group.UID {
		return read.entries, read.err
	}
	return nil, nil
}

// storedHistory has an error in place of entries that cannot be decoded.
type storedHistory struct {
	groupUID types.UID
	entries  []rollcall.HistoryEntry
	err      error
}

var errUnreadableHistory = errors.New("cannot read the history")

func historyOf(stored *rollcall.ResourceGroupHistory, lacks *reflector.DecodeError) storedHistory {
	if lacks != nil && !lacks.Within("metadata", "sequence", "deployed") {
		return storedHistory{groupUID: stored.GroupUID, err: fmt.Errorf("%w of %s/%s: %w", errUnreadableHistory, stored.Namespace, stored.Name, lacks)}
	}
	return storedHistory{groupUID: stored.GroupUID, entries: stored.Entries}
}

// Histories returns the entries of each selected group that exists. If some
// histories cannot be decoded, it returns the others together with the error.
func (c *Client) Histories(ctx context.Context, selection Selection) (map[kpt.GroupRef][]rollcall.HistoryEntry, error) {
	if len(selection.Names) == 0 {
		return c.listHistories(ctx, selection)
	}
	found := map[kpt.GroupRef][]rollcall.HistoryEntry{}
	var unreadable error
	for _, ref := range selection.Names {
		group, err := c.Get(ctx, ref)
		if err == nil && group != nil {
			found[ref], err = c.History(ctx, group.ResourceGroup)
		}
		if err != nil && !errors.Is(err, errUnreadableHistory) {
			return nil, err
		}
		unreadable = errors.Join(unreadable, err)
	}
	return found, unreadable
}

func (c *Client) listHistories(ctx context.Context, selection Selection) (map[kpt.GroupRef][]rollcall.HistoryEntry, error) {
	if problems := rest.IsValidPathSegmentName(selection.Namespace); len(problems) > 0 {
		return nil, fmt.Errorf("invalid namespace %q: %v", selection.Namespace, problems)
	}
	found, uids := map[kpt.GroupRef][]rollcall.HistoryEntry{}, map[types.NamespacedName]types.UID{}
	groups := reflector.Target{Resource: resource, Namespace: selection.Namespace, LabelSelector: selection.Selector, MetadataOnly: true}
	uidOf := func(group *metav1.PartialObjectMetadata, _ *reflector.DecodeError) types.UID { return group.UID }
	_, err := reflector.NewLenientFeed(c.rest, groups, uidOf).WithRetries().
		List(ctx, func(key types.NamespacedName, uid types.UID) {
			uids[key], found[kpt.GroupRef{Namespace: key.Namespace, Name: key.Name}] = uid, nil
		})
	if err != nil {
		return nil, explainNotFound(err)
	}
	histories := reflector.Target{Resource: historyResource, Namespace: selection.Namespace}
	var unreadable error
	_, err = reflector.NewLenientFeed(c.rest, histories, historyOf).WithRetries().List(ctx, func(key types.NamespacedName, stored storedHistory) {
		if uid, selected := uids[key]; selected && uid == stored.groupUID {
			found[kpt.GroupRef{Namespace: key.Namespace, Name: key.Name}], unreadable = stored.entries, errors.Join(unreadable, stored.err)
		}
	})
	switch {
	case apierrors.IsNotFound(err):
		return nil, errNoHistories
	case err != nil:
		return nil, err
	default:
		return found, unreadable
	}
}
