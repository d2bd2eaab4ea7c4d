package document

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
)

// ParseJSONC parses JSON with comments for editing, within the limits. Text with no value in it gets an empty object after its comments.
func ParseJSONC(file, text string) (hujson.Value, error) {
	v, f := parseJSONC(text)
	if f != nil {
		return v, &InvalidError{[]Problem{{file, f.line, f.column, Error, f.code, f.message, f.fix}}}
	}
	return v, nil
}

func parseJSONC(text string) (hujson.Value, *fault) {
	if f := jsonPastLimit(text); f != nil {
		return hujson.Value{}, f
	}
	// The parser wants a last line comment to end with a newline.
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	raw := []byte(text)
	if hujson.Extra(raw).IsValid() {
		return hujson.Value{BeforeExtra: raw, Value: &hujson.Object{}, AfterExtra: hujson.Extra("\n")}, nil
	}
	v, err := hujson.Parse(raw)
	if err == nil {
		return v, nil
	}
	// The error has its place only in its text, with the column in bytes.
	line, column, offset := 1, 1, 0
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	for range line - 1 {
		offset += strings.IndexByte(text[offset:], '\n') + 1
	}
	cause := Quote(errors.Unwrap(err).Error())
	return v, faultAt(text, offset+column-1, fault{
		code: "syntax", message: "not valid JSON: " + cause[1:len(cause)-1],
		fix: "look just before this place for a missing comma, bracket or double quote",
	})
}

// jsonPastLimit runs before the parser, which has no limits and recurses.
func jsonPastLimit(text string) *fault {
	depth, entries := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			end := "\n"
			if strings.HasPrefix(text[i:], "/*") {
				end, i = "*/", i+2
			}
			length := strings.Index(text[i:], end)
			if length < 0 {
				return nil
			}
			i += length + len(end) - 1
		case '[', '{':
			if depth++; depth > MaxDepth {
				return faultAt(text, i, tooDeep)
			}
			entries++
		case ']', '}':
			depth--
		case ',':
			entries++
		}
		if entries > MaxEntries {
			return faultAt(text, i, tooMany)
		}
	}
	return nil
}

func parseJSON(text string) (*yaml.Node, *fault) {
	v, f := parseJSONC(text)
	if f != nil {
		return nil, f
	}
	c := cursor{text: text, line: 1, column: 1}
	return c.node(&v), nil
}

// cursor turns rising offsets into lines and columns in one pass over the text.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) moveTo(offset int) {
	passed := c.text[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.line, c.column, passed = c.line+strings.Count(passed, "\n"), 1, passed[last+1:]
	}
	c.offset, c.column = offset, c.column+utf8.RuneCountInString(passed)
}

func (c *cursor) node(v *hujson.Value) *yaml.Node {
	c.moveTo(v.StartOffset)
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: c.line, Column: c.column}
	switch v := v.Value.(type) {
	case *hujson.Object:
		n.Kind = yaml.MappingNode
		for i := range v.Members {
			n.Content = append(n.Content, c.node(&v.Members[i].Name), c.node(&v.Members[i].Value))
			v.Members[i] = hujson.ObjectMember{} // so that both trees are not held whole at once
		}
	case *hujson.Array:
		n.Kind = yaml.SequenceNode
		for i := range v.Elements {
			n.Content = append(n.Content, c.node(&v.Elements[i]))
			v.Elements[i] = hujson.Value{}
		}
	case hujson.Literal:
		n.Value = v.String()
		switch v.Kind() {
		case '"':
			n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
		case 'n':
			n.Tag = "!!null"
		}
	}
	return n
}
