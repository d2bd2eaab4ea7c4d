package register

import (
	"slices"
	"strings"

	"cdg/internal/textfile"
)

// WithFrontMatter returns raw's body under from's front matter, in from's
// encoding. raw may have lost or broken its own front matter; a line that could
// be either is kept as body.
func WithFrontMatter(raw, from []byte) []byte {
	head, body := splitSource(from), splitSource(raw)
	lines := textLines(raw)
	headEnd, start := bodyStart(textLines(from)), bodyStart(lines)
	if head.order != body.order {
		text := lines[start:]
		if n := len(text); n > 0 && text[n-1] == "" {
			text = text[:n-1]
		}
		return head.replace(headEnd, len(head.lines), text...)
	}
	if start == len(lines) && headEnd == len(head.lines) {
		return from
	}
	return append(head.replace(headEnd, len(head.lines)), slices.Concat(body.lines[start:]...)...)
}

// SameBody reports whether two versions of an item differ only in their front
// matter, their encoding and their kind of line ending.
func SameBody(a, b []byte) bool {
	body := func(raw []byte) string {
		lines := textLines(raw)
		return strings.Join(lines[bodyStart(lines):], "\n")
	}
	return body(a) == body(b)
}

// textLines never fails: a body that is not text is still carried over as it is.
func textLines(raw []byte) []string {
	text, err := textfile.Decode(raw)
	if err != nil {
		text = strings.ReplaceAll(string(raw), "\r\n", "\n")
	}
	return strings.Split(text, "\n")
}

// bodyStart returns the first line after the front matter, or what is left of it.
func bodyStart(lines []string) int {
	doc := document{lines: lines}
	if doc.findFences() == nil {
		front := lines[doc.open+1 : doc.close]
		_, err := readEntries(front, doc.open+1)
		// If the closing "---" is lost, a rule in the body stands in for it, and the title reads as a YAML comment.
		swallowedTitle := slices.ContainsFunc(front, isItemTitle) && titleLine(lines[doc.close:]) < 0
		if err == nil && !swallowedTitle && (firstText(front, 0) == len(front) || slices.ContainsFunc(front, hasKey)) {
			return doc.close + 1
		}
	}
	return brokenEnd(lines)
}

// brokenEnd finds the end of front matter that is not YAML between two "---".
func brokenEnd(lines []string) int {
	open := firstText(lines, 0)
	if open == len(lines) || !isFence(lines[open]) && !strings.HasPrefix(lines[open], namespace+":") {
		return 0
	}
	// keys is the end of the opening run of lines that look like keys and their values.
	keys, unbroken := open+1, true
	for i := open + 1; i < len(lines); i++ {
		line := lines[i]
		switch {
		case isBlank(line):
		case isFence(line) && slices.ContainsFunc(lines[open:i], hasKey):
			return i + 1
		case isItemTitle(line), indentOf(line) == 0 && isBlank(lines[i-1]) && !strings.HasPrefix(line, namespace+":"):
			return keys
		case line[0] == '#':
		case unbroken && (indentOf(line) > 0 || hasKey(line)):
			keys = i + 1
		default:
			unbroken = false
		}
	}
	return keys
}

func isItemTitle(line string) bool { return strings.HasPrefix(strings.ToUpper(line), "# "+idPrefix) }

func hasKey(line string) bool {
	key, _, ok := strings.Cut(strings.TrimSpace(line), ":")
	return ok && !strings.ContainsAny(key, " #")
}
