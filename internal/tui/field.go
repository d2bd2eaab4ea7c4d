package tui

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cdg/internal/plain"
)

// field is text that is being typed, before and after the cursor.
type field struct{ before, after string }

func (f *field) value() string { return f.before + f.after }

func (f *field) insert(text string) { f.before += strings.ReplaceAll(plain.Text(text), "\t", "    ") }

func (f *field) press(key tea.KeyPressMsg) {
	_, back := utf8.DecodeLastRuneInString(f.before)
	_, on := utf8.DecodeRuneInString(f.after)
	move := func(to int) { f.before, f.after = f.value()[:to], f.value()[to:] }
	switch at := len(f.before); key.String() {
	case "left", "ctrl+b":
		move(at - back)
	case "right", "ctrl+f":
		move(at + on)
	case "home", "ctrl+a":
		move(0)
	case "end", "ctrl+e":
		move(at + len(f.after))
	case "backspace", "ctrl+h":
		f.before = f.before[:at-back]
	case "delete", "ctrl+d":
		f.after = f.after[on:]
	case "ctrl+w", "alt+backspace":
		f.before = f.before[:strings.LastIndexAny(strings.TrimRight(f.before, " \n"), " \n")+1]
	case "ctrl+u":
		f.before = ""
	case "ctrl+k":
		f.after = ""
	default:
		f.insert(key.Text)
	}
}

// draw returns so many rows, with the cursor's among them, and where the cursor is.
func (f *field) draw(width, height int) ([]string, tea.Position) {
	wrap := func(text string) []string { return line{text: text, exact: true}.rows(width - 1) }
	rows, upTo := wrap(f.value()), wrap(f.before)
	top := max(0, len(upTo)-height)
	rows = append(rows, make([]string, height)...)
	return rows[top : top+height], tea.Position{X: ansi.StringWidth(upTo[len(upTo)-1]), Y: len(upTo) - 1 - top}
}
