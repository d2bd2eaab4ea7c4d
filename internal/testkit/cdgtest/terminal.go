package cdgtest

import (
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/creack/pty"

	"cdg/internal/plain"
)

// Terminal is cdg running on a pseudo-terminal of 100 columns and 30 rows.
type Terminal struct {
	Pid int

	p       *Project
	control *os.File
	ended   chan struct{}
	exit    int

	mu     sync.Mutex
	output strings.Builder
	// passed is how much of the output, as plain text, Expect has gone past.
	passed int
}

// Terminal starts cdg with a terminal for all three streams. It ends with the sandbox, if not before.
func (p *Project) Terminal(args ...string) *Terminal {
	p.t.Helper()
	return p.terminal(100, 30, io.Discard, args)
}

// terminal also writes the output to display.
func (p *Project) terminal(columns, rows int, display io.Writer, args []string) *Terminal {
	p.t.Helper()
	cmd := p.Command("cdg", args...)
	cmd.Env = append([]string{"TERM=xterm"}, cmd.Env...)
	control, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
	p.check(err)
	p.t.Cleanup(func() { _ = control.Close() })
	t := &Terminal{Pid: cmd.Process.Pid, p: p, control: control, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		_, _ = io.Copy(io.MultiWriter(recorder{t}, display), control) // the end of a terminal's output is an error on Linux
		_ = cmd.Wait()
		t.exit = cmd.ProcessState.ExitCode()
	}()
	return t
}

type recorder struct{ *Terminal }

func (r recorder) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(data)
}

// Output returns all that was written so far, with its control sequences.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

// Expect waits for text, after what it found last, that matches a regular expression. It sees no control sequence.
func (t *Terminal) Expect(pattern string) {
	t.p.t.Helper()
	re, rest := regexp.MustCompile("(?m)"+pattern), ""
	Eventually(func() (over bool) {
		select {
		case <-t.ended:
			over = true
		default:
		}
		text := plain.Text(t.Output())
		rest = text[min(t.passed, len(text)):]
		return over || re.MatchString(rest)
	})
	match := re.FindStringIndex(rest)
	if match == nil {
		t.p.t.Fatalf("the terminal doesn't show %#q; it ends with:\n%s", pattern, rest[max(0, len(rest)-2000):])
	}
	t.passed += match[1]
}

// Type presses keys: "\r" is Enter, "\x03" Ctrl-C and "\x04" Ctrl-D.
func (t *Terminal) Type(keys string) {
	t.p.t.Helper()
	_, err := t.control.WriteString(keys)
	t.p.check(err)
}

// Exits waits for cdg to end, and fails the test unless it is with that code.
func (t *Terminal) Exits(code int) {
	t.p.t.Helper()
	if <-t.ended; t.exit != code {
		t.p.t.Fatalf("cdg exited with %d, want %d:\n%s", t.exit, code, plain.Text(t.Output()))
	}
}
