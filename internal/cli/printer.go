package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"cdg/internal/api"
	"cdg/internal/document"
	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/words"
)

type colour words.Colour

const (
	normal = colour(words.Normal)
	bold   = colour(words.Bold)
	dim    = colour(words.Dim)
	red    = colour(words.Red)
	green  = colour(words.Green)
	yellow = colour(words.Yellow)
	cyan   = colour(words.Cyan)
)

// styled is text that a printer colours, if it may.
type styled struct {
	colour colour
	text   string
}

func (c colour) of(text string) styled { return styled{c, text} }

// printer writes text for people to one stream. No argument of its methods can carry a control sequence to it.
type printer struct {
	to io.Writer
	// terminal is set if the stream is one that can move its cursor.
	terminal *os.File
	coloured bool
	// dir is the working folder, from which a problem's file is named.
	dir string
	// failure is the first error of a write.
	failure error
}

func newPrinter(to io.Writer, env []string, dir string) *printer {
	p := &printer{to: to, dir: dir}
	if file, ok := to.(*os.File); ok && isTerminal(file) && proc.Getenv(env, "TERM") != "dumb" {
		p.terminal, p.coloured = file, proc.Getenv(env, "NO_COLOR") == ""
	}
	return p
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && file != nil && term.IsTerminal(int(file.Fd()))
}

// Write passes bytes on as they are, for what must stay exact, such as a patch.
func (p *printer) Write(data []byte) (int, error) {
	n, err := p.to.Write(data)
	p.failure = cmp.Or(p.failure, err)
	return n, err
}

func (p *printer) raw(text string) { _, _ = io.WriteString(p, text) }

// printf is fmt.Printf, with every argument but a number made plain text.
func (p *printer) printf(format string, values ...any) {
	safe := slices.Clone(values)
	for i, value := range values {
		switch value := value.(type) {
		case int, int64, float64:
		case styled:
			safe[i] = p.paint(value.colour, plain.Text(value.text))
		default:
			safe[i] = plain.Text(fmt.Sprint(value))
		}
	}
	p.raw(fmt.Sprintf(format, safe...))
}

func (p *printer) paint(c colour, text string) string {
	if !p.coloured {
		return text
	}
	return words.Colour(c).Paint(text)
}

// capture returns what print would have printed.
func (p *printer) capture(print func(*printer)) string {
	var text strings.Builder
	print(&printer{to: &text, terminal: p.terminal, coloured: p.coloured})
	return text.String()
}

// size returns the columns and the rows of the terminal as it is now.
func (p *printer) size() (width, height int) {
	width, height, _ = term.GetSize(int(p.terminal.Fd()))
	return cmp.Or(max(width, 0), 80), cmp.Or(max(height, 0), 24)
}

func (p *printer) json(data any, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(data); err != nil {
		return err
	}
	// JSON allows the controls from DEL upwards unescaped, and a terminal obeys some of them.
	p.raw(plain.Escape(text.String(), func(r rune) bool { return r > '~' && unicode.IsControl(r) }))
	return nil
}

// block prints the lines of text, indented.
func (p *printer) block(indent int, text string) {
	for line := range strings.Lines(strings.Trim(plain.Text(text), "\n")) {
		p.raw(strings.TrimRight(strings.Repeat(" ", indent)+line, " \n") + "\n")
	}
}

// field is a line "Name: value". The value is a string or styled, and may have several lines.
type field struct {
	name  string
	value any
}

// fields prints those that have a value, aligned.
func (p *printer) fields(fields ...field) {
	fields = slices.DeleteFunc(fields, func(f field) bool { return cell(f.value).text == "" })
	width := 0
	for _, f := range fields {
		width = max(width, len(f.name)+2)
	}
	for _, f := range fields {
		value := cell(f.value)
		first, rest, _ := strings.Cut(strings.TrimSpace(plain.Text(value.text)), "\n")
		p.printf("%-*s%s\n", width, f.name+":", value.colour.of(first))
		p.block(width, rest)
	}
}

// facts prints facts as fields, after those of the heading.
func (p *printer) facts(facts []words.Fact, heading ...field) {
	for _, fact := range facts {
		heading = append(heading, field{fact.Name, fact.Value})
	}
	p.fields(heading...)
}

// hints prints what a person can do next.
func (p *printer) hints(hints ...api.Hint) {
	// Commands line up, but not behind a text that would push them off the screen.
	const widest = 32
	width := 0
	for _, h := range hints {
		if w := ansi.StringWidth(h.Text); w <= widest {
			width = max(width, w)
		}
	}
	for _, h := range hints {
		p.printf("  %s:  %s%s\n", h.Text, strings.Repeat(" ", max(0, width-ansi.StringWidth(h.Text))), bold.of(h.Command))
	}
}

func hint(text, command, name string) api.Hint {
	return api.Hint{Text: text, Command: command + " " + plain.ShellQuote(name)}
}

// problems prints what is wrong in files, in the form that editors link.
func (p *printer) problems(problems []api.Problem) {
	for _, problem := range problems {
		tint := yellow
		if problem.Severity == document.Error {
			tint = red
		}
		if near, err := filepath.Rel(p.dir, problem.File); err == nil && len(near) < len(problem.File) {
			problem.File = near
		}
		word := string(problem.Severity) + ": "
		place, rest, _ := strings.Cut(problem.String(), word)
		p.printf("%s%s%s\n", bold.of(place), tint.of(word), rest)
	}
}
