package cli

import (
	"context"
	"errors"
	"time"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
)

// frameInterval is how often a terminal is redrawn, at most.
const frameInterval = 100 * time.Millisecond

type clusterView struct {
	index int
	view  query.View
}

// statusWatch shows the clusters' views until it is interrupted.
type statusWatch struct {
	*statusOptions
	out      *console
	clusters []cluster
	views    []query.View
	nodes    []*groupstatus.Node

	started  bool
	changes  tree.ChangeLog
	document string
}

func (a *app) watchStatus(ctx context.Context, clusters []cluster, options *statusOptions) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := &statusWatch{statusOptions: options, out: a.stdout, clusters: clusters, views: make([]query.View, len(clusters))}
	updates := w.follow(ctx)
	frames := time.NewTicker(frameInterval)
	defer frames.Stop()
	for w.out.err == nil {
		select {
		case update := <-updates:
			if err := w.update(update); err != nil {
				return err
			}
		case <-frames.C:
			if w.started && w.inPlace() {
				text, _ := w.text()
				w.out.redraw(text)
			}
		}
	}
	return nil
}

func (w *statusWatch) follow(ctx context.Context) <-chan clusterView {
	updates := make(chan clusterView, len(w.clusters))
	for i, c := range w.clusters {
		w.views[i].Trouble = errors.New("no answer yet")
		if c.err != nil {
			updates <- clusterView{index: i, view: query.View{Trouble: c.err}}
			continue
		}
		go func() {
			for view := range w.readerOf(c).Follow(ctx, w.selection(c)) {
				select {
				case updates <- clusterView{index: i, view: view}:
				case <-ctx.Done():
				}
			}
		}()
	}
	return updates
}

func (w *statusWatch) inPlace() bool { return w.out.interactive() && !w.format.structured() }

func (w *statusWatch) update(update clusterView) error {
	view := update.view
	if !w.allContexts && view.Trouble != nil && (view.Fatal || !w.started) {
		return view.Trouble
	}
	if view.Loading {
		return nil
	}
	w.views[update.index] = view
	w.nodes = w.statusOptions.nodes(w.clusters, w.views)
	first := !w.started
	w.started = true
	switch {
	case w.inPlace():
		return nil
	case w.format.structured():
		return w.printDocument()
	case first:
		w.changes.Lines(w.nodes)
		text, err := w.text()
		w.out.print(text)
		return err
	default:
		w.out.log(w.changes.Lines(w.nodes)...)
		return nil
	}
}

func (w *statusWatch) text() (string, error) {
	if len(w.nodes) == 0 && !w.format.structured() {
		return tree.Plain(w.nothingFound(w.commonNamespace(w.clusters))) + "\n", nil
	}
	return w.render(w.out.style(), w.nodes)
}

func (w *statusWatch) printDocument() error {
	document, err := w.text()
	if err != nil || document == w.document {
		return err
	}
	if w.format == formatYAML {
		w.out.print("---\n")
	}
	w.document = document
	w.out.print(document)
	return nil
}
