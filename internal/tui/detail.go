package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/words"
)

type tab int

const (
	logTab tab = iota
	diffTab
	checksTab
	reportTab
	infoTab
	tabs
)

func (t tab) String() string { return [...]string{"Log", "Diff", "Checks", "Report", "Info"}[t] }

// detail is the pane about the subject.
type detail struct {
	tab tab
	pager
	// of says whose text the pager has, and version as of when.
	of      page
	version string
	// loading is set until the first of that text has come, and stop ends the work that fetches it.
	loading bool
	stop    context.CancelFunc
}

type page struct {
	workflow string
	task     int
	tab      tab
}

// settle is how long the cursor must rest on a task before Git is asked for its diff.
const settle = 30 * time.Millisecond

// follow makes the detail that of the subject, as it now is.
func (m *model) follow() {
	d, t, w := &m.detail, m.subject(), m.shown
	of, version := page{m.name, -1, d.tab}, ""
	if t != nil {
		of.task, version = t.ID, fmt.Sprint(t.Status, t.Started, t.Commit, len(t.Attempts))
	}
	if of != d.of || version != d.version {
		if d.stop != nil {
			d.stop()
		}
		if of != d.of {
			d.pager, d.loading = pager{tails: d.tab == logTab, atEnd: d.tab == logTab, found: -1}, true
		}
		if d.of, d.version = of, version; t != nil && t.Phase != run.Planning && d.tab <= diffTab {
			m.fetch(t)
		}
	}
	switch {
	case m.problem != nil:
		d.lines, d.atEnd = prose(words.Red, "", m.problem.Error()), false
	case m.name == "":
		d.lines = prose(words.Normal, "", "There is no workflow yet. Write one in .codedag/dags, and press ctrl+r.\nTo have an agent plan one:  cdg plan \"GOAL\"")
	case t == nil:
	case d.tab == infoTab || t.Phase == run.Planning:
		d.lines, d.loading, d.atEnd = infoLines(w, t), false, false
	case d.tab == checksTab:
		d.lines, d.loading = checkLines(t), false
	case d.tab == reportTab:
		d.lines, d.loading = reportLines(w, t), false
	}
}

// fetch starts to read the subject's log or diff.
func (m *model) fetch(t *api.Task) {
	d, id := &m.detail, t.ID
	ctx, stop := context.WithCancel(m.ctx)
	d.stop = stop
	first := true
	deliver := func(lines []line, err error) {
		if err != nil {
			lines = append(lines, prose(words.Red, "", err.Error())...)
		}
		m.send(then(func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			if first {
				d.lines, d.loading, first = nil, false, false
			}
			d.lines = append(d.lines, lines...)
			if extra := len(d.lines) - mostLogLines; d.tails && extra > 0 {
				d.lines, d.top.line, d.found = d.lines[extra:], max(0, d.top.line-extra), max(-1, d.found-extra)
			}
			return nil
		}))
	}
	if d.tab == logTab {
		req := api.LogRequest{Workflow: m.name, Last: mostLogLines, Follow: atWork(t.Status)}
		if id != 0 {
			req.Task = &id
		}
		go func() { deliver(nil, m.client.Logs(ctx, req, &logWriter{id == 0, deliver})) }()
		return
	}
	req := api.DiffRequest{Workflow: m.name, Task: id}
	time.AfterFunc(settle, func() {
		if ctx.Err() == nil {
			deliver(readDiff(ctx, m.client, req))
		}
	})
}

func (m *model) detailPane(width, height int) []string {
	d, f := &m.detail, frame{width: width, height: height, focused: m.zoomed}
	var names []string
	for t := range tabs {
		if name := fmt.Sprintf("%d %s", t+1, t); t == d.tab {
			names = append(names, reversed.Paint(" "+name+" "))
		} else {
			names = append(names, words.Dim.Paint(" "+name+" "))
		}
	}
	f.title = strings.Join(names, "")
	var lines []string
	if t := m.subject(); t != nil {
		lines = banner(m.shown, t, f.inner(), height/5)
	}
	rows, note := d.draw(f.inner(), height-2-len(lines), m.sought)
	if len(rows) == 0 && !d.loading {
		rows = []string{words.Dim.Paint([...]string{"Nothing is logged yet.", "No changes.", "No check has run.", "There is no report.", ""}[d.tab])}
	}
	f.note = words.Dim.Paint(note)
	return f.around(append(lines, rows...))
}

// banner names the subject and, in a few rows, says why it has stopped. The Info tab has all of that.
func banner(w *api.Workflow, t *api.Task, width, most int) []string {
	tint, tasks := words.Tint(t.Status), []api.Task{*t}
	if t.ID == 0 {
		tasks = words.AllTasks(w)
	}
	facts := []string{t.Agent, took(t.Status, t.Started, t.Ended)}
	if cost := words.Spent(words.Cost, tasks...); strings.Contains(cost, "$") {
		facts = append(facts, cost)
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	right := words.Dim.Paint(plain.Line(strings.Join(facts, " · "), width/3)) + "  " + tint.Paint(mark(t.Status)+" "+words.State(t.Status))
	lines := []string{spread(words.Bold.Paint(plain.Text(words.Subject(w, t))), right, width)}
	if why := plain.Line(cause(w, t), 1000); why != "" {
		rows := line{text: why}.rows(width)
		if most = max(most, 1); len(rows) > most {
			rows = append(rows[:most-1], fit(rows[most-1]+" "+rows[most]+"…", width))
		}
		for _, row := range rows {
			lines = append(lines, tint.Paint(row))
		}
	}
	return append(lines, words.Dim.Paint(strings.Repeat("─", width)))
}

func cause(w *api.Workflow, t *api.Task) string {
	switch {
	case w.EngineDown && !w.NeedsPerson:
		return "The engine isn't running, so nothing moves. Recover starts it."
	case t.Request != nil:
		return "It " + words.Asks(t.Request) + ": " + words.Request(t.Request)
	case !t.RetryAt.IsZero():
		return fmt.Sprintf("%s, until %s: %s", t.Reason, words.Moment(t.RetryAt), t.Diagnostic)
	case t.Reason != "":
		return t.Reason + ": " + t.Diagnostic
	}
	return ""
}
