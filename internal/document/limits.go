package document

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The limits of a file, which hold after its aliases are expanded too.
const (
	MaxBytes = 16 << 20
	MaxDepth = 64
	// MaxEntries counts fields and list items. A parsed entry takes a hundred times the memory of the shortest text for one.
	MaxEntries = 300_000
	// maxHeld is the entries of a YAML [...] or {...} that stands where a key could. The parser holds all its tokens until it ends.
	maxHeld = 50_000
)

var (
	tooLarge = fault{code: "limit-exceeded", message: "the file is larger than the limit of 16 MiB", fix: "move long text into files that a prompt names"}
	tooDeep  = fault{code: "limit-exceeded", message: "the nesting is past the depth limit of 64", fix: "flatten it"}
	tooMany  = fault{code: "limit-exceeded", message: "the file has more than the limit of 300,000 fields and list items", fix: "split it; a workflow holds at most 20,000 tasks"}
	tooWide  = fault{code: "limit-exceeded", message: "a [...] or {...} has more than the limit of 50,000 fields and list items", fix: "write it as indented YAML or as JSON; a workflow holds at most 20,000 tasks"}
)

// yamlLimits stops the parser as soon as it is too deep. Aliases are left to expansion, as the parser does not follow them.
type yamlLimits struct{}

func (yamlLimits) CheckAlias(int, int) error { return nil }

func (yamlLimits) CheckDepth(depth int, _ *yaml.DepthContext) error {
	if depth > MaxDepth {
		return errors.New(tooDeep.message)
	}
	return nil
}

// expansion measures a document as if its aliases were written out, and stops at the first limit.
type expansion struct{ bytes, entries int }

func (e *expansion) walk(n *yaml.Node, depth int) *fault {
	if n.Kind == yaml.AliasNode {
		f := e.walk(n.Alias, depth)
		if f != nil {
			const suffix = " once aliases are expanded"
			f.line, f.column, f.message = n.Line, n.Column, strings.TrimSuffix(f.message, suffix)+suffix
		}
		return f
	}
	e.bytes += len(n.Value)
	if n.Kind == yaml.MappingNode {
		e.entries += len(n.Content) / 2
	} else {
		e.entries += len(n.Content)
	}
	var f fault
	switch {
	case n.Kind != yaml.ScalarNode && depth >= MaxDepth:
		f = tooDeep
	case e.bytes > MaxBytes:
		f = tooLarge
	case e.entries > MaxEntries:
		f = tooMany
	default:
		for _, child := range n.Content {
			if f := e.walk(child, depth+1); f != nil {
				return f
			}
		}
		return nil
	}
	return &fault{n.Line, n.Column, f.code, f.message, f.fix}
}

// yamlPastLimit finds where YAML text has too many entries or brackets.
// The parser cannot be stopped by count, so this estimates from the punctuation outside of text; expansion has the exact count.
func yamlPastLimit(text string) *fault {
	var (
		entries, flow, offset int
		heldFlow, heldFrom    int // the level of the outermost collection that could be a key, and the entries before it
		quote                 byte
		textIndent            = -1 // lines indented deeper than this continue a block or plain scalar
	)
	for line := range strings.Lines(text) {
		offset += len(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if textIndent >= 0 && (indent > textIndent || strings.TrimSpace(line) == "") {
			continue
		}
		textIndent = -1
		owner, start, plain := -1, indent, false
	scan:
		for i := indent; i < len(line); i++ {
			c := line[i]
			spaceFollows := i+1 == len(line) || line[i+1] <= ' '
			switch {
			case quote == '"' && c == '\\':
				i++
			case quote != 0:
				if c == quote {
					quote = 0
				}
			case c <= ' ':
			case c == '#' && (i == 0 || line[i-1] <= ' '):
				break scan
			case flow > 0 && c == ',':
				entries, plain = entries+1, false
			case flow > 0 && (c == ']' || c == '}'):
				if flow == heldFlow {
					heldFlow = 0
				}
				flow, plain = flow-1, false
			case flow > 0 && c == ':':
				plain = plain && !spaceFollows
			case c == ':' && spaceFollows:
				entries, owner, plain = entries+1, start, false
			case plain:
			case (c == '-' || c == '?') && spaceFollows:
				entries, owner = entries+1, i
			case c == '[' || c == '{':
				entries, flow = entries+1, flow+1
				if heldFlow == 0 && !strings.HasSuffix(strings.TrimRight(line[:i], " "), ":") {
					heldFlow, heldFrom = flow, entries
				}
			case c == '&' || c == '!':
				for i+1 < len(line) && line[i+1] > ' ' {
					i++
				}
			case c == '"' || c == '\'':
				start, quote = i, c
			default:
				start, plain = i, true
			}
			if flow > MaxDepth {
				return faultAt(text, offset-len(line)+i, tooDeep)
			}
			if entries > MaxEntries {
				return faultAt(text, offset-len(line)+i, tooMany)
			}
			if heldFlow > 0 && entries-heldFrom > maxHeld {
				return faultAt(text, offset-len(line)+i, tooWide)
			}
		}
		if plain && flow == 0 {
			textIndent = owner
		}
	}
	return nil
}
