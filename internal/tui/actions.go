package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"cdg/internal/api"
	"cdg/internal/run"
	"cdg/internal/words"
)

// action is a key that changes something. It applies when api lists needs among the subject's Actions.
type action struct {
	key, name, needs string
	begin            func(order) tea.Cmd
}

func actions() []action {
	return []action{
		{"a", "accept", "accept", order.verdict},
		{"c", "request changes", "request-changes", order.verdict},
		{"w", "rework", "rework", order.verdict},
		{"e", "revise", "revise", order.verdict},
		{"f", "defer", "defer", order.verdict},
		{"x", "cancel", "cancel", order.verdict},
		{"y", "approve", "approve", order.respond},
		{"d", "deny", "deny", order.respond},
		{"A", "answer", "answer", order.respond},
		{"s", "send a message", "send", order.message},
		{"p", "pause", "pause", order.pause},
		{"u", "unpause", "unpause", order.unpause},
		{"K", "kill", "kill", order.kill},
		{"r", "recover", "recover", order.recover},
		{"R", "resume from executor", "recover", order.recover},
		{"S", "submit", "submit", order.submit},
		{"m", "merge", "merge", order.merge},
	}
}

// offered returns the actions that apply to the subject, in api's order.
func (m *model) offered() (offered []action) {
	t := m.subject()
	if t == nil {
		return nil
	}
	names := t.Actions
	if m.shown.EngineDown && !m.shown.NeedsPerson && !slices.Contains(names, "recover") {
		names = append([]string{"recover"}, names...)
	}
	// A workflow is submitted as a whole, but a person need not leave its tasks to do it.
	if t.Phase == run.Planning && len(names) == 0 {
		names = m.shown.Actions
	}
	for _, name := range names {
		offered = append(offered, slices.DeleteFunc(actions(), func(a action) bool { return a.needs != name })...)
	}
	return offered
}

func (m *model) act(key string) tea.Cmd {
	pressed := func(a action) bool { return a.key == key }
	offered, all, t := m.offered(), actions(), m.subject()
	if at := slices.IndexFunc(offered, pressed); at >= 0 {
		return offered[at].begin(order{m, offered[at], m.shown, t})
	}
	if at := slices.IndexFunc(all, pressed); at >= 0 && t != nil {
		m.notice = fmt.Sprintf("Cannot %s now: %s is %s.", all[at].name, words.Subject(m.shown, t), words.State(t.Status))
		if t.ID != 0 && slices.Contains(m.shown.Actions, all[at].needs) {
			m.notice = fmt.Sprintf("To %s the whole workflow, first press tab.", all[at].name)
		}
	}
	return nil
}

// order is an action on the subject as it was when the key was pressed, wherever the cursor goes afterwards.
type order struct {
	m *model
	action
	w *api.Workflow
	t *api.Task
}

func (o order) target() api.Target {
	g := api.Target{Workflow: o.w.Workflow}
	if o.t.ID != 0 {
		g.Tasks = &run.Selection{Only: []int{o.t.ID}}
	}
	return g
}

func (o order) title() string {
	return strings.ToUpper(o.name[:1]) + o.name[1:] + ": " + words.Subject(o.w, o.t)
}

func (o order) dialog(body string) *dialog { return newDialog(o.title(), o.name, body) }

// outcome is what a call has to say: a line, and remarks that must be read.
type outcome struct {
	said    string
	remarks []string
}

type call func(ctx context.Context, c *api.Client) (outcome, error)

// confirm opens a dialog whose Enter makes the call.
func (o order) confirm(d *dialog, do call) tea.Cmd {
	d.submit = func() tea.Cmd { return o.perform(d, do) }
	o.m.open(d)
	return nil
}

// question is a refusal that a dialog can lift.
type question struct {
	error
	ask func() tea.Cmd
}

// perform makes a call beside the model. If it is refused, its dialog comes back with the cause and all that was typed.
func (o order) perform(d *dialog, do call) tea.Cmd {
	m := o.m
	m.notice = o.title() + " …"
	return func() tea.Msg {
		done, err := do(m.ctx, m.client)
		return then(func() tea.Cmd {
			m.notice = ""
			switch q, asks := errors.AsType[question](err); {
			case asks:
				return q.ask()
			case err != nil && d != nil:
				d.problem = err.Error()
				m.open(d)
			case err != nil:
				m.tell(o.title(), err.Error())
			case len(done.remarks) > 0:
				m.tell(done.said, strings.Join(done.remarks, "\n"))
			default:
				m.notice = done.said
			}
			return m.read(false)
		})
	}
}

// report says where a command has left the subject.
func (o order) report(effect api.Effect, err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	status := effect.Workflow.Status
	if t := effect.Workflow.Task(o.t.ID); o.t.ID != 0 && t != nil {
		status = t.Status
	}
	return outcome{words.Subject(o.w, o.t) + ": " + words.State(status), effect.Remarks}, nil
}
