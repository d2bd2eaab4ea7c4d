package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape writes the chosen characters as \uXXXX.
func Escape(text string, chosen func(rune) bool) string {
	if !strings.ContainsFunc(text, chosen) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if chosen(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Visible spells out the control characters and invalid bytes that Text would drop, since a reviewer must see all that a
// file holds. Tabs stay.
func Visible(line string) string {
	var shown strings.Builder
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		switch raw := line[:size]; {
		case r == '\t' || ' ' <= r && r <= '~' || !unicode.In(r, unicode.Cc, unicode.Bidi_Control) && utf8.ValidString(raw):
			shown.WriteString(raw)
		case size == 1:
			fmt.Fprintf(&shown, `\x%02x`, raw[0])
		default:
			fmt.Fprintf(&shown, `\u%04x`, r)
		}
		line = line[size:]
	}
	return shown.String()
}
