package run

import (
	"cmp"
	"fmt"
	"slices"
)

func (s *step) startStage(t *Task, stage Stage) {
	t.Stage = stage
	s.startJob(t, Job{Stage: stage})
}

func (s *step) startJob(t *Task, job Job) {
	t.Jobs++
	job.At, job.Token = s.now, fmt.Sprintf("%s_%d_%d", t.run.Key, t.ID, t.Jobs)
	t.Job = &job
	s.Durable = s.Durable || job.Stage == Executor
	s.changed(t)
	s.do(s.order(t))
}

func (s *step) order(t *Task) Order {
	r := t.run
	o := Order{
		Ref: t.Ref(), Job: *t.Job, Setting: r.Setting, Spec: *t.Spec, Work: t.Work.Copy(), Workspace: t.Workspace,
		Handover: s.read[t.Workspace.Dir], Next: t.Next, Sync: t.Sync, Verdict: cmp.Or(t.Job.Verdict, t.Verdict),
		Passed: slices.Clone(r.passes[t.Work.Tree]), Notes: slices.Clone(t.Notes),
	}
	switch t.Job.Stage {
	case Prepare, Sync, Judge:
		o.Inputs, o.Resolutions, o.Prompt = t.inputs(), slices.Clone(r.Resolutions), t.prompt()
		if resume := t.Job.Resume; resume != nil {
			o.Sync = resume.Sync
		}
	case Executor:
		o.Agent, _ = s.executor(t)
		o.Prompt, o.FollowUp = t.prompt(), t.followUp()
	case Release:
		o.Midway = t.State == Blocked && !t.whole()
	case Announce:
		o.Blockage = t.blockage()
	}
	return o
}

// inputs returns the results that a task builds on, in id order. A task with no result of its own passes on those above it.
func (t *Task) inputs() []Input {
	todo := t.upstream
	if t.whole() {
		todo = t.run.Tasks[1:]
	}
	var found []*Task
	seen, contained := map[*Task]bool{}, map[string]bool{t.run.Base: true}
	for todo = slices.Clone(todo); len(todo) > 0; todo = todo[1:] {
		switch up := todo[0]; {
		case seen[up]:
		case up.Result.Wanted() && up.Work.Output != "":
			found = append(found, up)
			for _, commit := range up.Work.Inputs {
				contained[commit] = contained[commit] || commit != up.Work.Output
			}
		default:
			todo = append(todo, up.upstream...)
		}
		seen[todo[0]] = true
	}
	slices.SortFunc(found, func(a, b *Task) int { return a.ID - b.ID })
	var inputs []Input
	for _, up := range found {
		if !contained[up.Work.Output] {
			contained[up.Work.Output] = true
			inputs = append(inputs, Input{up.ID, up.Work.Output, up.Work.Baseline})
		}
	}
	return inputs
}

// Restarted is a new engine's first event. No process of an earlier one is left, and every recorded job is done again.
type Restarted struct{}

func (Restarted) apply(s *step) error {
	for _, r := range s.runs {
		for _, t := range inOrder(r.running) {
			if t.Job.Stage == Executor && t.Work.Executed != t.Job.Token && t.Work.Session.Agent != "" {
				t.Handoff = interruptedHandoff(t.Handoff)
			}
			t.Asking = nil
			s.changed(t)
			s.log(t, "The engine stopped during %s; going on", t.Job.Stage)
			o := s.order(t)
			o.Again = true
			s.do(o)
			if t.Job.inPipeline() && t.Stop.State != "" && t.Stop.State != Paused {
				s.do(Interrupt{t.Ref()})
			}
		}
	}
	return nil
}

// Progress is what a job has learnt so far, which must survive a crash.
type Progress struct {
	Ref
	Work Work
}

func (e Progress) apply(s *step) error {
	t, err := s.find(e.Ref)
	if err != nil {
		return err
	}
	s.record(t, e.Work)
	s.enforceBudgets(t.run)
	return nil
}

func (s *step) record(t *Task, w Work) {
	t.run.usage = t.run.usage.Plus(w.Usage().Minus(t.Work.Usage()))
	t.run.Resolutions = append(t.run.Resolutions, w.Resolved[min(len(w.Resolved), len(t.Work.Resolved)):]...)
	t.Work = w
	t.run.remember(t)
	s.changed(t)
}

// Ended is the end of a task's job.
type Ended struct {
	Ref
	Outcome
}

func (e Ended) apply(s *step) error {
	t, err := s.find(e.Ref)
	if err != nil {
		return err
	}
	job := *t.Job
	t.Job, t.Asking = nil, nil
	s.record(t, e.Work)
	s.read[t.Workspace.Dir] = e.Hold == nil && !e.Interrupted && (job.inPipeline() || job.Stage == Sync)

	switch job.Stage {
	case Begin:
		s.begun(t, e.Outcome)
	case Release:
		s.disown(t)
		if e.Hold != nil {
			s.log(t, "The workspace was left as it is: %s", e.Hold.Diagnostic)
		}
	case Announce:
		if e.Hold != nil {
			s.log(t, "Cannot record that the item waits: %s", e.Hold.Diagnostic)
		}
	case Sync:
		if !s.refused(t, e.Hold) {
			s.resume(t, *job.Resume, nil)
		}
	case Judge:
		s.judged(t, job.Verdict, e.Hold)
	default:
		s.stageEnded(t, job.Stage, e.Outcome)
	}
	s.settleStale(t)
	s.changed(t)
	return nil
}

// refused reports whether a command's job failed, in which case the task stays as it was.
func (s *step) refused(t *Task, hold *Hold) bool {
	if hold != nil {
		t.refusal = hold.Diagnostic
	}
	return hold != nil
}

func (s *step) begun(whole *Task, o Outcome) {
	if o.Hold != nil {
		s.hold(whole, o.Hold)
		return
	}
	whole.run.Start, whole.Started = o.Start, s.now
	s.log(whole, "Started %s at %.10s", whole.run.Name(), o.Start.Base)
}
