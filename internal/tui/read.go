package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"cdg/internal/api"
	"cdg/internal/register"
	"cdg/internal/run"
)

// loaded is the outcome of a read.
type loaded struct {
	asked, name string
	queue       []api.Workflow
	items       []register.Item
	shown       *api.Workflow
	// graph is nil if the workflow is the one that was shown.
	graph   []node
	problem error
}

// read brings the queue and the chosen workflow up to date. Unless afresh is set, it reads no file that it has read before.
func (m *model) read(afresh bool) tea.Cmd {
	afresh = afresh || m.staleFiles
	if m.stale, m.staleFiles = m.reading, m.reading && afresh; m.reading {
		return nil
	}
	m.reading = true
	c, old, last := m.client, m.shown, m.queue
	got := loaded{asked: m.name, name: m.name, items: m.items}
	return func() tea.Msg {
		o, err := c.Status()
		if afresh || len(o.Items) != running(last) {
			// A project need have no register, and  cdg register list  says what is wrong with one.
			list, _ := c.Items("", string(register.Open), string(register.InProgress), string(register.Waiting))
			got.items = list.Items
		}
		got.queue = slices.Concat(o.Queue, o.Items, o.Reviewed, o.Planning)
		for _, item := range got.items {
			if name := run.ItemName(item.ID); position(got.queue, name) < 0 {
				got.queue = append(got.queue, api.Workflow{Workflow: name, Item: item.ID, Status: run.Status{Phase: run.Planning}})
			}
		}
		if got.name == "" && len(got.queue) > 0 {
			got.name = got.queue[0].Workflow
		}
		if got.problem = err; got.name == "" || err != nil {
			return got
		}
		got.problem = got.readWorkflow(c, old, afresh)
		// An item that has landed is in no list, and must not vanish under the cursor.
		if got.shown != nil && position(got.queue, got.name) < 0 {
			got.queue = slices.Insert(got.queue, len(o.Queue), *got.shown)
		}
		return got
	}
}

func (got *loaded) readWorkflow(c *api.Client, old *api.Workflow, afresh bool) (err error) {
	at := position(got.queue, got.name)
	planned := at >= 0 && got.queue[at].Phase == run.Planning
	switch {
	case old != nil && !afresh && planned && old.Phase == run.Planning:
		got.shown = old
		return nil
	case old != nil && !afresh && !planned && !c.Superseded(old):
		fresh := *old // the screen is being drawn from the old one
		fresh.Tasks = slices.Clone(old.Tasks)
		if _, err = c.Refresh(&fresh); err == nil {
			got.shown = &fresh
		}
		return err
	case planned && got.queue[at].Item != "":
		w := got.queue[at]
		item, err := c.Item("", w.Item)
		if err != nil {
			return err
		}
		w.Tasks = []api.Task{{ID: 1, Title: item.Title, Description: item.Body, Status: w.Status, Actions: []string{"submit"}}}
		got.shown = &w
	default:
		if got.shown, err = c.Workflow(got.name); err != nil {
			return err
		}
	}
	got.name, got.graph = got.shown.Workflow, layOut(got.shown.Tasks)
	return nil
}

func (m *model) take(got loaded) tea.Cmd {
	m.reading, m.queue, m.items = false, got.queue, got.items
	if got.asked == m.name {
		m.name, m.shown, m.problem = got.name, got.shown, got.problem
		if got.graph != nil || got.shown == nil {
			m.graph = got.graph
		}
		if m.row() < 0 && len(m.graph) > 0 {
			m.cursor = m.likeliest()
		}
	}
	if m.stale {
		return m.read(false)
	}
	return nil
}

// likeliest is the task to start on: one that waits for the person, or else one at work, or else the first.
func (m *model) likeliest() int {
	waits := slices.IndexFunc(m.graph, func(n node) bool { return m.shown.Task(n.id).WaitsForPerson })
	if waits < 0 {
		waits = slices.IndexFunc(m.graph, func(n node) bool { return atWork(m.shown.Task(n.id).Status) })
	}
	return m.graph[max(waits, 0)].id
}

// choose turns to a task of a workflow. With task 0 it picks one.
func (m *model) choose(name string, task int) tea.Cmd {
	if name == m.name {
		m.cursor = cmp.Or(task, m.cursor)
		return nil
	}
	m.name, m.cursor, m.shown, m.graph, m.problem = name, task, nil, nil, nil
	return m.read(false)
}

// nextWaiting turns to what comes after the subject in the inbox.
func (m *model) nextWaiting() tea.Cmd {
	name, id := m.name, -1
	if t := m.subject(); t != nil {
		id = t.ID
	}
	return func() tea.Msg {
		inbox, err := m.client.Inbox()
		return then(func() tea.Cmd {
			if err != nil {
				m.tell("Cannot read the inbox", err.Error())
				return nil
			} else if len(inbox) == 0 {
				m.notice = "Nothing waits for you."
				return nil
			}
			at := (slices.IndexFunc(inbox, func(w api.Waiting) bool { return w.Workflow == name && w.ID == id }) + 1) % len(inbox)
			if m.focus = onGraph; inbox[at].ID == 0 {
				m.focus = onQueue
			}
			return m.choose(inbox[at].Workflow, inbox[at].ID)
		})
	}
}

func position(queue []api.Workflow, name string) int {
	return slices.IndexFunc(queue, func(w api.Workflow) bool { return w.Workflow == name })
}

// running counts the items with an unfinished run.
func running(queue []api.Workflow) (n int) {
	for _, w := range queue {
		if w.Item != "" && w.Phase == run.Submitted {
			n++
		}
	}
	return n
}

// row is the cursor's place in the graph, or -1.
func (m *model) row() int {
	return slices.IndexFunc(m.graph, func(n node) bool { return n.id == m.cursor })
}
