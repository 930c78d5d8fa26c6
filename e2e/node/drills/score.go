package drills

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// run is what a gate made of a deploy.
type run struct {
	exitCode int
	took     time.Duration
	output   string
}

type fault string

const (
	falsePass    fault = "false pass"
	falseFailure fault = "false failure"
	late         fault = "late"
	noCause      fault = "no cause"
	notPlayed    fault = "not played"
)

type result struct {
	drill string
	run
	faults []fault
	// detail explains the last fault.
	detail string
}

// progressLine matches what a gate prints while it waits. A cause counts only in the closing report.
var progressLine = regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d .*$`)

// judge scores a run. err is what kept the drill from being played, if anything did.
func (d Drill) judge(r run, err error) result {
	judged := result{drill: d.Name, run: r}
	if err != nil {
		judged.faults, judged.detail = []fault{notPlayed}, strings.TrimSpace(err.Error())
		return judged
	}
	switch passed := r.exitCode == 0; {
	case passed && d.Want != Passes:
		judged.faults = []fault{falsePass}
	case !passed && d.Want == Passes:
		judged.faults = []fault{falseFailure}
	case d.Want == Fails && (r.exitCode != 1 || r.took > timeout), d.Want == Hangs && r.exitCode > 2:
		judged.faults = []fault{late}
	}
	if unsaid := d.unsaid(r.output); r.exitCode != 0 && len(unsaid) > 0 {
		judged.faults, judged.detail = append(judged.faults, noCause), strings.Join(unsaid, "; ")
	}
	return judged
}

func (d Drill) unsaid(output string) []string {
	// The namespace is named after the trouble, and would give the cause away.
	report := strings.ReplaceAll(progressLine.ReplaceAllString(output, ""), d.Name, "")
	return slices.DeleteFunc(slices.Clone(d.Cause), func(pattern string) bool {
		return regexp.MustCompile("(?i)" + pattern).MatchString(report)
	})
}

const rowFormat = "%-24s %4s %6s  %s\n"

// String returns the result's row of the table.
func (r result) String() string {
	var words []string
	for _, f := range r.faults {
		words = append(words, string(f))
	}
	verdict := cmp.Or(strings.Join(words, ", "), "right")
	if r.detail != "" {
		verdict += ": " + r.detail
	}
	return fmt.Sprintf(rowFormat, r.drill, strconv.Itoa(r.exitCode), fmt.Sprintf("%.0f s", r.took.Seconds()), verdict)
}

// Score is how a gate did.
type Score struct {
	gate    string
	results []result
}

// Wrong counts the drills that the gate did not get right.
func (s Score) Wrong() int {
	return s.count(func(r result) bool { return len(r.faults) > 0 })
}

func (s Score) count(matches func(result) bool) (n int) {
	for _, r := range s.results {
		if matches(r) {
			n++
		}
	}
	return n
}

func (s Score) String() string {
	text := fmt.Sprintf("%s: %d of %d right", s.gate, len(s.results)-s.Wrong(), len(s.results))
	for _, f := range []fault{falsePass, falseFailure, late, noCause, notPlayed} {
		if n := s.count(func(r result) bool { return slices.Contains(r.faults, f) }); n > 0 {
			text += fmt.Sprintf(", %d %s", n, f)
		}
	}
	return text
}
