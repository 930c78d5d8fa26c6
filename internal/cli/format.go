package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// format is the value of -o. The empty one is for people.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
	formatWide format = "wide"
)

// formatFlag refuses a format before the command does any work.
type formatFlag struct {
	value   *format
	allowed []string
}

func addFormatFlag(cmd *cobra.Command, value *format, more ...string) {
	allowed := append([]string{string(formatJSON), string(formatYAML)}, more...)
	cmd.Flags().VarP(formatFlag{value: value, allowed: allowed}, "output", "o", "Output format: "+strings.Join(allowed, ", "))
	completeFlag(cmd, "output", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (f formatFlag) String() string { return string(*f.value) }
func (f formatFlag) Type() string   { return "string" }

func (f formatFlag) Set(value string) error {
	if !slices.Contains(f.allowed, strings.ToLower(value)) {
		return fmt.Errorf("use one of %s", strings.Join(f.allowed, ", "))
	}
	*f.value = format(strings.ToLower(value))
	return nil
}

func (f format) structured() bool { return f == formatJSON || f == formatYAML }

// itemList is the top level of structured output.
type itemList[Item any] struct {
	Items []Item `json:"items"`
}

func listOf[Item any](items []Item) itemList[Item] {
	return itemList[Item]{Items: append([]Item{}, items...)}
}

func encodeItems[Item any](f format, items []Item) (string, error) {
	return encode(f, listOf(items))
}

// JSON leaves these raw, though a terminal acts on them.
var rawControls = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func encode[Value any](f format, value Value) (string, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	encoded := buffer.Bytes()
	if bytes.ContainsFunc(encoded, func(r rune) bool { return r >= '\x7f' }) {
		encoded = rawControls.ReplaceAllFunc(encoded, func(raw []byte) []byte {
			control, _ := utf8.DecodeRune(raw)
			return fmt.Appendf(nil, `\u%04x`, control)
		})
	}
	if f == formatJSON {
		return string(encoded), nil
	}
	encoded, err := yaml.JSONToYAML(encoded)
	return string(encoded), err
}

// printItems prints the items in a structured format, or else the text for people.
func printItems[Item any](out *console, f format, items []Item, forPeople func() string) error {
	if !f.structured() {
		out.print(forPeople())
		return nil
	}
	return printInParts(out, f, "items", items, listOf)
}
