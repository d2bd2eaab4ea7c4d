package words

import (
	"cmp"

	"cdg/internal/run"
)

// The states that front ends treat apart, as run.Status words them.
const (
	InProgress = "in-progress"
	Blocked    = "blocked"
	OnHold     = "on-hold"
	Asking     = "awaiting-approval"
	Done       = "done"
)

// Colour is the parameter of a terminal's SGR sequence.
type Colour string

// The colours are the terminal's own, so they suit its theme.
const (
	Normal Colour = ""
	Bold   Colour = "1"
	Dim    Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Paint returns text in the colour.
func (c Colour) Paint(text string) string {
	if c == Normal || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[m"
}

// State is the most exact word for where something stands.
func State(s run.Status) string { return cmp.Or(s.Substatus, string(s.Result), s.Phase) }

// Tint is the colour of a state.
func Tint(s run.Status) Colour {
	switch word := State(s); {
	case s.Result.Wanted():
		return Green
	case s.Phase != run.Submitted || word == Blocked:
		return Dim
	case word == OnHold:
		return Red
	case s.Status == InProgress && word != Asking:
		return Cyan
	}
	return Yellow
}

// PatchTint is the colour of a line of a patch's hunk that starts with first.
func PatchTint(first byte) Colour {
	switch first {
	case '@':
		return Cyan
	case '+':
		return Green
	case '-':
		return Red
	}
	return Normal
}
