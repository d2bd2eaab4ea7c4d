package run

import (
	"fmt"
	"time"
)

// judge begins to apply a verdict to a task.
func (s *step) judge(t *Task, v *Verdict) {
	t.refusal = ""
	switch {
	case v.Action == Accept && t.State == Decided:
		t.Result, t.Note = Accepted, v.Message
		s.log(t, "Accepted")
		s.changed(t)
		s.passOn(t, v)
	case v.Action == Accept && (t.Work.Count(Executor) > 0 && t.Work.Baseline != "" || t.whole()):
		// What is accepted is what was checked, so the work goes through the pipeline from the guard.
		if v.AllowProtected {
			s.approve(t)
		}
		t.Verdict, t.Next, t.Stale, t.Sync = v, Guard, false, nil
		s.requeue(t)
	case !t.begun() && t.Work.Tip == "" && !t.whole() || t.run.Plan.Shared || !t.run.started():
		s.judged(t, v, nil)
	default:
		s.startJob(t, Job{Stage: Judge, Verdict: v})
	}
}

// judged applies a verdict once the branch is as it says, or notes why it couldn't be made so.
func (s *step) judged(t *Task, v *Verdict, failure *Hold) {
	if s.refused(t, failure) {
		// Its tasks have their verdicts, so a workflow that is left to itself would go on to accept what remains.
		if t.whole() && (t.Stale || t.State == Blocked) {
			s.hold(t, failure)
		}
		return
	}
	wasAccepted := t.State == Decided
	t.Result, t.Work.Output, t.Stale, t.Verdict = "", "", false, nil
	if v.Message != "" && !v.Action.Final() {
		t.Feedback = append(t.Feedback, v.Message)
	}
	if wasAccepted && !t.whole() {
		t.State = Done
		s.reopen(t)
	}
	switch v.Action {
	case Accept, Cancel, Defer:
		t.Note = v.Message
		s.conclude(t, v)
	case Revise:
		t.Next, t.Hold = Guard, nil
		if t.Work.Dir != "" || t.run.Plan.Shared {
			s.halt(t, Done)
		} else {
			t.Verdict = v // it is done again once it has a workspace to edit
			s.requeue(t)
		}
	case RequestChanges:
		t.Next, t.Repairs, t.Requests = Executor, t.Spec.RepairRounds, append(t.Requests, v.Message)
		s.log(t, "Changes requested: %s", v.Message)
		s.requeue(t)
	case Rework:
		s.startOver(t, v)
	}
}

func (s *step) startOver(t *Task, v *Verdict) {
	t.Work.Session = Session{}
	s.respec(t, v.Spec)
	t.Next, t.Repairs, t.Retries = Executor, t.Spec.RepairRounds, 0
	t.Hold, t.Requests, t.Handoff, t.Sync, t.Ended = nil, nil, "", nil, time.Time{}
	if t.whole() {
		t.Next = Guard
	} else {
		s.log(t, "Starting over at the baseline")
	}
	s.requeue(t)
	s.vacate(t)
}

// conclude decides a task as a final verdict says. Downstream comes first, so that nothing starts that shouldn't.
func (s *step) conclude(t *Task, v *Verdict) {
	s.passOn(t, v)
	if t.whole() {
		s.leaveUnreviewed(t.run)
	}
	s.decide(t, v.Action.result())
}

// pastStart reports whether a task has come too far for a verdict from upstream to be passed on to it.
func (t *Task) pastStart() bool { return t.State == Decided || t.begun() || t.Job != nil }

func (s *step) passOn(t *Task, v *Verdict) {
	if v.Downstream != Cascade && v.Downstream != HoldDownstream {
		return
	}
	below := s.below(t)
	if v.Downstream == HoldDownstream {
		below = append(below[:min(len(below), number(t.whole()))], t.downstream...)
	}
	for _, d := range below {
		switch {
		case d.pastStart():
		case v.Downstream == HoldDownstream:
			s.hold(d, &Hold{Reason: DownstreamHold, Diagnostic: fmt.Sprintf("%s was %s", t.label(), v.Action.result())})
		default:
			s.conclude(d, &Verdict{Action: v.Action})
		}
	}
}

func (s *step) leaveUnreviewed(r *Run) {
	for _, t := range r.Tasks[1:] {
		if t.State != Decided {
			s.decide(t, Unreviewed)
		}
	}
}

// judgeWhole applies a verdict to the workflow itself, once its started tasks have theirs.
func (s *step) judgeWhole(r *Run) {
	v, whole := r.Verdict, r.Whole()
	r.Verdict = nil
	s.changed(whole)
	for _, t := range r.Tasks[1:] {
		if t.State != Decided && t.begun() {
			whole.refusal = fmt.Sprintf("no verdict was given, since %s is %s", t.label(), t.Status().label())
			return
		}
	}
	if v.Action == Accept && !r.started() {
		s.conclude(whole, v)
		return
	}
	s.leaveUnreviewed(r)
	s.judge(whole, v)
}

// reopen takes back a task's result. Whatever was built on it stops, and the integration is made again.
func (s *step) reopen(t *Task) {
	r := t.run
	for _, d := range append(t.dependants(), r.Whole()) {
		built := d.begun() && (d.State != Decided || d.Result.Wanted())
		if !built && !d.whole() || r.Plan.Shared && !d.whole() {
			continue
		}
		if d.Stale = d.begun(); d.State == Decided {
			d.State, d.Result, d.Next = Blocked, "", Guard
		}
		if d.State == Working {
			s.do(Interrupt{d.Ref()})
		}
		s.settleStale(d)
		s.changed(d)
	}
	r.recount()
	for _, d := range r.Tasks {
		s.enter(d)
	}
}

// settleStale stops a task that was built on a result that has been taken back, once it has no job.
func (s *step) settleStale(t *Task) {
	switch {
	case !t.Stale || t.Job != nil:
	case t.whole() && t.refusal == "":
		s.rebuild(t)
	case !t.whole() && (t.State != Held || t.Hold.Reason != DownstreamHold):
		s.hold(t, &Hold{Reason: DownstreamHold, Diagnostic: "it was built on a result that has since been taken back"})
	}
}

// rebuild saves the integration branch as a snapshot, and puts it back at the base.
func (s *step) rebuild(whole *Task) {
	whole.State, whole.Hold, whole.refusal, whole.Stale = Blocked, nil, "", true
	s.judge(whole, &Verdict{Action: Rework, Code: Snapshot, At: s.now})
}
