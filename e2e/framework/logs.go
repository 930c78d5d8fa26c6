package framework

import (
	"fmt"
	"strings"
)

// AwaitLog waits until a controller has logged the text.
func (f *Fixture) AwaitLog(r Replica, text string) {
	f.T.Helper()
	f.Eventually("a log line", func() error {
		if !strings.Contains(r.Controller.Log(), text) {
			return fmt.Errorf("none has %q", text)
		}
		return nil
	})
}

func (f *Fixture) LogLinesAbout(subject string) (lines []string) {
	for line := range strings.Lines(f.Controller.Log()) {
		if strings.Contains(line, subject) {
			lines = append(lines, line)
		}
	}
	return lines
}

// ExpectLogged wants one line about the subject for each message, in order, and no other.
func (f *Fixture) ExpectLogged(subject string, messages ...string) {
	f.T.Helper()
	f.Eventually("the log", func() error {
		if lines := f.LogLinesAbout(subject); len(lines) < len(messages) {
			return fmt.Errorf("want %q, got %q", messages, lines)
		}
		return nil
	})
	lines := f.LogLinesAbout(subject)
	for i, line := range lines {
		if i >= len(messages) || !strings.Contains(line, messages[i]) {
			f.T.Errorf("want the lines %q, got:\n%s", messages, strings.Join(lines, ""))
			return
		}
	}
}
