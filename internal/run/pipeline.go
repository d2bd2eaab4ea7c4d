package run

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// stageEnded moves a task on from a stage of the pipeline.
func (s *step) stageEnded(t *Task, stage Stage, o Outcome) {
	stop := t.Stop
	t.Stop = noStop
	again := o.Unfit || o.NeedsWorkspace || o.Interrupted
	switch {
	case o.Unfit:
		s.log(t, "Passing over a workspace: %s", o.Hold.Diagnostic)
		t.run.unfit[t.Workspace.Dir] = o.Hold
		wanted := t.WantsWorkspace
		s.disown(t)
		t.WantsWorkspace, o.Hold = wanted, nil
	case o.NeedsWorkspace:
		t.WantsWorkspace = true
	case o.Interrupted:
		o.Hold = nil
	case o.Hold == nil:
		s.passed(t, stage)
	case stage == Checks && o.Hold.Reason == CheckFailed && t.repairable():
		t.Repairs--
		t.Next, t.Handoff = Executor, t.handoff(o.Hold)
		s.log(t, "Handing the failed checks back to the agent")
		o.Hold = nil
	}
	if o.Hold != nil || again {
		t.Next = resumeStage(stage, t.Next, o.Hold)
	}
	if stage == Executor && o.Interrupted {
		t.Handoff = interruptedHandoff(t.Handoff)
	}

	// A result that has landed is past stopping.
	landed := stage == Integrate && o.Hold == nil && !again
	// The integration is overtaken as soon as a verdict is at work on one of its tasks.
	overtaken := t.Stale || t.whole() && t.run.undecided > 0
	switch {
	case landed && (stop == noStop || t.run.Item != nil) && !overtaken:
		s.gate(t)
	case stop.State == Held:
		s.hold(t, cmp.Or(o.Hold, stop.Hold))
	case stop != noStop:
		t.Hold = o.Hold
		s.halt(t, stop.State)
	case o.Hold != nil:
		s.failed(t, stage, o.Hold)
	case again || overtaken:
		t.State = Blocked
	default:
		s.proceed(t)
	}
}

var noStop stop

// passed picks the stage that follows a successful one.
func (s *step) passed(t *Task, stage Stage) {
	switch stage {
	case Prepare:
		t.Sync = nil
		if t.Workspace.Dir == "" && !t.remote() {
			t.Next = Integrate
		}
	case Executor:
		t.Next, t.Requests, t.Handoff, t.Retries = Guard, nil, "", 0
	case Guard:
		t.Next = Checks
	case Checks:
		t.Next = Reporter
	case Reporter:
		t.Next, t.Retries = Integrate, 0
	case Integrate:
		t.Next = Guard
	}
	if t.Next == Reporter && (t.Spec.Reporter.Name == "" || t.Work.Report != "" || t.whole() || t.Spec.Run != "" || t.Verdict != nil) {
		t.Next = Integrate
	}
}

// resumeStage is the stage that a task goes on at after it stopped in another. Whatever follows the executor starts again
// at the guard, since the files may change while the task waits; what has passed on the same tree isn't repeated.
func resumeStage(stopped, next Stage, hold *Hold) Stage {
	switch {
	case stopped == Prepare:
		return next
	case stopped == Executor, hold != nil && hold.Reason == ConfigWrite:
		return Executor
	}
	return Guard
}

func (t *Task) repairable() bool {
	return t.Repairs > 0 && t.Verdict == nil && t.Spec.Agent.Name != "" && len(t.Work.Failures()) > 0
}

// proceed starts the task's next stage.
func (s *step) proceed(t *Task) {
	_, free := s.executor(t)
	switch {
	case t.revising():
		t.Verdict = nil
		s.halt(t, Done)
	case t.Next == Executor && s.overBudget(t) != nil:
		s.hold(t, s.overBudget(t))
	case t.Next == Executor && !free:
		t.State = Blocked
	default:
		s.startStage(t, t.Next)
	}
}

// gate accepts a finished task, or leaves it to a person.
func (s *step) gate(t *Task) {
	byAgent := t.Spec.Run == "" && !t.whole()
	if t.Mark = ""; byAgent && t.Work.Files == 0 && !t.Spec.AllowEmpty && !t.run.Plan.Shared {
		t.Mark = ZeroOutput
	} else if byAgent && t.Work.Denied() {
		t.Mark = DeniedTools
	}
	switch v := t.Verdict; {
	case v != nil:
		t.Note = v.Message
		if v.SkipChecks {
			s.override(t, "accepted without passing its checks")
		}
		s.conclude(t, v)
	case t.run.Item != nil || t.Spec.AutoAccepted && t.Mark == "":
		s.decide(t, AutoAccepted)
	default:
		s.halt(t, Done)
		if t.whole() {
			s.vacate(t)
		}
	}
}

// Denied reports whether the agent was denied a tool, and no check shows that it managed without.
func (w *Work) Denied() bool { return len(w.Denials) > 0 && !w.vouched() }

func (s *step) override(t *Task, what string) {
	t.Overrides = append(t.Overrides, what)
	s.log(t, "A person's override: %s", what)
}

// decide gives a task its final result.
func (s *step) decide(t *Task, result Result) {
	t.State, t.Result, t.Ended = Decided, result, s.now
	t.Hold, t.Verdict, t.Sync, t.Stale = nil, nil, nil, false
	t.run.remember(t)
	s.log(t, "%s", strings.ToUpper(string(result[:1]))+string(result[1:]))
	s.vacate(t)
	s.changed(t)
	if t.whole() {
		s.handOn(t.run)
	} else {
		s.release(t)
	}
}

// halt stops a task until a person moves it.
func (s *step) halt(t *Task, state State) {
	t.State, t.Ended, t.Verdict = state, s.now, nil
	if t.Next != Executor && t.Next != "" {
		t.Next = Guard
	}
	s.log(t, "%s", t.blockage())
	s.changed(t)
	if t.run.Item != nil && t.Job == nil && !t.Started.IsZero() {
		s.startJob(t, Job{Stage: Announce})
	}
}

// blockage says in a line why a task has stopped.
func (t *Task) blockage() string {
	switch {
	case t.State == Held && t.Hold.RetryAt.IsZero():
		return t.Hold.Error()
	case t.State == Held:
		return fmt.Sprintf("%s (it goes on by itself at %s)", t.Hold.Error(), t.Hold.RetryAt.Format(time.DateTime))
	case t.State == Done && t.Mark != "":
		return "done: waits for a verdict (" + t.Mark + ")"
	case t.State == Done:
		return "done: waits for a verdict"
	}
	return string(t.State) + ": stopped by a person"
}

func (s *step) hold(t *Task, h *Hold) {
	if t.Verdict != nil {
		t.refusal = h.Error()
		if flag := overridingFlag(h.Reason); flag != "" && t.Verdict.Action == Accept && t.Work.Conflict == nil {
			t.refusal += "\n  To accept it all the same, add  " + flag
		}
	}
	t.Hold = h
	s.halt(t, Held)
}

func overridingFlag(reason Reason) string {
	return map[Reason]string{CheckFailed: "--skip-checks", ConfigWrite: "--allow-protected"}[reason]
}

// maxRetries bounds the tries after passing API errors. A usage limit is waited out however long it takes.
const maxRetries = 5

// failed holds a task, and sets a time to try again if the cause will pass.
func (s *step) failed(t *Task, stage Stage, h *Hold) {
	delay := min(t.Spec.RetryDelay<<min(t.Retries, 6), time.Hour)
	switch {
	case h.Reason == UsageLimit:
		if !h.RetryAt.After(s.now) {
			h.RetryAt = s.now.Add(delay)
		}
		s.limit(h)
	case h.Passing && t.Retries < maxRetries:
		h.RetryAt = s.now.Add(delay / 4)
	}
	if !h.RetryAt.IsZero() {
		t.Retries++
	}
	if other, free := s.executor(t); h.Reason == UsageLimit && stage == Executor && free {
		s.log(t, "%s; %s takes over", h.Error(), other.Name)
		t.Hold = h
		s.retryNow(t)
		return
	}
	s.hold(t, h)
	if h.Reason == BranchNameConflict && t.Work.Dir == "" && t.Job == nil {
		s.vacate(t)
	}
}

// retryNow lets a task go on by itself.
func (s *step) retryNow(t *Task) {
	if t.run.Item != nil {
		t.Sync = &SyncOptions{}
	}
	s.requeue(t)
}

// requeue puts a stopped task back among those that wait to start.
func (s *step) requeue(t *Task) {
	if t.Next == Executor && t.Hold != nil && (t.Work.Count(Executor) > 0 || t.whole()) {
		t.Handoff = t.handoff(t.Hold)
	}
	t.State, t.Hold, t.Mark = Blocked, nil, ""
	s.changed(t)
	// The tasks that it waits for may have no other replica to run in.
	if t.waiting > 0 && t.Workspace.borrowed() {
		s.vacate(t)
	}
}
