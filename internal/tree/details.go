package tree

import (
	"fmt"
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
)

// detailLines marks each line of a log, so that none can pass for a line of the report.
func (s Style) detailLines(details groupstatus.Details) (lines []string) {
	if replicas := details.Replicas; replicas != nil {
		line := fmt.Sprintf("%d of %d replicas ready", replicas.Ready, replicas.Wanted)
		if replicas.Outdated > 0 {
			line += fmt.Sprintf(", %d outdated", replicas.Outdated)
		}
		lines = append(lines, line)
	}
	for _, log := range details.Logs {
		lines = append(lines, Plain(fmt.Sprintf("log of container %s in pod %s:", log.Container, log.Pod)))
		for _, line := range log.Lines {
			lines = append(lines, s.paint(faint, ">")+" "+Plain(strings.ReplaceAll(line, "\t", "    ")))
		}
	}
	if details.Command != "" {
		lines = append(lines, s.paint(faint, "next:")+" "+Plain(details.Command))
	}
	return lines
}
