package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/register"
	"cdg/internal/run"
	"cdg/internal/words"
)

// focus is the pane that the keys move in.
type focus int

const (
	onQueue focus = iota
	onGraph
)

type model struct {
	ctx    context.Context
	client *api.Client
	send   func(tea.Msg)
	first  tea.Msg

	width, height int
	focus         focus
	// zoomed gives the detail the whole window, and the keys.
	zoomed bool

	queue []api.Workflow
	// items are those of the register that aren't closed.
	items []register.Item
	// name is that of the chosen workflow, and shown its view, unless that has yet to be read or problem is in the way.
	name    string
	shown   *api.Workflow
	problem error
	graph   []node
	// cursor is the id of the chosen task.
	cursor             int
	queueTop, graphTop int
	// reading is set while a read is under way, and stale if another must follow it: with staleFiles, one afresh.
	reading, stale, staleFiles bool
	ticking                    bool

	detail detail
	// dialogs wait their turn, and the first is open.
	dialogs []*dialog
	search  *field
	sought  string
	// notice is shown in the bottom border until the next key.
	notice string
}

type (
	changed struct{}
	tick    struct{}
	// then is what is left to do, on the model, of work that ran beside it.
	then func() tea.Cmd
)

func (m *model) Init() tea.Cmd { return m.handle(m.first) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	m.follow()
	return m, tea.Batch(cmd, m.clock())
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case changed:
		return m.read(false)
	case loaded:
		return m.take(msg)
	case tick:
		m.ticking = false
	case then:
		return msg()
	case tea.PasteMsg:
		if m.search != nil {
			m.search.insert(plain.Line(msg.Content, 0))
		} else if len(m.dialogs) > 0 && m.dialogs[0].text != nil {
			m.dialogs[0].text.insert(msg.Content)
		}
	case tea.KeyPressMsg:
		m.notice = ""
		return m.press(msg)
	}
	return nil
}

// clock keeps the times moving. It runs only while something on the screen is at work.
func (m *model) clock() tea.Cmd {
	if m.ticking || m.shown == nil || m.shown.EngineDown || !atWork(m.shown.Status) {
		return nil
	}
	m.ticking = true
	return tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} })
}

func atWork(s run.Status) bool { return s.Status == words.InProgress && s.Substatus != words.Asking }

// subject returns what the detail shows and the keys act on: the chosen task or, from the queue, the workflow as its task 0.
func (m *model) subject() *api.Task {
	w := m.shown
	switch {
	case w == nil:
		return nil
	case w.Item != "":
		return w.Task(1)
	case m.focus == onGraph && m.cursor != 0 && w.Task(m.cursor) != nil:
		return w.Task(m.cursor)
	}
	var whole api.Task
	if w.Integration != nil {
		whole = *w.Integration
	}
	whole.Status, whole.Stop, whole.Actions, whole.Agent = w.Status, w.Stop, w.Actions, ""
	return &whole
}
