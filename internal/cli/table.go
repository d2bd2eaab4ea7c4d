package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cdg/internal/plain"
)

const (
	columnGap = 2
	// narrowest is the width below which a column isn't cut to fit a terminal. Any status is as wide, and so stays whole.
	narrowest = 24
)

// row is the cells of a table's line. Each is styled, or anything that fmt prints.
type row []any

func cell(value any) styled {
	if s, ok := value.(styled); ok {
		return s
	}
	return normal.of(fmt.Sprint(value))
}

// table prints rows in columns, under the headings if there are any, and leaves out a column that is empty.
// On a terminal it cuts the widest columns to fit.
func (p *printer) table(headings []string, rows []row) {
	var lines [][]styled
	var widths []int
	for _, r := range rows {
		line := make([]styled, len(r))
		widths = append(widths, make([]int, max(0, len(r)-len(widths)))...)
		for i, value := range r {
			line[i] = cell(value)
			line[i].text = plain.Line(line[i].text, 0)
			widths[i] = max(widths[i], ansi.StringWidth(line[i].text))
		}
		lines = append(lines, line)
	}
	if len(headings) > 0 && len(rows) > 0 {
		line := make([]styled, len(widths))
		for i := range line {
			if widths[i] > 0 {
				line[i], widths[i] = dim.of(headings[i]), max(widths[i], len(headings[i]))
			}
		}
		lines = slices.Insert(lines, 0, line)
	}
	if p.terminal != nil {
		width, _ := p.size()
		shrink(widths, width-1)
	}
	var text strings.Builder
	for _, line := range lines {
		padding := 0
		for i, c := range line {
			if widths[i] == 0 {
				continue
			}
			if c.text = ansi.Truncate(c.text, widths[i], "…"); c.text != "" {
				text.WriteString(strings.Repeat(" ", padding) + p.paint(c.colour, c.text))
				padding = 0
			}
			padding += widths[i] - ansi.StringWidth(c.text) + columnGap
		}
		text.WriteByte('\n')
	}
	p.raw(text.String())
}

func shrink(widths []int, room int) {
	total := -columnGap
	for i := range widths {
		if widths[i] = min(widths[i], max(room, narrowest)); widths[i] > 0 {
			total += widths[i] + columnGap
		}
	}
	for ; total > room && len(widths) > 0 && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}
