package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// screen redraws the last lines of a terminal in place.
//
// Between draws the cursor rests above those lines, so nothing has to be counted when the window is resized and they
// rewrap. It changes no mode that would have to be put back after a kill or Ctrl-Z.
type screen struct {
	*printer
	shown string
}

// draw prints lines that stay, and below them a frame in place of the last one, cut to fit the window.
func (s *screen) draw(staying, frame string) {
	width, height := s.size()
	lines := strings.Split(strings.TrimSuffix(frame, "\n"), "\n")
	if room := max(height-1, 1); len(lines) > room {
		lines = append(lines[:room-1], s.paint(dim, fmt.Sprintf("… %d more lines", len(lines)-room+1)))
	}
	var text strings.Builder
	if staying != "" {
		text.WriteString(eraseFrame()) // a line that wraps would run into it
	}
	text.WriteString("\r" + staying + ansi.EraseLineRight)
	// With wrapping off, a character that the terminal draws wider than we reckon can't add a line.
	text.WriteString(ansi.ResetModeAutoWrap)
	for _, line := range lines {
		text.WriteString("\n" + ansi.Truncate(strings.ReplaceAll(line, "\t", "    "), width-1, "…") + ansi.EraseLineRight)
	}
	text.WriteString(ansi.EraseScreenBelow + ansi.SetModeAutoWrap + ansi.CursorUp(len(lines)) + "\r")
	if staying != "" || text.String() != s.shown {
		s.shown = text.String()
		s.raw(s.shown)
	}
}

// clear takes the frame away.
func (s *screen) clear() {
	if s.shown != "" {
		s.shown = ""
		s.raw(eraseFrame())
	}
}

// eraseFrame takes two steps, since some terminals save the whole window to their history when it is erased from its first cell.
func eraseFrame() string {
	return "\r" + ansi.EraseLineRight + "\n" + ansi.EraseScreenBelow + ansi.CursorUp(1)
}
