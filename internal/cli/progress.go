package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/words"
)

const (
	// mostRows bounds the tasks in a frame, so that the lines above it stay in view in a tall window.
	mostRows = 16
	barWidth = 20
)

// progress shows runs as they change. Elsewhere than on a terminal, each change but a brief stage is a line. On one, a task that
// Ends or stops is a line, and those under way are redrawn below.
//
// Only update may be called from another goroutine.
type progress struct {
	screen
	// named is set when there are several runs, so that a line must say whose task it is.
	named   bool
	began   time.Time
	changed chan struct{}

	mu      sync.Mutex
	entries []*entry
	byKey   map[entryKey]*entry
	unseen  strings.Builder
}

type entryKey struct {
	workflow string
	id       int
}

// entry is a task as last heard of. Of its workflow it has only the names.
type entry struct {
	of   *api.Workflow
	task api.Task
	line string
	// asked is set once its request has been put to the person, and withdraw takes that question back.
	asked    bool
	withdraw context.CancelFunc
}

func newProgress(to *printer, named bool) *progress {
	return &progress{screen: screen{printer: to}, named: named, began: time.Now(), changed: make(chan struct{}, 1), byKey: map[entryKey]*entry{}}
}

func (p *progress) update(w *api.Workflow, changed []api.Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range changed {
		if t.ID == 0 && w.Item != "" {
			continue
		}
		e := p.byKey[entryKey{w.Workflow, t.ID}]
		if e == nil {
			e = &entry{of: &api.Workflow{Workflow: w.Workflow, Item: w.Item}}
			p.entries, p.byKey[entryKey{w.Workflow, t.ID}] = append(p.entries, e), e
		}
		if e.asked && words.Request(t.Request) != words.Request(e.task.Request) {
			e.asked = false
			e.withdraw()
		}
		e.task = t
		if line := p.line(e); line != e.line {
			e.line = line
			p.unseen.WriteString(line)
		}
	}
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// line is what stays on record of a task's present state, if anything does.
func (p *progress) line(e *entry) string {
	t, now := &e.task, state(e.task.Status)
	working := t.Status.Status == words.InProgress
	if now.text == words.Blocked || t.Phase == run.Planning || t.ID == 0 && t.Phase == run.Reviewed {
		return ""
	}
	if working && (p.terminal != nil || t.Request == nil && brief(t.Stage)) {
		return ""
	}
	about := words.Detail(t)
	if t.Request != nil {
		about = plain.Line(words.Request(t.Request), 200)
	} else if t.Phase == run.Reviewed {
		about = words.Elapsed(t.Status, t.Started, t.Ended)
	}
	if !t.RetryAt.IsZero() {
		about += ", until " + words.Moment(t.RetryAt)
	}
	if about != "" {
		about = " (" + about + ")"
	}
	who := words.Subject(e.of, t)
	if t.ID == 0 && working {
		who = "Integration"
	}
	return p.capture(func(out *printer) {
		if p.terminal != nil {
			out.printf("%s ", mark(t))
		}
		out.printf("%s%s: %s%s\n", p.owner(e), who, now, dim.of(about))
		if t.Request != nil {
			out.hints(t.Next...)
		}
	})
}

// brief reports whether a stage is cdg's own bookkeeping, which is mostly over before a line about it is read.
func brief(stage run.Stage) bool {
	return stage != run.Executor && stage != run.Checks && stage != run.Reporter
}

func (p *progress) owner(e *entry) string {
	if p.named && e.of.Item == "" {
		return e.of.Workflow + ": "
	}
	return ""
}

func mark(t *api.Task) styled {
	now := state(t.Status)
	switch {
	case t.Result.Wanted():
		return now.colour.of("✓")
	case t.Phase == run.Reviewed:
		return now.colour.of("-")
	case now.text == words.Blocked:
		return now.colour.of("·")
	case t.Status.Status == words.InProgress && t.Request == nil:
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		return now.colour.of(string(spinner[time.Now().UnixMilli()/frameTime.Milliseconds()%int64(len(spinner))]))
	}
	return now.colour.of("!")
}

// draw prints the lines that are new and, on a terminal, the frame.
func (p *progress) draw() {
	if p.terminal == nil {
		p.hide()
		return
	}
	p.mu.Lock()
	lines, frame := p.unseen.String(), p.capture(p.frame)
	p.unseen.Reset()
	p.mu.Unlock()
	p.screen.draw(lines, frame)
}

// hide prints the lines that are new, and takes the frame away.
func (p *progress) hide() {
	p.mu.Lock()
	lines := p.unseen.String()
	p.unseen.Reset()
	p.mu.Unlock()
	p.clear()
	p.raw(lines)
}

// frame lists as many undecided tasks as fit, those at work first, and sums up all.
func (p *progress) frame(out *printer) {
	var working, stopped, waiting []*entry
	counts, total, decided := map[string]int{}, 0, 0
	for _, e := range p.entries {
		now := state(e.task.Status).text
		if e.task.ID != 0 {
			total++
		}
		switch {
		case e.task.ID == 0 && (now == words.Blocked || e.task.Phase != run.Submitted):
			continue
		case e.task.Phase != run.Submitted:
			decided++
			continue
		case e.task.Status.Status == words.InProgress:
			working = append(working, e)
		case now == words.Blocked:
			waiting = append(waiting, e)
		default:
			stopped = append(stopped, e)
		}
		counts[now]++
	}
	width, height := out.size()
	open := slices.Concat(working, stopped, waiting)
	var rows []row
	for _, e := range open[:max(0, min(len(open), mostRows, height-3))] {
		t, label := &e.task, fmt.Sprint(p.owner(e), e.task.ID)
		now := state(t.Status)
		if now.text == "working" || now.text == words.OnHold {
			now.text = cmp.Or(words.Detail(t), now.text)
		}
		rows = append(rows, row{mark(t), cmp.Or(e.of.Item, label), now, dim.of(words.Elapsed(t.Status, t.Started, time.Time{})), t.Title})
	}
	out.table(nil, rows)
	if width >= 4*barWidth && total > 0 {
		filled := barWidth * decided / total
		out.printf("%s%s ", green.of(strings.Repeat("━", filled)), dim.of(strings.Repeat("─", barWidth-filled)))
	}
	out.printf("%d/%d  %s  %s  %s\n", decided, total, words.Duration(time.Since(p.began)), words.Tally(counts), dim.of("Ctrl-C detaches"))
}

// openRequest is an agent's request that the person has yet to be asked. Its context ends when the agent no longer waits.
type openRequest struct {
	of   *api.Workflow
	task api.Task
	gone context.Context
}

func (p *progress) nextRequest() *openRequest {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.entries {
		if e.task.Request != nil && !e.asked {
			gone, withdraw := context.WithCancel(context.Background())
			e.asked, e.withdraw = true, withdraw
			return &openRequest{e.of, e.task, gone}
		}
	}
	return nil
}
