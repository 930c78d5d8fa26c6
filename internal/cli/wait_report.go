package cli

import (
	"context"
	"fmt"
	"strings"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
)

const (
	problemsInReport = 50
	groupsInSummary  = 3
)

// waitReport is how a wait ended. Its JSON form is part of the plugin's output.
type waitReport struct {
	Outcome  string `json:"outcome"`
	ExitCode int    `json:"exitCode"`
	Message  string `json:"message,omitempty"`
	// Unread says which details could not be read.
	Unread string `json:"unread,omitempty"`
	// Items is empty if the groups cannot be read.
	Items []*groupstatus.Node `json:"items"`
}

// reportOn takes a final decision.
func reportOn(decision gate.Decision) waitReport {
	switch decision.Outcome {
	case gate.Ready:
		return waitReport{Outcome: "Ready", ExitCode: exitOK, Items: decision.Nodes}
	case gate.Superseded:
		return waitReport{Outcome: "Superseded", ExitCode: exitSuperseded, Message: "superseded: " + summarize(decision.Decisive), Items: decision.Nodes}
	default:
		return waitReport{Outcome: "Failed", ExitCode: exitFailed, Message: "failed: " + summarize(decision.Decisive), Items: decision.Nodes}
	}
}

func (w *waiter) reportOnTimeout() waitReport {
	cause := w.display.note(w.view, w.decision)
	if cause == "" {
		cause = summarize(w.decision.Decisive)
	}
	report := waitReport{Outcome: "TimedOut", ExitCode: exitTimedOut, Message: fmt.Sprintf("timed out after %s: %s", w.timeout, cause)}
	if w.view.Trouble == nil && !w.view.Loading {
		report.Items = w.decision.Nodes
	}
	return report
}

// conclude prints the report, and returns the exit that it calls for.
func (w *waiter) conclude(ctx context.Context, report waitReport) error {
	report.Unread = w.inspector.AddDetails(ctx, notReady(report.Items), w.logLines)
	w.display.out.print("")
	style := w.out.style()
	style.MaxProblems = problemsInReport
	switch {
	case w.format.structured():
		report.Items = append([]*groupstatus.Node{}, report.Items...)
		document, err := encode(w.format, report)
		if err != nil {
			return err
		}
		w.out.print(document)
	case report.ExitCode == exitOK:
		w.out.print(style.Headlines(report.Items))
	default:
		w.out.print(style.Trees(notReady(report.Items)) + unreadLine(report.Unread))
	}
	if report.ExitCode == exitOK {
		return nil
	}
	return &exit{code: report.ExitCode, message: report.Message}
}

func unreadLine(unread string) string {
	if unread == "" {
		return ""
	}
	return "details not read: " + tree.Plain(unread) + "\n"
}

func summarize(nodes []*groupstatus.Node) string {
	var parts []string
	for _, node := range nodes[:min(len(nodes), groupsInSummary)] {
		parts = append(parts, tree.Title(node)+" ("+node.Message+")")
	}
	if rest := len(nodes) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, ", ")
}
