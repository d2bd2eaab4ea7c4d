package run

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"cdg/internal/agent/catalog"
)

func (r *Run) group() string { return cmp.Or(r.Group, r.Key) }

// schedule starts everything that can start.
func (s *step) schedule() {
	var ahead []*Run // the unfinished runs of the queue, so far
	for _, r := range s.runs {
		if r.started() || r.Verdict != nil || r.Parallel || mayStart(r, ahead) {
			s.advance(r)
		}
		if !r.Parallel && !r.Finished() {
			ahead = append(ahead, r)
		}
	}
	busy := slices.ContainsFunc(s.runs, func(r *Run) bool { return r.moving > r.retrying })
	queueMoves := false
	for _, r := range s.runs {
		// A run that waits for a slot, a workspace or its turn depends on the other runs.
		moving, working := r.moving > 0, r.moving > r.retrying
		switch {
		case r.hasReady():
			moving, working = moving || busy || len(s.retry) > 0 || len(s.limits) > 0, working || busy
		case !r.started() && r.Whole().State == Blocked:
			moving, working = moving || queueMoves, working || queueMoves && busy
		}
		s.summarize(r, !moving && !r.Finished(), moving && !working)
		queueMoves = queueMoves || moving && !r.Parallel
	}
	s.setAlarm()
}

// mayStart reports whether it is a queued run's turn. One with a baseRef of its own passes those that only a person can move.
func mayStart(r *Run, ahead []*Run) bool {
	return len(ahead) == 0 || r.Plan.BaseRef != "" && !slices.ContainsFunc(ahead, func(a *Run) bool { return a.moving > 0 || a.hasReady() })
}

func (r *Run) hasReady() bool {
	for _, q := range r.lanes {
		if len(*q) > 0 && r.started() {
			return true
		}
	}
	whole := r.Whole()
	return r.started() && r.undecided == 0 && whole.State == Blocked && whole.Job == nil
}

func (s *step) advance(r *Run) {
	whole := r.Whole()
	if !r.started() && r.Verdict == nil {
		if whole.State == Blocked && whole.Job == nil {
			s.startJob(whole, Job{Stage: Begin})
		}
		return
	}
	for t := s.nextReady(r); t != nil; t = s.nextReady(r) {
		s.launch(t)
	}
	// With no job left, what is still owed waits for a task that has stopped, and the verdict is refused.
	if r.Verdict != nil && whole.Job == nil && (r.owed == 0 || len(r.running) == 0) {
		s.judgeWhole(r)
	}
	switch {
	case r.undecided > 0 || whole.State != Blocked || whole.Job != nil:
	case r.Item != nil:
		s.decide(whole, r.Tasks[1].Result)
	case s.canPlace(whole):
		s.launch(whole)
	}
}

func (s *step) nextReady(r *Run) *Task {
	full := r.Plan.MaxConcurrency > 0 && s.slots[r.group()] >= r.Plan.MaxConcurrency
	var best *Task
	for l, q := range r.lanes {
		if len(*q) == 0 || l.slot && (full || r.Verdict != nil) {
			continue
		}
		t := (*q)[0]
		if _, free := s.executor(t); (free || l.agent == "") && s.canPlace(t) && (best == nil || t.before(best)) {
			best = t
		}
	}
	return best
}

// launch starts a task, or lets one go on. Either way its workspace is prepared first, since anyone may have touched it.
func (s *step) launch(t *Task) {
	if t.Next == Executor && s.overBudget(t) != nil {
		s.hold(t, s.overBudget(t))
		return
	}
	if hold := s.place(t); hold != nil {
		t.Stage = Prepare
		s.hold(t, hold)
		return
	}
	if t.Started.IsZero() {
		t.Started = s.now
	}
	if whole := t.run.Whole(); whole.Started.IsZero() {
		whole.Started = s.now
		s.changed(whole)
	}
	t.State, t.Ended = Working, time.Time{}
	s.startStage(t, Prepare)
}

// executor picks the task's agent: the one whose session it has, then its own, then a fallback, passing over any at its limit.
func (s *step) executor(t *Task) (catalog.Agent, bool) {
	for _, a := range append([]catalog.Agent{t.Agent(), t.Spec.Agent}, t.Spec.Fallbacks...) {
		if _, limited := s.limits[a.Name]; !limited {
			return a, true
		}
	}
	return t.Spec.Agent, false
}

// limitsOn returns Summary.Limits.
func (s *step) limitsOn(r *Run) map[string]time.Time {
	if len(s.limits) == 0 || !r.started() {
		return nil
	}
	limits := map[string]time.Time{}
	for l, q := range r.lanes {
		if len(*q) == 0 || l.agent == "" {
			continue
		}
		t := (*q)[0]
		if _, free := s.executor(t); free {
			continue
		}
		limits[l.agent] = s.limits[l.agent]
		for _, a := range t.Spec.Fallbacks {
			if s.limits[a.Name].Before(limits[l.agent]) {
				limits[l.agent] = s.limits[a.Name]
			}
		}
	}
	return limits
}

// HeldBackUntil returns when the usage limit lifts that alone keeps a task from starting, if one does. r must have all its tasks.
func (r *Run) HeldBackUntil(t *Task) (time.Time, bool) {
	until, limited := r.Summary.Limits[t.Spec.Agent.Name]
	return until, limited && t.State == Blocked && t.Next == Executor &&
		!slices.ContainsFunc(t.Spec.Dependencies, func(id int) bool { return r.Task(id).State != Decided })
}

func (p *Project) limit(h *Hold) {
	if h.Reason == UsageLimit && h.RetryAt.After(p.limits[h.Agent]) {
		p.limits[h.Agent] = h.RetryAt
	}
}

func (s *step) setAlarm() {
	times := slices.Collect(maps.Values(s.limits))
	for t := range s.retry {
		if t.Job == nil {
			times = append(times, t.Hold.RetryAt)
		}
	}
	if len(times) == 0 {
		return
	}
	if at := slices.MinFunc(times, time.Time.Compare); !at.Equal(s.wake) {
		s.wake = at
		s.do(Wake{at})
	}
}

// Tick says that time has passed: limits lift, and tasks that waited to try again go on.
type Tick struct{}

func (Tick) apply(s *step) error {
	s.wake = time.Time{}
	maps.DeleteFunc(s.limits, func(_ string, until time.Time) bool { return !until.After(s.now) })
	for _, t := range inOrder(s.retry) {
		if t.Job == nil && !t.Hold.RetryAt.After(s.now) {
			s.log(t, "Trying again")
			s.retryNow(t)
		}
	}
	return nil
}

func inOrder(set map[*Task]bool) []*Task {
	return slices.SortedFunc(maps.Keys(set), func(a, b *Task) int { return cmp.Or(cmp.Compare(a.run.ID, b.run.ID), a.ID-b.ID) })
}
