package cli

import (
	"bufio"
	"strings"
	"unicode/utf8"

	"cdg/internal/plain"
	"cdg/internal/words"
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
		for i := max(0, len(line)-utf8.UTFMax); i < len(line) && !ended; i++ {
			if !utf8.FullRuneInString(line[i:]) {
				line, v.partial = line[:i], []byte(line[i:])
			}
		}
		if _, _ = v.out.WriteString(v.p.paint(v.tint, plain.Visible(line))); ended {
			_ = v.out.WriteByte('\n')
		}
	}
	return len(data), v.p.failure
}

func (v *patchView) begin(first byte) {
	v.inHunk = first == '@' || v.inHunk && first != 'd'
	if v.tint = bold; v.inHunk {
		v.tint = colour(words.PatchTint(first))
	}
}

func (v *patchView) flush() { _ = v.out.Flush() }
