package inspect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	maxMembers       = 10
	maxLogsPerMember = 2
)

// subject is a member to read more about.
type subject struct {
	id     kpt.ObjectRef
	member *groupstatus.Member
}

// AddDetails gives details to the trees' members that are not as wanted, with
// that many lines of each log. It returns what it could not read, in one line.
func (c *Client) AddDetails(ctx context.Context, trees []*groupstatus.Node, logLines int) (unread string) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	subjects := c.addCommands(trees)
	errs := make([][]error, min(len(subjects), maxMembers))
	var reads sync.WaitGroup
	for i := range errs {
		reads.Go(func() { errs[i] = c.inspect(ctx, subjects[i], logLines) })
	}
	reads.Wait()
	return summarize(slices.Concat(errs...), len(subjects)-len(errs))
}

// addCommands returns the members that have pods to look at, those in trouble first.
func (c *Client) addCommands(trees []*groupstatus.Node) []subject {
	var troubled, others []subject
	visit := func(node *groupstatus.Node) {
		if node.Source != nil && node.Source.Problem != "" {
			node.Source.Command = c.memberCommand(node.Locate(*node.Source), *node.Source)
		}
		node.Members = slices.Clone(node.Members) // They are shared with the group, which is immutable.
		for i, member := range node.Members {
			if member.Problem == "" || member.Unreported {
				continue
			}
			s := subject{node.Locate(member), &node.Members[i]}
			s.member.Command = c.memberCommand(s.id, member)
			switch {
			case member.Status == kpt.NotFound, !isWorkload(s.id) && !member.IsCrashing():
			case member.Problem == kpt.Failed || member.NeedsPerson():
				troubled = append(troubled, s)
			default:
				others = append(others, s)
			}
		}
	}
	for _, tree := range trees {
		tree.Walk(visit)
	}
	return append(troubled, others...)
}

func (c *Client) inspect(ctx context.Context, s subject, logLines int) []error {
	owner, err := c.workload(ctx, s.id)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if owner != nil {
		s.member.Replicas = owner.replicas()
	}
	if s.member.Reason == groupstatus.ReasonTemplateReplaced {
		return []error{err} // Its pods are not the revision's.
	}
	pods, podsErr := c.troubledPods(ctx, s.id, owner)
	errs := []error{err, podsErr}
	crashes := worthShowing(pods, s.member.IsCrashing())
	if len(crashes) > 0 {
		s.member.Command = c.crashCommand(crashes[0])
	} else if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !isHealthy(&pod) }); i >= 0 {
		s.member.Command = c.command(s.id.Namespace, "describe", "pod/"+pods[i].Name)
	}
	if logLines == 0 {
		return errs
	}
	for _, crashed := range crashes[:min(len(crashes), maxLogsPerMember)] {
		lines, err := c.lastLines(ctx, crashed, logLines)
		if errs = append(errs, err); len(lines) > 0 {
			s.member.Logs = append(s.member.Logs, groupstatus.Log{Pod: crashed.pod.Name, Container: crashed.Name, Lines: lines})
		}
	}
	return errs
}

// summarize gives the first error of each resource. An object that is gone is none, but a log is.
func summarize(errs []error, skipped int) string {
	var resources, parts []string
	for _, err := range errs {
		failed, ok := errors.AsType[*readError](err)
		if ok && (!apierrors.IsNotFound(err) || failed.resource == logResource) && !slices.Contains(resources, failed.resource) {
			resources, parts = append(resources, failed.resource), append(parts, failed.resource+" ("+briefly(failed.err)+")")
		}
	}
	if skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d more members (over the limit of %d)", skipped, maxMembers))
	}
	return strings.Join(parts, ", ")
}

func briefly(err error) string {
	request, isRequest := errors.AsType[*url.Error](err)
	switch {
	case apierrors.IsForbidden(err):
		return "forbidden"
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer in time"
	case isRequest:
		err = request.Err
	}
	return groupstatus.Reason(err.Error())
}
