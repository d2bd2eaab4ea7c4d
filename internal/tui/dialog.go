package tui

import (
	tea "charm.land/bubbletea/v2"

	"cdg/internal/plain"
	"cdg/internal/words"
)

// dialog asks before a command is given: nothing happens until Enter.
type dialog struct {
	title string
	body  pager
	// text, if there is one, comes first and takes what is typed. label names it.
	text    *field
	label   string
	choices []*choice
	// at is the choice that the arrows change, or -1 for the text.
	at int
	// submit is nil in a dialog that only tells. verb says what it does.
	submit func() tea.Cmd
	verb   string
	// problem is why the last try was refused.
	problem string
	// cursor is where the last draw left it, if it is in the text.
	cursor *tea.Position
}

// choice is one of a few values, the first to begin with.
type choice struct {
	label  string
	values []string
	picked int
}

// given returns the value, unless it is the first, which is the default.
func (c *choice) given() string {
	if c.picked == 0 {
		return ""
	}
	return c.value()
}

func (c *choice) value() string { return c.values[c.picked] }

func newDialog(title, verb, body string) *dialog {
	return &dialog{title: plain.Line(title, 0), verb: verb, body: pager{lines: prose(words.Normal, "", body)}}
}

func (d *dialog) ask(label string) *field {
	d.label, d.text, d.at = label, &field{}, -1
	return d.text
}

// offer adds a choice. It is shown only if it applies and has several values.
func (d *dialog) offer(applies bool, label string, values ...string) *choice {
	c := &choice{label: label, values: values}
	if applies && len(values) > 1 {
		d.choices = append(d.choices, c)
	}
	return c
}

func (m *model) open(d *dialog) { m.dialogs = append(m.dialogs, d) }

func (m *model) tell(title, text string) { m.open(newDialog(title, "", text)) }

func (m *model) pressInDialog(key tea.KeyPressMsg) tea.Cmd {
	d, name := m.dialogs[0], key.String()
	first, turn := 0, map[string]int{"tab": 1, "down": 1, "shift+tab": -1, "up": -1}[name]
	if d.text != nil {
		first = -1
	}
	switch rows := len(d.choices) - first; {
	case name == "enter" && d.submit != nil:
		m.dialogs = m.dialogs[1:]
		return d.submit()
	case name == "esc" || name == "ctrl+c" || d.submit == nil && (name == "enter" || name == "q" || name == "?"):
		m.dialogs = m.dialogs[1:]
	case rows == 0 || name == "pgup" || name == "pgdown":
		d.body.press(name)
	case turn != 0:
		d.at = (d.at-first+turn+rows)%rows + first
	case d.at < 0 && (name == "ctrl+j" || name == "alt+enter" || name == "shift+enter"):
		d.text.insert("\n")
	case d.at < 0:
		d.text.press(key)
	default:
		c := d.choices[d.at]
		c.picked = (c.picked + map[string]int{"right": 1, "l": 1, "space": 1, "left": -1, "h": -1}[name] + len(c.values)) % len(c.values)
	}
	return nil
}

// meanings explains the values of choices, by label and value.
var meanings = map[string]string{
	"Downstream default": "As the verdict has it. If that leaves it open, you are asked.",
	"Code snapshot":      "Save the changes to a snapshot branch, and go back to the baseline.",
	"Code commit":        "Leave the changes on the task's branch, as a commit.",
	"Code discard":       "Drop the changes, with no snapshot.",
	"Code none":          "Leave the changes as they are.",
	"Downstream proceed": "What is downstream goes on.",
	"Downstream hold":    "What is directly downstream is held until you recover it.",
	"Downstream cascade": "What is downstream and hasn't started gets the same verdict.",
	"Skip checks yes":    "Accept in spite of failed checks. This is recorded.",
	"Protected allow":    "Allow the changes to protected files. This is recorded.",
	"Always yes":         "Allow this same request for the rest of the run.",
	"Sync yes":           "First merge the present tip of the branch that the run started from.",
	"On conflict target": "Take the target's side.",
	"On conflict agent":  "Have an agent resolve it.",
	"Moved tip adopt":    "Go on from the new tip of the integration branch.",
	"Moved tip rebuild":  "Save that tip as a snapshot, and integrate again.",
	"Stop it kill":       "End it now. Its work is kept.",
	"Stop it pause":      "Let it finish its turn.",
}

const labelWidth = 15

func (d *dialog) draw(width, height int) []string {
	f := frame{width: width, title: words.Bold.Paint(d.title), focused: true}
	form := d.form(f.inner(), min(3, height/7))
	for _, l := range prose(words.Red, "", d.problem) {
		for _, row := range l.rows(f.inner()) {
			form = append(form, l.tint.Paint(row))
		}
	}
	form = form[:min(len(form), height-4)]
	lines, note := d.body.draw(f.inner(), height-3-len(form), "")
	if note != "" {
		lines = append(lines, spread("", words.Yellow.Paint(note)+"  "+keyHints("pgup pgdn", "scroll"), f.inner()))
	} else if len(lines) > 0 && len(form) > 0 {
		lines = append(lines, "")
	}
	if d.cursor != nil {
		d.cursor.X, d.cursor.Y = d.cursor.X+2+labelWidth, d.cursor.Y+1+len(lines)
	}
	var pairs []string
	if d.at >= 0 && len(d.choices) > 0 {
		pairs = append(pairs, "←→", "choose")
	} else if d.text != nil {
		pairs = append(pairs, "ctrl+j", "new line")
	}
	if len(d.choices) > 1 || len(d.choices) > 0 && d.text != nil {
		pairs = append(pairs, "tab", "next")
	}
	if d.submit != nil {
		pairs = append([]string{"enter", d.verb}, pairs...)
	}
	f.note, f.height = keyHints(append(pairs, "esc", "back")...), len(lines)+len(form)+2
	return f.around(append(lines, form...))
}

func (d *dialog) form(width, textRows int) (lines []string) {
	label := func(text string, at int) string {
		if at == d.at {
			return words.Bold.Paint("› " + text)
		}
		return "  " + text
	}
	if d.cursor = nil; d.text != nil {
		rows, cursor := d.text.draw(width-labelWidth, max(textRows, 1))
		name := label(d.label, -1)
		for _, row := range rows {
			lines, name = append(lines, fit(name, labelWidth-2)+words.Dim.Paint("│ ")+row), ""
		}
		if d.at < 0 {
			d.cursor = &cursor
		}
	}
	meaning := ""
	for i, c := range d.choices {
		row := fit(label(c.label, i), labelWidth)
		for j, value := range c.values {
			if j == c.picked {
				row += words.Cyan.Paint("● "+value) + "  "
			} else {
				row += words.Dim.Paint("○ "+value) + "  "
			}
		}
		if lines = append(lines, row); i == max(d.at, 0) {
			meaning = meanings[c.label+" "+c.value()]
		}
	}
	if len(d.choices) > 0 {
		lines = append(lines, "  "+words.Dim.Paint(meaning))
	}
	return lines
}
