package run

import (
	"fmt"
	"slices"
	"strings"
)

// Review gives a verdict on tasks, or on workflows.
type Review struct {
	// Targets are one run's tasks, or one or more workflows.
	Targets []Target `json:"targets"`
	Verdict
	// Yes agrees to skipping decided tasks, and to accepting unstarted ones that a selector picked.
	Yes bool `json:"yes,omitempty"`
	// Stop is Killed or Paused: what to do first to a task that is running.
	Stop  State   `json:"stop,omitempty"`
	Files *Reread `json:"files,omitempty"`
}

// Case is a verdict that can apply, with the tasks that it applies to.
type Case struct {
	Run     *Run
	Verdict Verdict
	// Tasks begins with the workflow's own task if the verdict is on the workflow.
	Tasks []*Task
}

// Cases checks the review against the state, and changes nothing. It passes a running task if Stop is set.
func (e Review) Cases(p *Project) ([]Case, error) {
	var cases []Case
	for _, g := range e.Targets {
		tasks, err := g.Resolve(p)
		if err != nil {
			return nil, err
		}
		c := Case{Run: p.Run(g.Run)}
		if c.Verdict, err = e.complete(c.Run, g.Tasks == nil); err != nil {
			return nil, err
		}
		if g.Tasks == nil {
			c.Tasks, err = e.onWorkflow(c.Run)
		} else {
			c.Tasks, err = e.onTasks(g, tasks)
		}
		if err != nil {
			return nil, err
		}
		if err := e.ask(p, c); err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// open reports whether the task still takes a verdict.
func (t *Task) open() bool {
	whole := t.run.Whole()
	return !t.run.Cleared && (t.State != Decided || t.Result == AutoAccepted && (whole.State != Decided || whole.Result.Wanted()))
}

func (e Review) onWorkflow(r *Run) ([]*Task, error) {
	whole := r.Whole()
	switch {
	case !whole.open():
		return nil, fmt.Errorf("cannot %s %s: it is %s", e.Action, whole.label(), r.Summary.label())
	case r.Verdict != nil:
		return nil, fmt.Errorf("cannot %s %s: another verdict is being applied", e.Action, whole.label())
	}
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool { return !t.whole() && (t.State == Decided || !t.begun()) }), nil
}

func (e Review) onTasks(g Target, tasks []*Task) ([]*Task, error) {
	var open, decided, unstarted []*Task
	for _, t := range tasks {
		switch {
		case t.run.Verdict != nil || t.run.Whole().concluding():
			return nil, fmt.Errorf("cannot %s %s: a verdict on the workflow is being applied", e.Action, t.label())
		case t.run.Cleared || t.run.Whole().State == Decided && !t.run.Whole().Result.Wanted() && t.run.Item == nil:
			return nil, fmt.Errorf("cannot %s %s: its workflow is %s\n  To run it again:  cdg run %s", e.Action, t.label(), t.run.Summary.label(), t.run.Name())
		case !t.open():
			decided = append(decided, t)
			continue
		case e.Action.Final():
		case t.Work.Count(Executor) == 0 && t.State != Working && (t.run.Item == nil || e.Action != Rework):
			return nil, fmt.Errorf("cannot %s %s: its agent hasn't run yet (%s)", e.Action, t.label(), t.is())
		case t.State == Blocked && t.run.Item == nil:
			return nil, fmt.Errorf("cannot %s %s: it is about to go on\n  Pause it first:  cdg task pause %d -w %s", e.Action, t.label(), t.ID, t.run.Name())
		case e.Action == RequestChanges && t.Spec.Run != "":
			return nil, fmt.Errorf("cannot request changes of %s: it runs a command, and has no agent to ask", t.label())
		}
		if open = append(open, t); e.Action == Accept && !t.begun() && !g.named(t) {
			unstarted = append(unstarted, t)
		}
	}
	switch {
	case len(tasks) == 0:
		return nil, fmt.Errorf("cannot %s: the selectors pick no task", e.Action)
	case len(open) == 0 && len(decided) == 1:
		return nil, fmt.Errorf("cannot %s %s: %s already", e.Action, decided[0].label(), decided[0].is())
	case len(open) == 0:
		return nil, fmt.Errorf("cannot %s %s: they are decided already", e.Action, list(decided))
	case len(decided) > 0 && !e.Yes:
		return nil, &Question{Text: fmt.Sprintf("Decided already, and would be skipped: %s.", list(decided)), Flag: "yes"}
	case len(unstarted) > 0 && !e.Yes:
		return nil, &Question{Text: fmt.Sprintf("Not started, and would be accepted without running: %s.", list(unstarted)), Flag: "yes"}
	}
	return open, e.Files.check(open[0].run)
}

// ask returns what must still be settled before a verdict can apply.
func (e Review) ask(p *Project, c Case) error {
	var running []*Task
	for _, t := range c.Tasks {
		if t.State == Working {
			running = append(running, t)
		} else if t.Job != nil {
			return fmt.Errorf("cannot %s %s: another command is at work on it", e.Action, t.label())
		}
	}
	if len(running) > 0 && e.Stop == "" {
		return &Question{Text: fmt.Sprintf("Still running: %s.", list(running)), Flag: "kill", Choices: []string{"kill", "pause"}}
	}
	if e.Action != Cancel || e.Downstream != "" {
		return nil
	}
	if below := e.below(p, c); len(below) > 0 {
		return &Question{Text: fmt.Sprintf("What becomes of what is downstream (%s)?", list(below)), Flag: "downstream", Choices: e.Action.Downstreams()}
	}
	return nil
}

// below returns what is downstream of a case, and is neither named in the review nor set aside already.
func (e Review) below(p *Project, c Case) (below []*Task) {
	judged := c.Tasks
	if judged[0].whole() {
		judged = judged[:1]
	}
	for _, t := range judged {
		below = append(below, slices.DeleteFunc(p.below(t), func(d *Task) bool {
			return slices.Contains(c.Tasks, d) || d.whole() && slices.Contains(e.Targets, Target{Run: d.run.ID}) || d.State == Decided && !d.Result.Wanted()
		})...)
	}
	return below
}

// tellDelay says so if a task's verdict must wait for upstream tasks that the command leaves undecided.
func (s *step) tellDelay(c Case, t *Task) {
	if t.Verdict == nil || c.Run.Verdict != nil {
		return
	}
	var waits []*Task
	for _, id := range t.Spec.Dependencies {
		if up := c.Run.Task(id); up.State != Decided && !slices.Contains(c.Tasks, up) {
			waits = append(waits, up)
		}
	}
	if len(waits) > 0 {
		s.do(Remark{Log{t.Ref(), fmt.Sprintf("The verdict on %s takes effect after one on %s.", t.label(), list(waits))}})
	}
}

// tellCascade names what gets a verdict without having been named, which for defer is the default.
func (s *step) tellCascade(c Case, below []*Task) {
	if below = slices.DeleteFunc(below, (*Task).pastStart); len(below) > 0 {
		s.do(Remark{Log{c.Tasks[0].Ref(), fmt.Sprintf("Downstream, and %s with it: %s.", c.Verdict.Action.result(), list(below))}})
	}
}

// below returns a task's dependants or, for a workflow, those that wait behind it in the queue.
func (p *Project) below(t *Task) []*Task {
	if !t.whole() {
		return t.dependants()
	}
	var behind []*Task
	for _, r := range p.runs {
		if r.ID > t.run.ID && !r.Parallel && !t.run.Parallel && !r.started() && r.Whole().State != Decided && r.Whole().Job == nil {
			behind = append(behind, r.Whole())
		}
	}
	return behind
}

func list(tasks []*Task) string {
	var labels []string
	for _, t := range tasks {
		if label := t.label(); len(labels) == 10 {
			return strings.Join(labels, ", ") + " and more"
		} else if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return strings.Join(labels, ", ")
}

func (e Review) apply(s *step) error {
	e.Stop, e.At = "", s.now
	cases, err := e.Cases(s.Project)
	if err != nil {
		return err
	}
	for _, c := range cases {
		if c.Verdict.Action != Accept {
			defer s.withdraw(c.Run, c.Run.Delivered()) // once every workflow that was named has its own verdict
		}
		c.Run.Whole().refusal = ""
		s.reread(c.Run, e.Files)
		s.Asked = append(s.Asked, c.Tasks...)
		if c.Verdict.Downstream == Cascade {
			s.tellCascade(c, e.below(s.Project, c))
		}
		if c.Tasks[0].whole() {
			c.Run.Verdict = new(c.Verdict)
			c.Verdict.Downstream, c.Tasks = "", c.Tasks[1:]
			s.changedRun(c.Run)
		}
		for _, t := range c.Tasks {
			v := c.Verdict
			if v.Action == Rework {
				v.Spec = s.newSpec(t, e.Files)
			}
			s.judge(t, &v)
			s.tellDelay(c, t)
		}
	}
	if c := cases[0]; c.Verdict.Code == Discard && !c.Verdict.Purge {
		s.do(Remark{Log{c.Tasks[0].Ref(), "Discarded work is kept for 14 days, and  cdg undo  brings it back as a snapshot. With --purge nothing is kept."}})
	}
	s.Durable = true
	return nil
}
