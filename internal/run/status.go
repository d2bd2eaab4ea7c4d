package run

import (
	"cmp"
	"maps"
	"time"

	"cdg/internal/agent"
)

// The phases.
const (
	Planning  = "planning"
	Submitted = "submitted"
	Reviewed  = "reviewed"
)

// Status is the state of a task or a run in the user's words.
type Status struct {
	Phase     string `json:"phase"`
	Status    string `json:"status,omitempty"`
	Substatus string `json:"substatus,omitempty"`
	Result    Result `json:"result,omitempty"`
}

func (s Status) label() string { return cmp.Or(s.Substatus, string(s.Result), s.Phase) }

var (
	blocked  = Status{Submitted, "pending", "blocked", ""}
	onHold   = Status{Submitted, "pending", "on-hold", ""}
	working  = Status{Submitted, "in-progress", "working", ""}
	draining = Status{Submitted, "in-progress", "draining", ""}
	asking   = Status{Submitted, "in-progress", "awaiting-approval", ""}
	paused   = Status{Submitted, "stopped", "paused", ""}
	killed   = Status{Submitted, "stopped", "killed", ""}
	done     = Status{Submitted, "done", "done", ""}
)

// Status describes the task.
func (t *Task) Status() Status {
	switch {
	case t.Cleared:
		return Status{Phase: Planning}
	case t.State == Decided:
		return Status{Phase: Reviewed, Result: t.Result}
	case t.State == Held:
		return onHold
	case t.State == Paused:
		return paused
	case t.State == Killed:
		return killed
	case t.State == Done:
		return done
	case t.State == Blocked:
		return blocked
	case t.Asking != nil:
		return asking
	case t.Stop.State == Paused:
		return draining
	}
	return working
}

// Summary is a run at a glance. It is stored, so that a list of runs reads no task.
type Summary struct {
	Status
	// Counts holds the number of tasks with each substatus or result.
	Counts map[string]int `json:"counts,omitempty"`
	Hold   *Hold          `json:"hold,omitempty"`
	// Limits holds the agents whose usage limit keeps a ready task from starting, each with the time when it lifts.
	Limits map[string]time.Time `json:"limits,omitempty"`
	// Finished is set when the run has its verdict and nothing is left to do.
	Finished bool `json:"finished,omitempty"`
	// Stuck is set when only a person can move the run, and Sleeping when it only waits to try again.
	Stuck    bool        `json:"stuck,omitempty"`
	Sleeping bool        `json:"sleeping,omitempty"`
	Usage    agent.Usage `json:"usage,omitzero"`
	Coverage Coverage    `json:"coverage,omitzero"`
	Started  time.Time   `json:"started,omitzero"`
	Ended    time.Time   `json:"ended,omitzero"`
}

func (r *Run) status() Status {
	has := func(s Status) bool { return r.counts[s.Substatus] > 0 }
	active := Status{Submitted, working.Status, "", ""}
	switch whole := r.Whole(); {
	case r.Cleared:
		return Status{Phase: Planning}
	case whole.State != Blocked:
		return whole.Status()
	case has(working) && has(draining):
		active.Substatus = "draining-with-working"
	case has(draining):
		return draining
	case (has(working) || has(asking)) && has(killed):
		active.Substatus = "killed-with-active"
	case (has(working) || has(asking)) && has(paused):
		active.Substatus = "paused-with-active"
	default:
		for _, s := range []Status{working, asking, killed, paused, onHold, done} {
			if has(s) {
				return s
			}
		}
		return blocked
	}
	return active
}

// summarize brings a run's summary up to date, and gives notice when it ends or comes to need a person.
func (s *step) summarize(r *Run, stuck, sleeping bool) {
	before, whole, limits := r.Summary, r.Whole(), s.limitsOn(r)
	if !s.dirty[r] && stuck == before.Stuck && sleeping == before.Sleeping && maps.EqualFunc(limits, before.Limits, time.Time.Equal) {
		return
	}
	r.Summary = Summary{
		Status: r.status(), Counts: maps.Clone(r.counts), Hold: whole.Hold, Limits: limits, Finished: r.Finished(),
		Stuck: stuck, Sleeping: sleeping, Usage: r.usage, Coverage: r.coverage, Started: whole.Started, Ended: whole.Ended,
	}
	s.changedRun(r)
	if r.Finished() && !before.Finished || stuck && !before.Stuck && r.counts[asking.Substatus] == 0 {
		s.do(Notice{Run: r})
	}
}
