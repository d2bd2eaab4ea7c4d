package run

import (
	"cmp"
	"fmt"
	"strconv"

	"cdg/internal/agent"
	"cdg/internal/workflow"
)

// overBudget returns the hold of a task that may spend no more.
func (s *step) overBudget(t *Task) *Hold {
	if t.Spec.Run != "" {
		return nil
	}
	return cmp.Or(exceeds("the task", t.Work.Usage(), t.Spec.Budget), exceeds("the workflow", t.run.usage, t.run.Plan.Budget))
}

func exceeds(who string, used agent.Usage, budget workflow.Budget) *Hold {
	if tokens := used.Tokens(); budget.Tokens > 0 && tokens != nil && *tokens > budget.Tokens {
		return &Hold{Reason: BudgetExceeded, Diagnostic: fmt.Sprintf("%s has used %d tokens, and its budget is %d", who, *tokens, budget.Tokens)}
	}
	if budget.USD > 0 && used.USD != nil && *used.USD > budget.USD {
		return &Hold{Reason: BudgetExceeded, Diagnostic: fmt.Sprintf("%s has cost $%.4f, and its budget is $%s", who, *used.USD, strconv.FormatFloat(budget.USD, 'f', -1, 64))}
	}
	return nil
}

// enforceBudgets interrupts the executors that may spend no more.
func (s *step) enforceBudgets(r *Run) {
	for _, t := range inOrder(r.running) {
		if t.Job.Stage != Executor || t.Stop.State != "" && t.Stop.State != Paused {
			continue
		}
		if hold := s.overBudget(t); hold != nil {
			s.interrupt(t, stop{Held, hold})
		}
	}
}

func (s *step) interrupt(t *Task, then stop) {
	t.Stop = then
	s.changed(t)
	s.do(Interrupt{t.Ref()})
}
