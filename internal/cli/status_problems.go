package cli

import (
	"fmt"
	"slices"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
)

// shown applies --problems, to subgroups too.
func (o *statusOptions) shown(nodes []*groupstatus.Node) []*groupstatus.Node {
	if !o.problems {
		return nodes
	}
	nodes = notReady(nodes)
	for i, node := range nodes {
		pruned := *node
		pruned.Subgroups = o.shown(node.Subgroups)
		nodes[i] = &pruned
	}
	return nodes
}

// nothingShown explains an empty answer. It takes the nodes from before --problems.
func (o *statusOptions) nothingShown(clusters []cluster, views []query.View, nodes []*groupstatus.Node) string {
	if len(nodes) == 0 {
		return o.nothingFound(o.commonNamespace(clusters)) + o.howToGetGroups(views)
	}
	text := fmt.Sprintf("no problems: all %d groups are Ready", len(nodes))
	if len(nodes) == 1 {
		text = "no problems: " + tree.Title(nodes[0]) + " is Ready"
	}
	if slices.ContainsFunc(nodes, func(node *groupstatus.Node) bool { return node.Warnings != nil }) {
		text += ", but there are warnings, which show without --problems"
	}
	return text
}

func (o *statusOptions) howToGetGroups(views []query.View) string {
	if o.selector != "" {
		return ""
	}
	text := "."
	if !o.allNamespaces {
		text += " -A looks in all namespaces."
	}
	if o.direct || !slices.ContainsFunc(views, func(view query.View) bool { return !view.FellBack }) {
		return text + " Groups come from Helm, Flux, Argo CD and workloads, and -f DIR makes one of any manifests"
	}
	return text + " --direct shows what is deployed, with no stored groups." +
		` To get groups, run "kubectl rollcall create NAME -f DIR", or start the controller with --mirror`
}

// logged returns the groups whose changes get a line. Under --problems, those
// are the ones that have had any, so that a recovery is not told as a deletion.
func (w *statusWatch) logged() []*groupstatus.Node {
	if !w.problems {
		return w.nodes
	}
	var nodes []*groupstatus.Node
	troubled := map[string]bool{}
	for _, node := range w.nodes {
		if title := tree.Title(node); w.troubled[title] || node.State != groupstatus.Ready {
			nodes, troubled[title] = append(nodes, node), true
		}
	}
	w.troubled = troubled
	return nodes
}
