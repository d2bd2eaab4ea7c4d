package tui

import (
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"cdg/internal/words"
)

// moves is the right half of the help: the keys that change nothing, and the marks.
var moves = [][2]string{
	{"↑ ↓  j k", "move; g and G go to the ends"},
	{"tab", "queue or tasks"},
	{"enter  esc", "go in, to a full screen; back"},
	{"z", "full screen, from anywhere"},
	{"← →  1-5", "log, diff, checks, report, info"},
	{"space  b", "scroll the detail by a page"},
	{"]  [", "next or previous file or check"},
	{"/  n  N", "find a task or, inside, text"},
	{"i", "next that waits for you"},
	{"ctrl+r", "read files and the diff again"},
	{"q", "quit; runs go on"},
	{},
	{"· blocked", "▸ at work     ? asks you"},
	{"◆ done", "✓ accepted    - set aside"},
	{"! on hold", "‖ paused      ✗ killed"},
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name, d := key.String(), &m.detail
	switch {
	case m.width < leastWidth || m.height < leastHeight:
		if name == "q" || name == "ctrl+c" {
			return tea.Quit
		}
		return nil // no key may answer a dialog that can't be seen
	case len(m.dialogs) > 0:
		return m.pressInDialog(key)
	case m.search != nil:
		return m.pressInSearch(key)
	}
	switch name {
	case "q", "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		return tea.Suspend
	case "?":
		m.help()
	case "tab", "shift+tab":
		m.focus, m.zoomed = onGraph-m.focus, false
	case "enter":
		if m.focus == onGraph || m.zoomed {
			m.zoomed = !m.zoomed
		} else {
			m.focus = onGraph
		}
	case "z":
		m.zoomed = !m.zoomed
	case "esc":
		if !m.zoomed && m.sought == "" {
			m.focus = onQueue
		}
		m.zoomed, m.sought = false, ""
	case "1", "2", "3", "4", "5":
		d.tab = tab(name[0] - '1')
	case "right", "l":
		d.tab = (d.tab + 1) % tabs
	case "left", "h":
		d.tab = (d.tab + tabs - 1) % tabs
	case "space", "b", "pgdown", "pgup", "ctrl+d", "ctrl+u":
		d.press(name)
	case "j", "down", "k", "up", "g", "home", "G", "end":
		return m.move(name)
	case "]", "[":
		d.seek(map[string]int{"]": 1, "[": -1}[name], func(l line) bool { return l.heading })
	case "/":
		m.search = &field{}
	case "n", "N":
		return m.find(map[string]int{"n": 1, "N": -1}[name])
	case "i":
		return m.nextWaiting()
	case "ctrl+r":
		d.version = ""
		return m.read(true)
	default:
		return m.act(name)
	}
	return nil
}

func (m *model) move(key string) tea.Cmd {
	step := func(from, count int) int {
		by := map[string]int{"j": 1, "down": 1, "k": -1, "up": -1, "g": -count, "home": -count, "G": count, "end": count}[key]
		return max(0, min(from+by, count-1))
	}
	switch {
	case m.zoomed:
		m.detail.press(key)
	case m.focus == onGraph && len(m.graph) > 0:
		m.cursor = m.graph[step(m.row(), len(m.graph))].id
	case m.focus == onQueue && len(m.queue) > 0:
		return m.choose(m.queue[step(position(m.queue, m.name), len(m.queue))].Workflow, 0)
	}
	return nil
}

func (m *model) pressInSearch(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "enter":
		m.sought, m.search = strings.ToLower(m.search.value()), nil
		return m.find(1)
	case "esc", "ctrl+c":
		m.search = nil
	default:
		m.search.press(key)
	}
	return nil
}

// find goes to the next match in the pane that has the keys. A task matches by its id, its title or its state.
func (m *model) find(direction int) tea.Cmd {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), m.sought) }
	switch {
	case m.sought == "":
		return nil
	case m.zoomed:
		if m.detail.seek(direction, func(l line) bool { return has(l.text) }) {
			return nil
		}
	case m.focus == onQueue:
		if at := next(len(m.queue), position(m.queue, m.name), direction, func(i int) bool { return has(m.queue[i].Workflow) }); at >= 0 {
			return m.choose(m.queue[at].Workflow, 0)
		}
	default:
		if at := next(len(m.graph), m.row(), direction, func(i int) bool {
			t := m.shown.Task(m.graph[i].id)
			return strconv.Itoa(t.ID) == m.sought || has(t.Title) || has(words.State(t.Status)+" "+t.Reason)
		}); at >= 0 {
			return m.choose(m.name, m.graph[at].id)
		}
	}
	m.notice = "Not found: " + m.sought
	return nil
}

func (m *model) help() {
	d := newDialog("Keys", "", "")
	add := func(text string) { d.body.lines = append(d.body.lines, line{text: text, exact: true}) }
	for i, a := range actions() {
		move := [2]string{}
		if i < len(moves) {
			move = moves[i]
		}
		add(fit(a.key+"  "+a.name, 26) + fit(move[0], 13) + move[1])
	}
	add("")
	add("From the queue a key acts on the workflow, and otherwise on the task.")
	m.open(d)
}
