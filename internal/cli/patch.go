package cli

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// patchView colours a patch for a terminal. It spells out control characters rather than dropping them, since a reviewer
// must see all that a file holds, and it keeps no line in memory.
type patchView struct {
	p   *printer
	out *bufio.Writer
	// tint is the colour of the line that has begun, if midLine is set.
	tint            colour
	midLine, inHunk bool
	// partial is a character that the last write cut.
	partial []byte
}

func newPatchView(p *printer) *patchView { return &patchView{p: p, out: bufio.NewWriter(p)} }

func (v *patchView) Write(data []byte) (int, error) {
	text := string(v.partial) + string(data)
	v.partial = nil
	for line := range strings.Lines(text) {
		if !v.midLine {
			v.begin(line[0])
		}
		line, ended := strings.CutSuffix(line, "\n")
		v.midLine = !ended
		var shown strings.Builder
		for line != "" {
			if !ended && !utf8.FullRuneInString(line) {
				v.partial = []byte(line)
				break
			}
			r, size := utf8.DecodeRuneInString(line)
			shown.WriteString(visible(r, line[:size]))
			line = line[size:]
		}
		if _, _ = v.out.WriteString(v.p.paint(v.tint, shown.String())); ended {
			_ = v.out.WriteByte('\n')
		}
	}
	return len(data), v.p.failure
}

func (v *patchView) begin(first byte) {
	v.inHunk = first == '@' || v.inHunk && first != 'd'
	switch {
	case !v.inHunk:
		v.tint = bold
	case first == '@':
		v.tint = cyan
	case first == '+':
		v.tint = green
	case first == '-':
		v.tint = red
	default:
		v.tint = normal
	}
}

func visible(r rune, raw string) string {
	switch {
	case r == '\t' || !unicode.In(r, unicode.Cc, unicode.Bidi_Control) && utf8.ValidString(raw):
		return raw
	case len(raw) == 1:
		return fmt.Sprintf(`\x%02x`, raw[0])
	}
	return fmt.Sprintf(`\u%04x`, r)
}

func (v *patchView) flush() { _ = v.out.Flush() }
