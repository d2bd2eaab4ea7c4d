package document

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"cdg/internal/textfile"
)

// ReadFile reads a file, but no more of it than Decode needs to see that it is too large.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

// Source is a file to decode.
type Source struct {
	// File is the path that problems show. One that ends in .json or .jsonc is read as JSON with comments, any other as YAML.
	File string
	Raw  []byte
	// UnknownCode is the code of the warning about a field that the struct lacks.
	UnknownCode string
}

// Decode fills the struct that into points to, and adds what is wrong to r. A field that is absent, null or faulty keeps its value.
// It returns false if the file could not be parsed, and so nothing was filled.
//
// Fields are named by their json tags, and are required unless omitempty or omitzero. Other tags:
//
//	enum:"a,b"     the allowed words, in any letter case
//	min:"0"        the least number
//	max:"9"        the longest list
//	format:"glob"  a doublestar pattern
//	near:"a,b"     what people write when they mean this field
//
// A struct that embeds Place learns where it was. A type with UnmarshalText decodes a single value by itself.
func Decode(src Source, into any, r *Report) bool {
	d := decoder{Source: src, report: r}
	root, f := d.parse()
	if f != nil {
		r.Error(Position{src.File, max(f.line, 1), max(f.column, 1)}, f.code, f.message, f.fix)
		return false
	}
	return d.value(root, reflect.ValueOf(into).Elem(), &field{name: "the file"})
}

// fault is a problem past which a file cannot be read.
type fault struct {
	line, column       int
	code, message, fix string
}

// faultAt places f at a byte offset of text.
func faultAt(text string, offset int, f fault) *fault {
	before := text[:min(offset, len(text))]
	f.line = 1 + strings.Count(before, "\n")
	f.column = 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return &f
}

func (d *decoder) parse() (root *yaml.Node, f *fault) {
	if len(d.Raw) > MaxBytes {
		return nil, new(tooLarge)
	}
	text, err := textfile.Decode(d.Raw)
	if err != nil {
		return nil, &fault{code: "encoding", message: "the file is " + err.Error(), fix: "save it as UTF-8"}
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, faultAt(text, at, fault{code: "encoding", message: "the file has a NUL byte, as UTF-16 without a byte order mark does", fix: "save it as UTF-8"})
	}
	// JSON in a .yaml file goes the same way: the YAML parser would hold all its tokens at once.
	ext := strings.ToLower(filepath.Ext(d.File))
	if d.isJSON = ext == ".json" || ext == ".jsonc" || json.Valid([]byte(text)); d.isJSON {
		root, f = parseJSON(text)
	} else {
		root, f = parseYAML(text)
		d.bangs = loneBangs(text)
	}
	if f != nil {
		return nil, f
	}
	if root == nil || isNull(root) {
		root = &yaml.Node{Kind: yaml.MappingNode, Line: 1, Column: 1}
	}
	return root, new(expansion).walk(root, 0)
}

func parseYAML(text string) (*yaml.Node, *fault) {
	if f := yamlPastLimit(text); f != nil {
		return nil, f
	}
	loader, err := yaml.NewLoader(strings.NewReader(text), yaml.WithPlugin(yamlLimits{}))
	if err != nil {
		return nil, yamlFault(text, err)
	}
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := loader.Load(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, yamlFault(text, err)
		case isNull(doc.Content[0]):
		case root != nil:
			return nil, &fault{doc.Line, doc.Column, "syntax", "a second YAML document starts here", "remove the --- line, or move the rest to a file of its own"}
		default:
			root = doc.Content[0]
		}
	}
}

func yamlFault(text string, err error) *fault {
	f := fault{code: "syntax", message: "not valid YAML: " + err.Error(), fix: `indent with spaces, and put text that has ": " or starts with a symbol in quotes`}
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &f
	}
	f.message = "not valid YAML: " + load.Message
	if load.ContextMsg != "" {
		f.message += " " + load.ContextMsg + " that starts at " + load.ContextMark.String()
	}
	if load.Message == tooDeep.message {
		f = tooDeep
	}
	if load.Mark.Line == 0 {
		return faultAt(text, load.Mark.Index, f)
	}
	f.line, f.column = load.Mark.Line, load.Mark.Column
	if f.code == "syntax" {
		f.fix = cmp.Or(hiddenCause(text, f.line), f.fix)
	}
	return &f
}

// hiddenCause names what an editor does not show, on the line of a syntax error or the one before.
func hiddenCause(text string, line int) string {
	number := 0
	for content := range strings.Lines(text) {
		switch number++; {
		case number < line-1:
		case number > line:
			return ""
		case strings.HasPrefix(strings.TrimLeft(content, " "), "\t"):
			return fmt.Sprintf("line %d is indented with a tab; use spaces", number)
		case strings.ContainsAny(content, "\u00a0\u3000"):
			return fmt.Sprintf("line %d has a no-break or full-width space; use plain spaces", number)
		}
	}
	return ""
}
