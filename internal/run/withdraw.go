package run

import "fmt"

// Delivered returns the result that later runs may have started from, or "".
func (r *Run) Delivered() string {
	if whole := r.Whole(); whole.Result.Wanted() && whole.Work.Output != r.Base {
		return whole.Work.Output
	}
	return ""
}

// withdraw deals with the runs that were given a result which is being taken back. They get the new one: to start from, or
// to hand on if they are set aside. One that has started is held, since merging it would bring the old one in.
func (s *step) withdraw(r *Run, result string) {
	for _, next := range s.runs {
		if result == "" || next.ID <= r.ID {
			continue
		}
		if next.From == result {
			next.After = r.ID
			s.changedRun(next)
		}
		if next.Base == result {
			s.withdraw(next, next.Delivered())
			s.holdBuiltOn(next, r)
		}
	}
}

func (s *step) holdBuiltOn(r, ahead *Run) {
	whole := r.Whole()
	hold := &Hold{Reason: DownstreamHold, Diagnostic: fmt.Sprintf("it started from a result of %s that has since been taken back, and still has those changes", ahead.Name())}
	switch {
	case r.Cleared || r.Verdict != nil || whole.concluding() || whole.State == Decided && !whole.Result.Wanted():
		return
	case whole.State == Working:
		s.interrupt(whole, stop{Held, hold})
	default:
		whole.Result = ""
		s.hold(whole, hold)
	}
	s.do(Remark{Log{whole.Ref(), fmt.Sprintf("%s is held: %s.", r.Name(), hold.Diagnostic)}})
}
