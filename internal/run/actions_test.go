package run

import (
	"strings"
	"testing"

	"cdg/internal/agent"
	"cdg/internal/workflow"
)

func TestActionsFollowTheState(t *testing.T) {
	ran := Work{Baseline: "b", Attempts: []Attempt{{Stage: Executor}}}
	cancelled := Summary{Status: Status{Phase: Reviewed, Result: Cancelled}}
	for want, c := range map[string]struct {
		task Task
		run  Run
	}{
		"accept defer cancel pause":                                                 {task: Task{State: Blocked}},
		"accept request-changes rework revise defer cancel":                         {task: Task{State: Done, Work: ran}},
		"accept rework revise defer cancel":                                         {task: Task{State: Done, Work: ran, Spec: &workflow.Task{Run: "true"}}},
		"recover accept defer cancel":                                               {task: Task{State: Killed}},
		"unpause recover accept defer cancel":                                       {task: Task{State: Paused}},
		"approve deny accept request-changes rework revise defer cancel pause kill": {task: Task{State: Working, Asking: &agent.Request{}}},
		"": {task: Task{State: Decided, Result: AutoAccepted, Work: ran}, run: Run{Summary: cancelled}},
	} {
		if c.task.ID = 1; c.task.Spec == nil {
			c.task.Spec = &workflow.Task{}
		}
		if got := strings.Join(c.run.Actions(&c.task), " "); got != want {
			t.Errorf("a task that is %s takes %q, want %q", c.task.State, got, want)
		}
	}
}
