package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/register"
	"cdg/internal/run"
	"cdg/internal/words"
)

const (
	leastWidth, leastHeight = 40, 12
	// sideBySide is the width from which the detail is beside the lists, and not below them.
	sideBySide = 130
)

func (m *model) View() tea.View {
	v := tea.View{AltScreen: true}
	if m.width < leastWidth || m.height < leastHeight {
		if m.width > 0 {
			v.Content = ansi.Wrap("The window is too small. q quits.", m.width, "")
		}
		return v
	}
	screen := append(m.panes(m.height-1), m.footer())
	if m.notice != "" {
		overlay(screen, []string{reversed.Paint(" " + ansi.Truncate(plain.Line(m.notice, 0), m.width-6, "…") + " ")}, 2, m.height-2)
	}
	if len(m.dialogs) > 0 {
		box := m.dialogs[0].draw(min(m.width, 80), m.height-1)
		x, y := (m.width-ansi.StringWidth(box[0]))/2, (m.height-len(box))/2
		for i, row := range screen {
			screen[i] = words.Dim.Paint(ansi.Strip(row))
		}
		overlay(screen, box, x, y)
		if at := m.dialogs[0].cursor; at != nil {
			v.Cursor = tea.NewCursor(x+at.X, y+at.Y)
		}
	} else if m.search != nil {
		_, at := m.search.draw(m.width-2, 1)
		v.Cursor = tea.NewCursor(2+at.X, m.height-1)
	}
	v.Content = strings.Join(screen, "\n")
	return v
}

func (m *model) panes(height int) []string {
	switch {
	case m.zoomed:
		return m.detailPane(m.width, height)
	case m.width >= sideBySide:
		width, queue := min(m.width*2/5, 72), min(max(len(m.queue), 1)+2, height/3)
		return beside(append(m.queuePane(width, queue), m.graphPane(width, height-queue)...), m.detailPane(m.width-width, height))
	}
	width, top := m.width/3, min(max(len(m.queue), len(m.graph), 4)+2, height*2/5)
	return append(beside(m.queuePane(width, top), m.graphPane(m.width-width, top)), m.detailPane(m.width, height-top)...)
}

// list draws the rows that fit, and moves top so that the cursor and its neighbours are among them.
func list(f frame, top *int, cursor, count int, row func(i, width int) string) []string {
	room := f.height - 2
	margin := min(1, (room-1)/2)
	*top = max(0, min(max(*top, cursor+margin+1-room), cursor-margin, count-room))
	var lines []string
	for i := *top; i < min(count, *top+room); i++ {
		switch line := row(i, f.inner()-1); {
		case i != cursor:
			lines = append(lines, " "+line)
		case f.focused:
			lines = append(lines, reversed.Paint("›"+ansi.Strip(line)))
		default:
			lines = append(lines, "›"+line)
		}
	}
	if count > room {
		f.note = strings.TrimSpace(f.note + "  " + words.Dim.Paint(fmt.Sprintf("%d/%d", cursor+1, count)))
	}
	return f.around(lines)
}

func (m *model) queuePane(width, height int) []string {
	f := frame{width: width, height: height, title: words.Bold.Paint("Queue"), focused: m.focus == onQueue}
	return list(f, &m.queueTop, position(m.queue, m.name), len(m.queue), func(i, width int) string {
		w := &m.queue[i]
		tint, name := words.Tint(w.Status), cmp.Or(w.Item, w.Workflow)
		if at := slices.IndexFunc(m.items, func(item register.Item) bool { return item.ID == w.Item }); at >= 0 {
			name += " " + m.items[at].Title
		}
		state := words.State(w.Status)
		if width < 36 && len(state) > 8 && len(name)+len(state)+3 > width {
			state = "" // the name matters more, and the mark says nearly as much
		}
		return spread(tint.Paint(mark(w.Status))+" "+plain.Line(name, 200), tint.Paint(state), width)
	})
}

func (m *model) graphPane(width, height int) []string {
	f, w := frame{width: width, height: height, title: words.Bold.Paint("Tasks"), focused: m.focus == onGraph}, m.shown
	if w == nil || len(w.Tasks) == 0 {
		return f.around(nil)
	}
	decided, waiting := 0, 0
	for i := range w.Tasks {
		if t := &w.Tasks[i]; t.WaitsForPerson {
			waiting++
		} else if t.Phase == run.Reviewed {
			decided++
		}
	}
	f.title = words.Bold.Paint(plain.Line(cmp.Or(w.Item, w.Workflow), 200)) + words.Dim.Paint(fmt.Sprintf("  %d of %d decided", decided, len(w.Tasks)))
	if waiting > 0 {
		f.note = words.Yellow.Paint(fmt.Sprintf("%d for you", waiting))
	}
	digits := len(strconv.Itoa(w.Tasks[len(w.Tasks)-1].ID))
	return list(f, &m.graphTop, m.row(), len(m.graph), func(i, width int) string {
		n := m.graph[i]
		t := w.Task(n.id)
		tint, state := words.Tint(t.Status), words.State(t.Status)
		if state == "working" || state == words.OnHold {
			state = cmp.Or(words.Detail(t), state)
		}
		right := tint.Paint(plain.Line(state, 0) + " " + mark(t.Status))
		if width >= 44 {
			right += words.Dim.Paint(fmt.Sprintf("%7s", " "+took(t.Status, t.Started, t.Ended)))
		}
		drawing := words.Dim.Paint(n.left) + tint.Paint(n.dot) + words.Dim.Paint(n.right+fmt.Sprintf("%*d", digits, t.ID))
		return spread(drawing+" "+plain.Line(t.Title, 200), right, width)
	})
}

// footer shows the keys that apply to the subject, the likeliest first, as far as they fit.
func (m *model) footer() string {
	switch {
	case m.search != nil:
		rows, _ := m.search.draw(m.width-2, 1)
		return " /" + rows[0]
	case len(m.dialogs) > 0:
		return ""
	}
	var pairs []string
	for _, a := range m.offered() {
		pairs = append(pairs, a.key, a.name)
	}
	right := keyHints("?", "help", "q", "quit")
	if m.zoomed {
		right = keyHints("?", "help", "esc", "back")
	} else if slices.ContainsFunc(m.queue, func(w api.Workflow) bool { return w.NeedsPerson || w.Counts[words.Asking] > 0 }) {
		right = words.Yellow.Paint("i inbox") + "  " + right
	}
	for len(pairs) > 0 && ansi.StringWidth(keyHints(pairs...)+right)+4 > m.width {
		pairs = pairs[:len(pairs)-2]
	}
	return spread(" "+keyHints(pairs...), right+" ", m.width)
}
