package cdgtest

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Screen is a Terminal with an emulator, for a program that draws on the whole window.
type Screen struct {
	*Terminal
	display *display
}

type display struct {
	mu       sync.Mutex
	emulator *vt.Emulator
	drawn    chan struct{}
}

func (d *display) Write(data []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	select {
	case d.drawn <- struct{}{}:
	default:
	}
	return d.emulator.Write(data)
}

// Screen starts cdg in a window of that size.
func (p *Project) Screen(columns, rows int, args ...string) *Screen {
	p.t.Helper()
	d := &display{emulator: vt.NewEmulator(columns, rows), drawn: make(chan struct{}, 1)}
	s := &Screen{p.terminal(columns, rows, d, args), d}
	// The emulator waits until its answers to queries are read.
	go func() { _, _ = io.Copy(s.control, d.emulator); _, _ = io.Copy(io.Discard, d.emulator) }()
	return s
}

// Look calls see while nothing is drawn.
func (s *Screen) Look(see func(*vt.Emulator)) {
	s.display.mu.Lock()
	defer s.display.mu.Unlock()
	see(s.display.emulator)
}

// Text returns what the window shows.
func (s *Screen) Text() (text string) {
	s.Look(func(e *vt.Emulator) { text = e.String() })
	return text
}

// Shows waits until the window matches all the regular expressions at once. It must not match one that starts with "!".
func (s *Screen) Shows(patterns ...string) {
	s.p.t.Helper()
	for limit := time.After(Patience); ; {
		text := s.Text()
		unmet := slices.IndexFunc(patterns, func(pattern string) bool {
			pattern, absent := strings.CutPrefix(pattern, "!")
			return regexp.MustCompile("(?m)"+pattern).MatchString(text) == absent
		})
		if unmet < 0 {
			return
		}
		select {
		case <-s.display.drawn:
		case <-limit:
			s.p.t.Fatalf("the window doesn't fit %#q:\n%s", patterns[unmet], text)
		}
	}
}

// Resize changes the window's size.
func (s *Screen) Resize(columns, rows int) {
	s.p.t.Helper()
	s.Look(func(e *vt.Emulator) { e.Resize(columns, rows) })
	s.p.check(pty.Setsize(s.control, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}))
}
