package run

import (
	"errors"
	"fmt"
	"slices"

	"cdg/internal/agent"
)

// eligible returns the target's tasks that a command applies to. unfit says why it doesn't apply to one.
// A task that was named must be fit; others are passed over, as long as one is left.
func (s *step) eligible(verb string, g Target, unfit func(*Task) string) ([]*Task, error) {
	tasks, err := g.Resolve(s.Project)
	if err != nil {
		return nil, err
	}
	var fit []*Task
	for _, t := range tasks {
		why := unfit(t)
		if t.Job != nil && !t.Job.inPipeline() && t.Job.Stage != Begin && why == "" && (verb == "recover" || t.Job.Stage != Announce) {
			why = "another command is at work on it"
		}
		if why == "" {
			t.refusal = ""
			fit = append(fit, t)
		} else if g.named(t) {
			return nil, fmt.Errorf("cannot %s %s: %s", verb, t.label(), why)
		}
	}
	if len(fit) == 0 {
		r := s.Run(g.Run)
		why := "it is " + r.Summary.label() + ", with no task to " + verb
		if verb == "unpause" && (r.counts[killed.Substatus] > 0 || r.Whole().State == Killed) {
			why = "it was killed\n  To go on:  cdg dag recover " + r.Name()
		} else if r.Summary.Stuck {
			why += "\n  To see what it waits for:  cdg inbox"
		}
		return nil, fmt.Errorf("cannot %s %s: %s", verb, r.Whole().label(), why)
	}
	s.Durable, s.Asked = true, fit
	return fit, nil
}

func (t *Task) is() string { return "it is " + t.Status().label() }

// stoppable leaves out the workflow's own task until its turn has come.
func stoppable(t *Task) string {
	if t.State == Done || t.State == Decided || t.whole() && t.State == Blocked && (t.run.undecided > 0 || t.Job != nil) {
		return t.is()
	}
	return ""
}

// Pause lets running agents finish their turn, and starts nothing more.
type Pause struct{ Target }

func (e Pause) apply(s *step) error {
	tasks, err := s.eligible("pause", e.Target, stoppable)
	for _, t := range tasks {
		switch {
		case t.State == Working && t.Stop == noStop:
			t.Stop.State = Paused
			s.changed(t)
		case t.State == Blocked || t.State == Held:
			s.halt(t, Paused)
		}
	}
	return err
}

// Unpause puts paused tasks back where they were.
type Unpause struct{ Target }

func (e Unpause) apply(s *step) error {
	tasks, err := s.eligible("unpause", e.Target, func(t *Task) string {
		switch {
		case t.State == Killed:
			return fmt.Sprintf("it was killed\n  To go on:  cdg task recover %d -w %s", t.ID, t.run.Name())
		case t.State != Paused && t.Stop.State != Paused:
			return t.is()
		}
		return ""
	})
	for _, t := range tasks {
		switch {
		case t.State == Working:
			t.Stop = noStop
		case t.Hold != nil:
			t.State = Held
		default:
			t.State = Blocked
		}
		s.log(t, "Unpaused")
		s.changed(t)
	}
	return err
}

// Kill ends agents now, and keeps their work and their sessions.
type Kill struct{ Target }

func (e Kill) apply(s *step) error {
	tasks, err := s.eligible("kill", e.Target, stoppable)
	for _, t := range tasks {
		switch {
		case t.State == Working:
			s.interrupt(t, stop{State: Killed})
		case t.begun() && t.Hold != nil && t.Hold.RetryAt.IsZero():
			// Nothing of it runs or is going to, and its hold says more than "killed" would.
		case t.begun() && t.State != Killed:
			s.halt(t, Killed)
		case t.State == Blocked || t.State == Held:
			s.halt(t, Paused)
		}
	}
	return err
}

// Asked is an agent's request for permission, or its question.
type Asked struct {
	Ref
	// Request is nil when the agent has withdrawn it.
	Request *agent.Request
}

func same(a agent.Request) func(agent.Request) bool {
	return func(b agent.Request) bool { return !a.Question && a.Tool == b.Tool && a.Detail == b.Detail }
}

func (e Asked) apply(s *step) error {
	t, err := s.find(e.Ref)
	switch {
	case err != nil:
		return err
	case e.Request == nil:
		t.Asking = nil
	case slices.ContainsFunc(t.run.Allowed, same(*e.Request)):
		s.log(t, "Approved, as for the rest of the run: %s", e.Request.Detail)
		s.do(Reply{e.Ref, agent.Answer{Allow: true}})
	default:
		t.Asking = e.Request
		s.log(t, "Waits for a person: %s", e.Request.Detail)
		s.do(Notice{t.run, t})
	}
	s.changed(t)
	return nil
}

// Respond is a person's reply to the request that a task waits on.
type Respond struct {
	Ref
	agent.Answer
	// Answering is set for the answer to a question, as opposed to an approval or a denial.
	Answering bool `json:"answering,omitempty"`
	// Always approves the same request for the rest of the run.
	Always bool `json:"always,omitempty"`
	// Detail, if set, is the request that the person saw. The reply is refused if another has taken its place.
	Detail string `json:"detail,omitempty"`
}

func (e Respond) apply(s *step) error {
	t, err := s.find(e.Ref)
	switch {
	case err != nil:
		return err
	case t.Asking == nil:
		return fmt.Errorf("%s has asked nothing: %s", t.label(), t.is())
	case e.Detail != "" && e.Detail != t.Asking.Detail:
		return fmt.Errorf("%s now asks for something else: %s", t.label(), t.Asking.Detail)
	case t.Asking.Question && e.Allow && !e.Answering:
		return errors.New(t.label() + " has asked a question; reply with  cdg task answer")
	case !t.Asking.Question && e.Answering:
		return errors.New(t.label() + " has asked for permission; reply with  cdg task approve  or  cdg task deny")
	}
	tasks, request := []*Task{t}, *t.Asking
	if e.Always && e.Allow && !request.Question {
		t.run.Allowed = append(t.run.Allowed, request)
		tasks = slices.DeleteFunc(inOrder(t.run.running), func(t *Task) bool { return t.Asking == nil || !same(request)(*t.Asking) })
	}
	for _, t := range tasks {
		s.log(t, "%s by a person: %s", map[bool]string{true: "Approved", false: "Denied"}[e.Allow], t.Asking.Detail)
		t.Asking = nil
		s.changed(t)
		s.do(Reply{t.Ref(), e.Answer})
	}
	return nil
}
