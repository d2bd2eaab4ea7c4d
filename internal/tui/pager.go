package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cdg/internal/plain"
	"cdg/internal/words"
)

// line is plain text that a pager wraps.
type line struct {
	// gutter is before the first row, and as much space before the others.
	gutter, text string
	tint         words.Colour
	// heading marks a place to jump to. exact wraps at the edge and keeps every space, as code needs.
	heading, exact bool
}

// prose returns the lines of any text, made plain.
func prose(tint words.Colour, gutter, text string) (lines []line) {
	for each := range strings.Lines(strings.Trim(plain.Text(text), "\n")) {
		lines = append(lines, line{gutter: gutter, text: strings.TrimSuffix(each, "\n"), tint: tint})
		gutter = strings.Repeat(" ", len(gutter))
	}
	return lines
}

func (l line) rows(width int) []string {
	text, room := strings.ReplaceAll(l.text, "\t", "    "), max(width-len(l.gutter), 2)
	if !l.exact {
		text = ansi.Wrap(text, room, "")
	}
	return strings.Split(ansi.Hardwrap(text, room, true), "\n")
}

// place is a row of a wrapped line.
type place struct{ line, row int }

func (p place) before(other place) bool {
	return cmp.Or(cmp.Compare(p.line, other.line), cmp.Compare(p.row, other.row)) < 0
}

// pager scrolls through lines. It wraps only those that it shows, so their number costs nothing.
type pager struct {
	lines []line
	top   place
	// tails is set for text that grows, and atEnd while its end is kept in view.
	tails, atEnd bool
	// found is the line of the last match, which may be below the top at the end of the text.
	found int
	// The size is that of the last draw.
	width, height int
}

// step returns the place so many rows further, or as far as there is text.
func (p *pager) step(from place, rows int) place {
	count := func() int { return len(p.lines[from.line].rows(p.width)) }
	for from.row += rows; from.row < 0 && from.line > 0; from.row += count() {
		from.line--
	}
	for from.line < len(p.lines)-1 && from.row >= count() {
		from = place{from.line + 1, from.row - count()}
	}
	from.row = max(0, min(from.row, count()-1))
	return from
}

// lowest is the top from which the last row is at the bottom.
func (p *pager) lowest() place {
	last := len(p.lines) - 1
	return p.step(place{last, len(p.lines[last].rows(p.width))}, -p.height)
}

func (p *pager) goTo(to place) {
	if len(p.lines) == 0 {
		return
	}
	lowest := p.lowest()
	if p.top = to; !to.before(lowest) {
		p.top = lowest
	}
	p.found, p.atEnd = p.top.line-1, p.tails && p.top == lowest
}

func (p *pager) scroll(rows int) {
	if p.top.line < len(p.lines) {
		p.goTo(p.step(p.top, rows))
	}
}

// press obeys a key that scrolls.
func (p *pager) press(key string) {
	page := max(p.height-1, 1)
	switch key {
	case "g", "home":
		p.goTo(place{})
	case "G", "end":
		p.goTo(place{line: len(p.lines)})
	default:
		p.scroll(map[string]int{
			"j": 1, "down": 1, "k": -1, "up": -1, "space": page, "pgdown": page, "b": -page, "pgup": -page, "ctrl+d": page / 2, "ctrl+u": -page / 2,
		}[key])
	}
}

// seek goes to the next line in a direction that fits, round the end if need be, and reports whether there is one.
func (p *pager) seek(direction int, fits func(line) bool) bool {
	at := next(len(p.lines), p.found, direction, func(i int) bool { return fits(p.lines[i]) })
	if at >= 0 {
		p.goTo(place{line: at})
		p.found, p.atEnd = at, false
	}
	return at >= 0
}

// next returns the first index after from, in a ring of count, that fits. If none does, it is -1.
func next(count, from, direction int, fits func(int) bool) int {
	for i := 1; i <= count; i++ {
		if at := ((from+i*direction)%count + count) % count; fits(at) {
			return at
		}
	}
	return -1
}

// draw returns the rows in view, with what is sought marked, and a note of where they are if there are others.
func (p *pager) draw(width, height int, sought string) (rows []string, note string) {
	if p.width, p.height = width, max(height, 1); len(p.lines) == 0 {
		return nil, ""
	}
	lowest := p.lowest()
	if p.atEnd || lowest.before(p.top) {
		p.top = lowest
	}
	at := p.top.line
	for ; at < len(p.lines) && len(rows) < height; at++ {
		l := p.lines[at]
		for i, row := range l.rows(width) {
			if at != p.top.line || i >= p.top.row {
				rows = append(rows, words.Dim.Paint(l.gutter)+marked(row, sought, l.tint))
			}
			l.gutter = strings.Repeat(" ", len(l.gutter))
		}
	}
	if p.top != lowest {
		note = fmt.Sprintf("↓ more  %d/%d", at, len(p.lines))
	} else if p.top != (place{}) {
		note = "end"
	}
	return rows[:min(len(rows), p.height)], note
}

func marked(row, sought string, tint words.Colour) string {
	lower := strings.ToLower(row)
	at := strings.Index(lower, sought)
	if sought == "" || at < 0 || len(lower) != len(row) {
		return tint.Paint(row)
	}
	end := at + len(sought)
	return tint.Paint(row[:at]) + reversed.Paint(row[at:end]) + marked(row[end:], sought, tint)
}
