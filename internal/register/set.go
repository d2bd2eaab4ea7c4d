package register

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Field is a change to one key under "specdojo:".
type Field struct {
	Key string
	// Value is any text. An empty one is written as null.
	Value string
	// Remove drops the key, if it is there, in place of setting it.
	Remove bool
}

// Set changes the lines of the given keys, and no other byte. A key that is
// missing is added after the last one; a comment after a value stays. Set reads
// its own result, and fails rather than return one that says anything else.
func Set(raw []byte, changes ...Field) ([]byte, error) {
	doc, err := readDocument(raw)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		change.Value = strings.ToValidUTF8(change.Value, "\uFFFD")
		if raw, doc, err = doc.set(raw, change); err != nil {
			return nil, fmt.Errorf("cannot set %s: %w", change.Key, err)
		}
	}
	return raw, nil
}

func (d *document) set(raw []byte, f Field) ([]byte, *document, error) {
	if len(d.entries) == 0 {
		return nil, nil, errors.New(`the front matter has no keys under "specdojo:"`)
	}
	want := slices.Clone(d.entries)
	at := slices.IndexFunc(want, func(e entry) bool { return e.key == f.Key })
	next := entry{key: f.Key, value: f.Value}
	if at < 0 && f.Remove || at >= 0 && !f.Remove && sameEntry(want[at], next) {
		return raw, d, nil
	}
	neighbour := want[len(want)-1]
	if at >= 0 {
		neighbour = want[at]
	}
	layout := fmt.Errorf(`line %d is laid out so that other keys would change too; write one "key: value" a line, without braces or anchors`, neighbour.line+1)
	old, ok := spanOf(d.lines[:d.close], neighbour.line)
	if !ok || at >= 0 && old.anchored {
		return nil, nil, layout
	}
	src := splitSource(raw)
	switch {
	case at < 0:
		raw = src.replace(old.end, old.end, strings.Repeat(" ", indentOf(old.head))+yamlText(f.Key)+": "+yamlText(f.Value))
		want = append(want, next)
	case f.Remove:
		raw = src.replace(neighbour.line, old.end)
		want = slices.Delete(want, at, at+1)
	default:
		raw = src.replace(neighbour.line, old.end, old.head+yamlText(f.Value)+old.comment)
		want[at] = next
	}
	got, err := readDocument(raw)
	if err != nil {
		return nil, nil, fmt.Errorf("the result would not be an item: %w", err)
	}
	if !slices.EqualFunc(got.entries, want, sameEntry) {
		return nil, nil, layout
	}
	return raw, got, nil
}

func sameEntry(a, b entry) bool {
	return a.key == b.key && a.value == b.value && a.nested == b.nested
}

// yamlText writes s on one line so that YAML 1.1 and 1.2 both read it as that text.
func yamlText(s string) string {
	if s == "" {
		return "null"
	}
	bare := !strings.HasSuffix(s, ":")
	for i, r := range s {
		bare = bare && (unicode.IsLetter(r) || i > 0 && strings.ContainsRune("0123456789-_:", r))
	}
	switch strings.ToLower(s) {
	case "null", "true", "false", "yes", "no", "on", "off", "y", "n":
		bare = false
	}
	if bare {
		return s
	}
	// Each of Go's escapes means the same in YAML.
	return strconv.QuoteToGraphic(s)
}
