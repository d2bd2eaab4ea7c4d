package tui

import (
	"bytes"
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"cdg/internal/testkit/cdgtest"
)

var images = flag.String("images", "", "the `folder` to write terminal.svg to")

func TestTheDemoUnderReview(t *testing.T) {
	box := cdgtest.Scratch(t)
	p := box.At(box.At(".").Field("dir", "demo", "demo"))
	p.Cdg("dag", "review", "clear", "demo")
	s := p.Screen(sideBySide, 18, "dag", "submit", "demo", "--attach", "--task-auto-accepted", "none")
	s.Shows(`1 Add the fold helper +done`)
	s.Type("a\r")
	s.Shows(`2 Add sum +done`, `3 Add product +done`)
	s.Type("ja\r")
	s.Shows(`Task 2 "Add sum": accepted`, `2 Add sum +accepted`)
	s.Type("i2")
	s.Shows(`Task 3 "Add product"`, `\+product\(\) { fold '\*' 1`, `i inbox`)
	if *images != "" {
		s.Look(func(e *vt.Emulator) {
			if err := os.WriteFile(filepath.Join(*images, "terminal.svg"), svg(e), 0o644); err != nil {
				t.Error(err)
			}
		})
	}
}

// svg puts each character in its cell, and draws the lines itself, so that the picture doesn't depend on a font.
func svg(e *vt.Emulator) []byte {
	const width, height, margin, paper = 8, 18, 14, "#16181d"
	inks := map[ansi.BasicColor]string{ansi.Red: "#f47067", ansi.Green: "#6bc46d", ansi.Yellow: "#e3b341", ansi.Cyan: "#56c2d6"}
	const across, down, left, right, up, below = "M0 9h8", "M4 0v18", "M4 9H0", "M4 9H8", "M4 9V0", "M4 9V18"
	strokes := map[string]string{
		"─": across, "━": across, "│": down, "┃": down, "├": down + right, "┤": down + left, "┼": down + across, "┴": across + up,
		"╭": "M8 9Q4 9 4 13V18", "╮": "M0 9Q4 9 4 13V18", "╰": "M8 9Q4 9 4 5V0", "╯": "M0 9Q4 9 4 5V0",
		"┏": right + below, "┓": left + below, "┗": right + up, "┛": left + up,
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="%d %[1]d %d %d" font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="13">`+
		`<rect x="%[1]d" y="%[1]d" width="100%%" height="100%%" rx="8" fill="%[4]s"/>`, -margin, e.Width()*width+2*margin, e.Height()*height+2*margin, paper)
	for y := range e.Height() {
		var glyphs bytes.Buffer
		for x := range e.Width() {
			cell, ink, weight := e.CellAt(x, y), "#d5d9e0", ""
			if colour, ok := cell.Style.Fg.(ansi.BasicColor); ok {
				ink = inks[colour]
			} else if cell.Style.Attrs&uv.AttrFaint != 0 {
				ink = "#7b828e"
			}
			if cell.Style.Attrs&uv.AttrBold != 0 {
				weight = ` font-weight="bold"`
			}
			if cell.Style.Attrs&uv.AttrReverse != 0 {
				fmt.Fprintf(&out, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x*width, y*height, width+1, height, ink)
				ink = paper
			}
			if path := strokes[cell.Content]; path != "" {
				fmt.Fprintf(&glyphs, `<path transform="translate(%d %d)" d="%s" fill="none" stroke="%s"/>`, x*width, y*height, path, ink)
			} else if strings.TrimSpace(cell.Content) != "" {
				fmt.Fprintf(&glyphs, `<text x="%d" y="%d" fill="%s"%s>%s</text>`, x*width, y*height+13, ink, weight, html.EscapeString(cell.Content))
			}
		}
		fmt.Fprintf(&out, "%s\n", &glyphs)
	}
	return append(out.Bytes(), "</svg>\n"...)
}
