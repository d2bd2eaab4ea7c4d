package register

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// maxDepth bounds nesting, on which the parser spends quadratic memory.
const maxDepth = 64

// readEntries parses front matter, whose first line is the file's line number
// first (from 0), and returns the keys under "specdojo:".
func readEntries(lines []string, first int) ([]entry, error) {
	if entries, ok := plainEntries(lines, first); ok {
		return entries, nil
	}
	return yamlEntries(lines, first)
}

func yamlEntries(lines []string, first int) ([]entry, error) {
	tokens := lexer.Tokenize(strings.Join(lines, "\n") + "\n")
	if deep := tooDeep(tokens); deep != nil {
		return nil, &Error{Line: first + deep.Position.Line, Cause: fmt.Sprintf("the front matter is nested deeper than the limit of %d", maxDepth)}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
			// The message may cite another line, counted from the wrong start.
			cause, _, _ := strings.Cut(e.GetMessage(), " at [")
			return nil, &Error{Line: first + e.GetToken().Position.Line, Cause: "the front matter is not valid YAML: " + shorten(cause, 200)}
		}
		return nil, &Error{Line: first, Cause: "the front matter is not valid YAML: " + err.Error()}
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, nil
	}
	root := file.Docs[0].Body
	names := anchors{}
	ast.Walk(names, root)
	var entries []entry
	for _, top := range names.pairs(root) {
		if key, _ := names.scalar(top.Key); key != namespace {
			continue
		}
		for _, pair := range names.pairs(top.Value) {
			key, _ := names.scalar(pair.Key)
			value, isScalar := names.scalar(pair.Value)
			entries = append(entries, entry{key: key, value: value, nested: !isScalar, line: first + pair.Key.GetToken().Position.Line - 1})
		}
	}
	return entries, nil
}

// tooDeep returns the token at which brackets, or "- - -" on one line, pass
// maxDepth. Nesting by indentation is bounded by the size limit.
func tooDeep(tokens token.Tokens) *token.Token {
	brackets, dashes, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			dashes, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
		}
		if brackets+dashes > maxDepth {
			return t
		}
	}
	return nil
}

// anchors holds the nodes that aliases can name.
type anchors map[string]ast.Node

// Visit implements [ast.Visitor].
func (a anchors) Visit(node ast.Node) ast.Visitor {
	if n, ok := node.(*ast.AnchorNode); ok {
		a[n.Name.GetToken().Value] = n.Value
	}
	return a
}

// content returns the node behind any anchor, alias or tag; nil if there is none.
func (a anchors) content(node ast.Node) ast.Node {
	for range maxDepth {
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.TagNode:
			node = n.Value
		case *ast.MappingKeyNode:
			node = n.Value
		case *ast.AliasNode:
			node = a[n.Value.GetToken().Value]
		default:
			return node
		}
	}
	return nil
}

func (a anchors) pairs(node ast.Node) []*ast.MappingValueNode {
	if n, ok := a.content(node).(*ast.MappingNode); ok {
		return n.Values
	}
	return nil
}

// scalar returns a value as it was written, so that an owner 007 stays 007.
func (a anchors) scalar(node ast.Node) (string, bool) {
	switch n := a.content(node).(type) {
	case *ast.NullNode:
		return "", true
	case *ast.LiteralNode:
		return n.Value.Value, true
	case ast.ScalarNode:
		return n.GetToken().Value, true
	}
	return "", false
}
