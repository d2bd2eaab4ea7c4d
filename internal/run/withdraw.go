package run

import "fmt"

// Delivered returns the result that later runs may have started from, or "".
func (r *Run) Delivered() string {
	if whole := r.Whole(); whole.Result.Wanted() && whole.Work.Output != r.Base {
		return whole.Work.Output
	}
	return ""
}

// withdraw deals with the runs that were given a result which is being taken back. One that hasn't started waits for the
// new result. One that has is held, since merging it would bring the old one in.
func (s *step) withdraw(r *Run, result string) {
	for _, next := range s.runs {
		whole := next.Whole()
		switch {
		case result == "" || next.ID <= r.ID:
		case !next.started() && next.From == result:
			next.After = r.ID
			s.changedRun(next)
		case next.Base == result:
			s.withdraw(next, next.Delivered())
			if next.Cleared || next.Verdict != nil || whole.State == Decided && !whole.Result.Wanted() {
				continue
			}
			hold := &Hold{Reason: DownstreamHold, Diagnostic: fmt.Sprintf("it started from a result of %s that has since been taken back, and still has those changes", r.Name())}
			s.do(Remark{Log{whole.Ref(), fmt.Sprintf("%s is held: %s.", next.Name(), hold.Diagnostic)}})
			if whole.State == Working {
				s.interrupt(whole, stop{Held, hold})
			} else if whole.Job == nil || whole.Job.Stage == Release {
				whole.Result = ""
				s.hold(whole, hold)
			}
		}
	}
}
