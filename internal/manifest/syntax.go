package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

const noBreakSpace = "\u00a0"

var errSyntax = errors.New("invalid YAML")

// syntaxError gives the parser's message with the file's line number, which is
// the parser's plus shift, and with the likely cause.
func syntaxError(err error, text piece, shift int) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	var number int
	if _, err := fmt.Sscanf(message, "line %d:", &number); err == nil {
		_, problem, _ := strings.Cut(message, ":")
		number += shift
		message = fmt.Sprintf("line %d:%s", max(number, text.line), problem)
	}
	return fmt.Errorf("%w: %s%s", errSyntax, message, likelyCause(text.text, max(number-text.line+1, 1)))
}

func likelyCause(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		// The parser's line number can be a little off, so look at nearby lines too.
		if number--; number > 2 {
			continue
		}
		content := bytes.TrimLeft(line, " \t")
		switch {
		case number < -1:
			return ""
		case bytes.Contains(line[:len(line)-len(content)], []byte("\t")):
			return " (indent with plain spaces, not tabs)"
		case startsWith(content, "```"):
			return " (remove the ``` lines of Markdown)"
		case startsWith(content, "//"):
			return " (neither JSON nor YAML has // comments)"
		case bytes.Contains(line, []byte(noBreakSpace)):
			return " (replace the no-break space with a plain one)"
		case bytes.Contains(line, []byte("{{")):
			return " (is this a template that has not been rendered?)"
		}
	}
	return ""
}

// checkKeys refuses keys that are valid YAML, but show a mistake.
func checkKeys(node *yaml.Node, shift int) error {
	for i, child := range node.Content {
		if key := child; node.Kind == yaml.MappingNode && i%2 == 0 {
			if key.Kind == yaml.AliasNode {
				key = key.Alias
			}
			if key.Kind != yaml.ScalarNode {
				return fmt.Errorf("line %d: a key is not text: is this a template that has not been rendered?", child.Line+shift)
			}
			if key.Style == 0 && strings.HasPrefix(key.Value, noBreakSpace) {
				return fmt.Errorf("line %d is indented with no-break spaces: use plain spaces", child.Line+shift)
			}
		}
		if err := checkKeys(child, shift); err != nil {
			return err
		}
	}
	return nil
}
