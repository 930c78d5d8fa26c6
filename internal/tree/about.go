package tree

import "rollcall.dev/rollcall/internal/groupstatus"

// aboutLines marks each line, so that none can pass for a line of the report.
func (s Style) aboutLines(about groupstatus.About) (lines []string) {
	if description := Plain(about.Description); description != "" {
		lines = append(lines, s.paint(faint, "about:")+" "+description)
	}
	for _, link := range about.Links {
		if text := Plain(join(": ", link.Description, link.URL)); text != "" {
			lines = append(lines, s.paint(faint, "link:")+" "+text)
		}
	}
	return lines
}

func (s Style) labelFacts(node *groupstatus.Node) (facts []string) {
	for _, key := range s.Labels {
		if value, has := node.Labels[key]; has {
			facts = append(facts, Plain(key+"="+value))
		}
	}
	return facts
}
