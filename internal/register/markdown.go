package register

import (
	"iter"
	"strings"
	"unicode"
)

// headings yields the line and the level of each heading outside fenced code.
func headings(lines []string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		fence := ""
		for i, line := range lines {
			text := strings.TrimLeft(line, " ")
			if text == "" || indentOf(line) > 3 {
				continue
			}
			rest := strings.TrimLeft(text, text[:1])
			run := text[:len(text)-len(rest)]
			switch {
			case fence != "":
				if strings.HasPrefix(run, fence) && isBlank(rest) {
					fence = ""
				}
			case strings.HasPrefix(run, "~~~"), strings.HasPrefix(run, "```") && !strings.Contains(rest, "`"):
				fence = run
			case text[0] == '#' && len(run) <= 6 && strings.IndexFunc(rest+" ", unicode.IsSpace) == 0:
				if !yield(i, len(run)) {
					return
				}
			}
		}
	}
}

// titleLine returns the line of the first top-level heading, or -1.
func titleLine(body []string) int {
	for at, level := range headings(body) {
		if level == 1 {
			return at
		}
	}
	return -1
}

// titleOf returns a heading's text, less the id that it starts with.
func titleOf(heading, id string) string {
	title := oneLine(strings.TrimLeft(heading, " ")[1:])
	if len(title) >= len(id) && strings.EqualFold(title[:len(id)], id) {
		rest := strings.TrimPrefix(title[len(id):], ":")
		if strings.IndexFunc(rest+" ", unicode.IsSpace) == 0 {
			return strings.TrimSpace(rest)
		}
	}
	return title
}

// descriptionLines returns the range of body that is the description: the text
// between the title and the next heading. SpecDojo's templates have none there,
// and keep it as the first paragraph of a section "## 1. …". If there is no
// description, the range is empty and lies just under the title.
func descriptionLines(body []string) (from, to int) {
	under := titleLine(body) + 1
	from, to = sectionText(body, under)
	if next := firstText(body, under); from == to && next < len(body) && strings.HasPrefix(body[next], "## 1. ") {
		from, to = sectionText(body, next+1)
		for i := from; i < to; i++ {
			if isBlank(body[i]) {
				return from, i
			}
		}
	}
	return from, to
}

// sectionText returns the range from start to the next heading, less the blank lines around it.
func sectionText(body []string, start int) (from, to int) {
	to = len(body)
	for at := range headings(body) {
		if at >= start {
			to = at
			break
		}
	}
	for to > start && isBlank(body[to-1]) {
		to--
	}
	return firstText(body[:to], start), to
}
