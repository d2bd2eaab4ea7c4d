package run

import (
	"fmt"
	"slices"
	"time"

	"cdg/internal/workflow"
)

// New returns a run of a plan, with no task begun.
func New(setting Setting) *Run {
	r := &Run{Setting: setting}
	whole := setting.Plan.Integration
	whole.AutoAccepted = setting.Plan.AutoAccepted
	for _, spec := range append([]workflow.Task{whole}, setting.Plan.Tasks...) {
		r.Tasks = append(r.Tasks, &Task{ID: spec.ID, Spec: &spec, State: Blocked, Next: Executor, Repairs: spec.RepairRounds})
	}
	r.Whole().Next = Guard
	r.Plan.Tasks, r.Plan.Integration = nil, workflow.Task{}
	if r.Item != nil {
		r.Parallel, r.Prefix = true, "cdg/exec"
	}
	return r
}

// Submit queues runs, all or none. Each has its id and key.
type Submit struct {
	Runs []*Run
	// Earlier holds the latest run of each name that has one.
	Earlier map[string]*Run
}

func (e Submit) apply(s *step) error {
	seen := map[string]bool{}
	for _, r := range e.Runs {
		earlier := e.Earlier[r.Name()]
		switch {
		case seen[r.Name()]:
			return fmt.Errorf("cannot submit %s twice", r.Name())
		case earlier == nil:
		case !earlier.Summary.Finished:
			return &AlreadySubmittedError{r.Name()}
		case !earlier.Cleared && r.Item == nil:
			return fmt.Errorf("cannot submit %[1]s: it is %[2]s already\n  To run it again:  cdg dag review clear %[1]s", r.Name(), earlier.Summary.Result)
		}
		seen[r.Name()] = true
	}
	for _, r := range e.Runs {
		r.Submitted = s.now
		if earlier := e.Earlier[r.Name()]; earlier != nil {
			r.carry(earlier)
		}
		if !r.Parallel && !r.Plan.Shared && r.Plan.BaseRef == "" && r.From == "" {
			for _, ahead := range s.runs {
				if !ahead.Parallel && !ahead.Plan.Shared && ahead.Whole().State != Decided {
					r.After = ahead.ID
				}
			}
		}
		s.Load(r)
		if ahead := s.Run(r.After); ahead != nil {
			s.do(Remark{Log{r.Whole().Ref(), fmt.Sprintf("%s is queued behind %s, and will start from its accepted result.", r.Name(), ahead.Name())}})
		}
		for _, t := range r.Tasks {
			s.changed(t)
		}
		s.Specs = append(s.Specs, r.Tasks...)
	}
	s.Durable = true
	return nil
}

// AlreadySubmittedError refuses a second run of a workflow or an item whose first hasn't ended.
type AlreadySubmittedError struct{ Name string }

func (e *AlreadySubmittedError) Error() string {
	return fmt.Sprintf("cannot submit %s: it is submitted already", e.Name)
}

// carry takes over the results of an earlier run of which only some tasks were cleared.
func (r *Run) carry(earlier *Run) {
	if !slices.ContainsFunc(earlier.Tasks, func(t *Task) bool { return t.Cleared }) {
		return
	}
	r.From, r.Origin, r.Resolutions = earlier.Base, earlier.Origin, earlier.Resolutions
	r.link()
	withdrawn := map[*Task]bool{}
	for _, t := range r.sorted() {
		old := earlier.Task(t.ID)
		withdrawn[t] = slices.ContainsFunc(t.upstream, func(up *Task) bool { return withdrawn[up] }) ||
			old != nil && !slices.Equal(old.Spec.Dependencies, t.Spec.Dependencies)
		if old == nil || old.Cleared {
			withdrawn[t] = withdrawn[t] || old != nil && old.Result.Wanted()
			continue
		}
		t.State, t.Result, t.Work, t.Note, t.Started, t.Ended = Decided, old.Result, old.Work, old.Note, old.Started, old.Ended
		// Its result holds the old result of a task that runs again or is no longer above it, so its own changes are moved.
		if withdrawn[t] && t.Result.Wanted() && t.Work.Output != "" && !r.Plan.Shared {
			t.State, t.Result, t.Next, t.Verdict = Blocked, "", Guard, &Verdict{Action: Accept, Message: old.Note, KeepMessage: true}
			if t.Spec.BranchName == "" {
				t.Work.Branch, t.Work.Tip = "", ""
			}
		}
	}
}

// handOn gives the runs that were queued behind a decided one their base: its result or, if that isn't wanted, the results
// and uncommitted changes that it had started from. Its baseRef is not theirs.
func (s *step) handOn(r *Run) {
	r.Verdict = nil
	for _, next := range s.runs {
		if next.After != r.ID {
			continue
		}
		next.After, next.From, next.Origin = r.After, r.From, r.Origin
		if whole := r.Whole(); whole.Result.Wanted() && whole.Work.Output != "" {
			next.From = whole.Work.Output
		}
		s.changedRun(next)
	}
}

// Clear returns reviewed runs to planning or, with Tasks, single tasks of one.
type Clear struct {
	Runs  []int64    `json:"runs"`
	Tasks *Selection `json:"tasks,omitempty"`
}

func (e Clear) apply(s *step) error {
	var tasks []*Task
	for _, id := range e.Runs {
		whole, err := s.find(Ref{id, 0})
		if err != nil {
			return err
		}
		if r := whole.run; !r.Finished() {
			return fmt.Errorf("cannot clear %[1]s: it is still in the queue\n  Give it a verdict first:  cdg dag cancel %[1]s", r.Name())
		}
		if e.Tasks != nil {
			if tasks, err = e.Tasks.resolve(whole.run); err != nil {
				return err
			}
		}
	}
	for _, id := range e.Runs {
		r := s.Run(id)
		r.Cleared = true
		s.changedRun(r)
		for _, t := range r.Tasks {
			if e.Tasks == nil && t.Cleared {
				t.Cleared = false
				s.changed(t)
			}
		}
	}
	for _, t := range tasks {
		t.Cleared, t.Ended = true, time.Time{}
		s.changed(t)
	}
	s.Durable, s.Asked = true, tasks
	return nil
}
