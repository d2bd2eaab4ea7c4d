package e2e

import (
	"fmt"
	"strings"
	"testing"

	"cdg/internal/testkit/mockapi"
)

func (r realRun) countsWhatWasServed() {
	r.Helper()
	input, output := r.model.Served()
	r.is("usage.inputTokens", fmt.Sprint(input))
	r.is("usage.outputTokens", fmt.Sprint(output))
}

// writeOnce makes a file of its own in each turn.
func writeOnce(r mockapi.Request) mockapi.Reply {
	return mockapi.Steps(mockapi.Write(fmt.Sprint("file", len(r.Prompts), r.Prompts[0][:1]), "text\n"))(r)
}

func (r realRun) editUnasked() {
	r.Settings(`{"agentDefaults": {"claude": {"mode": "acceptEdits"}, "codex": {"mode": "sandbox=workspace-write"}}}`)
}

func TestCostAddsUpOverAResumedSessionAndSaysWhatItLacks(t *testing.T) {
	withRealAgents(t, "claude codex", writeOnce, func(r realRun) {
		r.editUnasked()
		r.Workflow("w", `tasks:
  - {id: 1, title: One, prompt: Go, autoAccepted: none}
  - {id: 2, title: Two, prompt: "$ touch b", agent: scripted, dependencies: [1]}`)
		r.Exits(3, "cdg", "run", "w")
		r.Cdg("task", "request-changes", "1", "-m", "More")
		r.Exits(3, "cdg", "dag", "wait", "w")
		r.countsWhatWasServed()
		r.is("tasks.0.attempts.1.session", r.status("tasks.0.attempts.0.session"))
		for _, attempt := range []string{"0", "1"} {
			r.is("tasks.0.attempts."+attempt+".usage.inputTokens", fmt.Sprint(2*mockapi.InputTokens))
		}
		cost := map[string]string{"claude": "$0.0", "codex": "unknown"}[r.agent]
		r.has("the task", r.Cdg("task", "status", "1"), "tokens 220, cost "+cost, " 440\n")
		if shown := r.Cdg("status"); !strings.Contains(shown, " 440  ") || strings.Contains(shown, "at least") {
			r.Errorf("a whole sum is shown as:\n%s", shown)
		}

		r.Cdg("task", "accept", "1")
		r.Cdg("dag", "wait", "w")
		r.is("usageCoverage.attempts", "3")
		r.is("usageCoverage.withTokens", "2")
		r.is("tasks.1.usage", "")
		if r.agent == "claude" {
			cost = "at least " + cost
		} else {
			r.is("usage.usd", "")
		}
		r.has("the overview", r.Cdg("status"), "at least 440", cost)
		r.has("the workflow", r.Cdg("dag", "status", "w"), "at least 440", cost)
	})
}

func TestBudgetOfATaskStopsItsAgentUntilItIsRaised(t *testing.T) {
	script := func(r mockapi.Request) mockapi.Reply {
		if len(r.Prompts) > 1 {
			return mockapi.Say("done")
		}
		return mockapi.Write(fmt.Sprint("file", len(r.Results)), "text\n") // it would never end
	}
	withRealAgents(t, "claude codex", script, func(r realRun) {
		r.editUnasked()
		r.Workflow("w", "tasks: [{id: 1, title: One, prompt: Go, budget: {tokens: 250}}]\n")
		r.has("the outcome", r.Exits(3, "cdg", "run", "w").Stdout, "(budget-exceeded): the task has used", "its budget is 250", "Raise the budget")
		r.Project.Run("cdg", "task", "recover", "1")
		r.Exits(3, "cdg", "dag", "wait", "w")
		r.is("tasks.0.attempts.length", "1")

		r.Workflow("w", "tasks: [{id: 1, title: One, prompt: Go, budget: {tokens: 1000000}}]\n")
		r.Cdg("task", "recover", "1")
		r.Cdg("dag", "wait", "w")
		r.Git("cat-file", "-e", "cdg/w/integration:file0")
	})
}

func TestBudgetOfAWorkflowStartsNoMoreAgents(t *testing.T) {
	withRealAgents(t, "claude", writeOnce, func(r realRun) {
		r.editUnasked()
		const tasks = "\ntasks: [{id: 1, title: One, prompt: A}, {id: 2, title: Two, prompt: B, dependencies: [1]}]\n"
		r.Workflow("w", "budget: {usd: 0.000001}"+tasks)
		r.has("the outcome", r.Exits(3, "cdg", "run", "w").Stdout, "(budget-exceeded): the workflow has cost $")
		r.is("tasks.1.attempts", "")

		r.Workflow("w", "budget: {usd: 5}"+tasks)
		r.Cdg("dag", "recover", "w")
		r.Cdg("dag", "wait", "w")
		r.is("tasks.1.attempts.length", "1")
		r.countsWhatWasServed()
	})
}
