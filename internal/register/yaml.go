package register

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"cdg/internal/plain"
)

// readEntries parses front matter, whose first line is the file's line number
// first (from 0), and returns the keys under "specdojo:".
func readEntries(lines []string, first int) ([]entry, error) {
	if entries, ok := simpleEntries(lines, first); ok {
		return entries, nil
	}
	return yamlEntries(lines, first)
}

func yamlEntries(lines []string, first int) ([]entry, error) {
	var doc yaml.Node
	if err := yaml.Load([]byte(strings.Join(lines, "\n")+"\n"), &doc); err != nil {
		fault := &Error{Line: first, Cause: err.Error()}
		if e, ok := errors.AsType[*yaml.LoadError](err); ok {
			fault.Line, fault.Cause = first+e.Mark.Line, e.Message
			if e.ContextMsg != "" {
				fault.Cause += fmt.Sprintf(" %s that starts on line %d", e.ContextMsg, first+e.ContextMark.Line)
			}
		}
		fault.Cause = "the front matter is not valid YAML: " + plain.Line(fault.Cause, 200)
		return nil, fault
	}
	root := doc.Content[0]
	top, err := entriesOf(root, first)
	for i, e := range top {
		if e.key == namespace {
			return entriesOf(root.Content[2*i+1], first)
		}
	}
	return nil, err
}

// entriesOf returns a mapping's keys, with the values as they were written, so
// that an owner 007 stays 007. Any other node has none.
func entriesOf(node *yaml.Node, first int) ([]entry, error) {
	if node = unalias(node); node.Kind != yaml.MappingNode {
		return nil, nil
	}
	var entries []entry
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], unalias(node.Content[i+1])
		e := entry{key: unalias(key).Value, nested: value.Kind != yaml.ScalarNode, line: first + key.Line - 1}
		if value.Tag != "!!null" {
			e.value = value.Value
		}
		if line, repeated := seen[e.key]; repeated {
			return nil, &Error{Line: e.line + 1, Cause: fmt.Sprintf("%s is on line %d too; remove one", plain.Line(e.key, 60), line+1)}
		}
		seen[e.key] = e.line
		entries = append(entries, e)
	}
	return entries, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
