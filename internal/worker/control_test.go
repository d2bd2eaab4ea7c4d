package worker_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"cdg/internal/testkit/mockapi"
)

func TestPauseKillAndRequestChangesReachAWorker(t *testing.T) {
	m := newTeam(t)
	m.submit(`taskAutoAccepted: none
tasks:
- id: 1
  title: One
  prompt: $ echo $CDG_ATTEMPT $WORKER >>turns; echo $$ >$WORK/pid; block $CDG_ATTEMPT
`)
	m.Await("word of the empty queue", func() bool {
		return strings.Contains(m.Cdg("dag", "status", "w"), "no worker serves the queue "+m.queue)
	})
	m.Cdg("task", "kill", "1", "-w", "w")
	m.Reach("w", "1", "killed")
	m.worker("a")
	m.Cdg("task", "recover", "1", "-w", "w")
	m.blocked("1")
	m.worker("b")

	m.Cdg("task", "kill", "1", "-w", "w")
	m.Reach("w", "1", "killed")
	if m.Run("sh", "-c", "kill -0 "+m.read("pid")).Exit == 0 {
		t.Error("the killed agent still runs")
	}
	m.contains("the killed task's work", m.Cdg("task", "diff", "1", "-w", "w"), "+1 a")

	m.Cdg("task", "recover", "1", "-w", "w")
	m.blocked("2")
	m.Cdg("task", "pause", "1", "-w", "w")
	m.Release("2")
	m.Reach("w", "1", "paused")
	m.Cdg("task", "unpause", "1", "-w", "w")
	m.Reach("w", "1", "done")

	m.Release("3")
	m.Cdg("task", "request-changes", "1", "-w", "w", "-m", "Once more")
	m.Await("the third turn", func() bool { return m.task("1", "attempts.2.ending") == "succeeded" })
	m.Reach("w", "1", "done")
	m.contains("the third prompt", m.read("agent/w/1/executor-3"), "Once more")
	m.Cdg("task", "accept", "1", "-w", "w")
	m.Cdg("dag", "wait", "w")
	m.equal("the turns, all on the worker that had the task", m.result("turns"), "1 a\n2 a\n3 a")
}

func TestARealAgentOnAWorkerAsksListensAndIsCounted(t *testing.T) {
	m := newTeam(t)
	m.Allow("claude")
	model := mockapi.Start(t, func(r mockapi.Request) mockapi.Reply {
		if len(r.Results) == 0 && !strings.Contains(r.Body, "tool_result") {
			return mockapi.RunAsking("touch allowed")
		}
		return mockapi.Say("done")
	})
	m.workerEnv = append(m.workerEnv, model.Env()...) // the login is the worker's alone
	a := m.worker("a")
	m.submit("taskAutoAccepted: none\ntasks: [{id: 1, title: One, prompt: Go, agent: claude, mode: default}]")
	asked := func() bool { return strings.Contains(m.task("1", "request.detail"), "touch allowed") }
	m.Await("the request", asked)
	m.SignalEngine(syscall.SIGKILL)
	m.Await("the request to reach the new engine", func() bool {
		return strings.Count(m.read("repo/.codedag/local/logs/w.log"), "Waits for a person") == 2 && asked()
	})
	m.Cdg("task", "send", "1", "-w", "w", "A word from afar")
	m.Cdg("task", "approve", "1", "-w", "w")
	m.Reach("w", "1", "done")
	session := m.task("1", "sessionId")

	m.Cdg("task", "request-changes", "1", "-w", "w", "-m", "Look again")
	m.Await("the second turn", func() bool { return m.task("1", "attempts.1.ending") == "succeeded" })
	m.Reach("w", "1", "done")
	m.equal("the second turn's session", m.task("1", "attempts.1.session"), session)
	requests := model.Requests()
	m.contains("the conversation", requests[len(requests)-1].Body, "A word from afar")
	_, output := model.Served()
	m.equal("the tokens", m.Field("usage.outputTokens", "dag", "status", "w"), fmt.Sprint(output))

	// Another worker doesn't have the session.
	_ = a.Process.Kill()
	elsewhere := mockapi.Start(t, mockapi.Steps())
	m.workerEnv = append(m.workerEnv, elsewhere.Env()...)
	m.worker("b")
	m.Cdg("task", "request-changes", "1", "-w", "w", "-m", "And again")
	m.Await("a turn elsewhere", func() bool { return len(elsewhere.Requests()) > 0 })
	m.Reach("w", "1", "done")
	for _, part := range []string{"Go\n", "Look again", "And again"} {
		m.contains("the new session's prompt", elsewhere.Requests()[0].Prompt(), part)
	}
	m.Cdg("task", "accept", "1", "-w", "w")
	m.Cdg("dag", "wait", "w")
	m.result("allowed")
	if cost := m.task("1", "usage.usd"); cost == "" || cost == "0" {
		t.Errorf("the cost is %q", cost)
	}
}
