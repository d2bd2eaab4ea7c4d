package run

import (
	"slices"

	"cdg/internal/agent"
)

// Closed reports whether the run as a whole keeps its tasks from taking verdicts. When it changes, so do their Actions.
func (r *Run) Closed() bool {
	return r.Cleared || r.Verdict != nil || r.Summary.Phase == Reviewed && !r.Summary.Result.Wanted()
}

// Actions names the commands that would have an effect on a task now, the likeliest first. r need hold no other task.
// A command may still ask a Question, or be refused for what only Git knows.
func (r *Run) Actions(t *Task) []string {
	t = r.alone(t)
	var names []string
	offer := func(name string, applies bool) {
		if applies {
			names = append(names, name)
		}
	}
	offer("answer", t.Asking != nil && t.Asking.Question)
	offer("approve", t.Asking != nil && !t.Asking.Question)
	offer("deny", t.Asking != nil)
	offer("unpause", t.State == Paused || t.State == Working && t.Stop.State == Paused)
	offer("recover", Recover{}.unfit(t) == "" && !r.Cleared)
	for _, action := range []Action{Accept, RequestChanges, Rework, Revise, Defer, Cancel} {
		offer(string(action), t.takes(action))
	}
	offer("send", t.Job != nil && t.Job.Stage == Executor && t.Spec.Run == "" && agent.TakesMessages(t.Agent().Protocol))
	offer("pause", stoppable(t) == "" && t.State != Paused && t.State != Killed && t.Stop == noStop)
	offer("kill", t.State == Working)
	return names
}

// WorkflowActions is Actions for the workflow. own holds those of its own task.
func (r *Run) WorkflowActions(own []string) []string {
	has := func(statuses ...Status) bool {
		return slices.ContainsFunc(statuses, func(s Status) bool { return r.Summary.Counts[s.Substatus] > 0 })
	}
	onTasks := map[string]bool{
		"unpause": has(paused, draining), "recover": has(onHold, paused, killed),
		"pause": has(working, asking, blocked, onHold), "kill": has(working, asking, draining),
	}
	names := []string{"unpause", "recover", string(Accept), string(Defer), string(Cancel), "pause", "kill"}
	names = slices.DeleteFunc(names, func(name string) bool { return !onTasks[name] && !slices.Contains(own, name) })
	if r.Item != nil {
		return names
	}
	if r.Summary.Finished && r.Summary.Result.Wanted() && !r.Plan.Shared {
		names = slices.Insert(names, 0, "merge")
	}
	if r.Summary.Finished || r.Cleared {
		names = append(names, "submit")
	}
	return names
}

// alone copies a task into a run that has, from r's summary, what the rules look at besides the task.
func (r *Run) alone(t *Task) *Task {
	own, task := &Task{}, *t
	if r.Summary.Phase == Reviewed {
		own.State, own.Result = Decided, r.Summary.Result
	}
	if t.whole() {
		own = &task
	}
	task.run = &Run{Setting: r.Setting, Verdict: r.Verdict, Cleared: r.Cleared, Tasks: []*Task{own}}
	// The workflow's own task changes when its turn comes, so until then it may count on another being undecided.
	task.run.undecided = 1
	return &task
}

func (t *Task) takes(action Action) bool {
	e := Review{Verdict: Verdict{Action: action, Message: "any"}, Yes: true}
	_, err := e.complete(t.run, t.whole())
	if err == nil && t.whole() {
		_, err = e.onWorkflow(t.run)
	} else if err == nil {
		_, err = e.onTasks(Target{}, []*Task{t})
	}
	return err == nil
}
