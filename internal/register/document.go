package register

import (
	"fmt"
	"slices"
	"strings"

	"cdg/internal/textfile"
)

// The limits on an item's file, in bytes, and on its front matter.
const (
	MaxSize            = 4 << 20
	maxFrontMatterSize = 128 << 10
)

// namespace is the key of the front matter that holds an item's own keys.
const namespace = "specdojo"

// document is an item's text with its front matter parsed.
type document struct {
	lines       []string
	open, close int     // the lines of the two "---"
	entries     []entry // the keys under "specdojo:", in order
}

// entry is one key under "specdojo:".
type entry struct {
	key    string
	value  string // "" for null
	nested bool   // the value is a list or a mapping
	line   int    // the key's, counted from 0 in the file
}

func readDocument(raw []byte) (*document, error) {
	if len(raw) > MaxSize {
		return nil, &Error{Cause: fmt.Sprintf("it is larger than the limit of %d MiB", MaxSize>>20)}
	}
	text, err := textfile.Decode(raw)
	if err != nil {
		return nil, &Error{Cause: err.Error() + "; save it as UTF-8"}
	}
	doc := &document{lines: strings.Split(text, "\n")}
	if err := doc.findFences(); err != nil {
		return nil, err
	}
	if doc.entries, err = readEntries(doc.lines[doc.open+1:doc.close], doc.open+1); err != nil {
		return nil, err
	}
	return doc, nil
}

func (d *document) findFences() error {
	d.open = firstText(d.lines, 0)
	size := 0
	for i := d.open; i < len(d.lines); i++ {
		line := d.lines[i]
		size += len(line) + 1
		switch {
		case strings.Contains(line, "\r"):
			// YAML would count it as a line's end, and Git would not.
			return &Error{Line: i + 1, Cause: "a carriage return stands alone; save the file with LF or CRLF line endings"}
		case i == d.open && !isFence(line):
			return &Error{Line: i + 1, Cause: `it has no front matter, and so no item_status: the first line must be "---"`}
		case i > d.open && isFence(line):
			d.close = i
			return nil
		case size > maxFrontMatterSize:
			return &Error{Line: d.open + 1, Cause: fmt.Sprintf(`no "---" ends the front matter within the limit of %d KiB`, maxFrontMatterSize>>10)}
		}
	}
	if d.open == len(d.lines) {
		return &Error{Cause: "it is empty"}
	}
	return &Error{Line: d.open + 1, Cause: `no "---" line ends the front matter`}
}

func (d *document) entry(key string) (entry, bool) {
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return d.entries[i], true
	}
	return entry{}, false
}

func isFence(line string) bool { return strings.TrimRight(line, " \t") == "---" }

// firstText returns the first line from start on that isn't blank, or len(lines).
func firstText(lines []string, start int) int {
	for start < len(lines) && isBlank(lines[start]) {
		start++
	}
	return start
}
