package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cdg/internal/run"
	"cdg/internal/words"
)

const reversed words.Colour = "7"

// fit cuts or pads painted text to a width.
func fit(text string, width int) string {
	text = ansi.Truncate(text, max(width, 0), "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// spread puts two texts at the ends of a line. The left one gives way.
func spread(left, right string, width int) string {
	if right == "" {
		return fit(left, width)
	}
	return fit(fit(left, width-ansi.StringWidth(right)-1)+" "+right, width)
}

// frame is a box. Its title is in the top border, and its note in the bottom one.
type frame struct {
	width, height int
	title, note   string
	focused       bool
}

// inner is the width of the text in a box.
func (f frame) inner() int { return max(f.width-4, 1) }

func (f frame) around(lines []string) []string {
	// The border is heavier as well as coloured, so that the focus shows without colour.
	tint, parts := words.Dim, strings.Split("╭╮╰╯─│", "")
	if f.focused {
		tint, parts = words.Cyan, strings.Split("┏┓┗┛━┃", "")
	}
	label := func(text string) (shown, rule string) {
		if text != "" {
			shown = " " + ansi.Truncate(text, max(f.width-6, 0), "…") + " "
		}
		return shown, strings.Repeat(parts[4], max(0, f.width-3-ansi.StringWidth(shown)))
	}
	title, rule := label(f.title)
	box, side := []string{tint.Paint(parts[0]+parts[4]) + title + tint.Paint(rule+parts[1])}, tint.Paint(parts[5])
	for i := range f.height - 2 {
		line := ""
		if i < len(lines) {
			line = lines[i]
		}
		box = append(box, side+" "+fit(line, f.inner())+" "+side)
	}
	note, rule := label(f.note)
	return append(box, tint.Paint(parts[2]+rule)+note+tint.Paint(parts[4]+parts[3]))
}

// beside joins two columns of one height.
func beside(left, right []string) []string {
	for i := range left {
		left[i] += right[i]
	}
	return left
}

// overlay puts a box on the screen, with its corner at x and y.
func overlay(screen, box []string, x, y int) {
	for i, line := range box[:min(len(box), len(screen)-y)] {
		under, end := screen[y+i], x+ansi.StringWidth(line)
		// Either edge may halve a wide character, which then gives way to a space.
		left, right := ansi.Truncate(under, x, ""), ansi.TruncateLeft(under, end, "")
		if ansi.StringWidth(right) > ansi.StringWidth(under)-end {
			right = " " + ansi.TruncateLeft(under, end+1, "")
		}
		screen[y+i] = fit(left, x) + ansi.ResetStyle + line + right
	}
}

// keyHints words pairs of a key and what it does.
func keyHints(pairs ...string) string {
	var hints []string
	for pair := range slices.Chunk(pairs, 2) {
		hints = append(hints, words.Bold.Paint(pair[0])+" "+words.Dim.Paint(pair[1]))
	}
	return strings.Join(hints, "  ")
}

// mark tells states apart without colour.
func mark(s run.Status) string {
	switch word := words.State(s); {
	case s.Result.Wanted():
		return "✓"
	case s.Phase == run.Reviewed:
		return "-"
	case atWork(s):
		return "▸"
	default:
		return cmp.Or(map[string]string{words.Asking: "?", words.OnHold: "!", words.Done: "◆", "paused": "‖", "killed": "✗"}[word], "·")
	}
}

// took is how long something has taken, unless that would stand still on the screen while it grows.
func took(s run.Status, started, ended time.Time) string {
	if s.Substatus == words.Asking {
		return ""
	}
	return words.Elapsed(s, started, ended)
}
