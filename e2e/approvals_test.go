package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

// realRun is a project whose default agent is a real CLI, with a mock for its model.
type realRun struct {
	*cdgtest.Project
	*testing.T
	agent string
	model *mockapi.Server
}

// withRealAgents runs a test for each agent, in a mode in which it asks before it writes.
func withRealAgents(t *testing.T, agents string, script mockapi.Script, test func(realRun)) {
	t.Parallel()
	modes := map[string]string{"claude": "askForPermissions", "codex": "sandbox=read-only,ask-for-approval=on-request", "gemini": "acceptEdits"}
	for name := range strings.FieldsSeq(agents) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The mock is first, so that its home outlives the processes that write there.
			r := realRun{T: t, agent: name, model: mockapi.Start(t, script)}
			r.Project = cdgtest.New(t)
			r.Allow(name)
			r.Project.Setenv(r.model.Env()...)
			r.Settings(`{"defaultAgent": "` + name + `", "agentDefaults": {"` + name + `": {"mode": "` + modes[name] + `"}}}`)
			test(r)
		})
	}
}

func (r realRun) has(what, text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%s lacks %q:\n%.3000s", what, part, text)
		}
	}
}

// status returns a field of the workflow w.
func (r realRun) status(path string) string { return r.Field(path, "dag", "status", "w") }

func (r realRun) is(path, want string) {
	r.Helper()
	if got := r.status(path); got != want {
		r.Errorf("%s is %q, want %q", path, got, want)
	}
}

func (r realRun) awaitRequest(text string) {
	r.Helper()
	r.Await("a request for "+text, func() bool { return strings.Contains(r.status("tasks.0.request.detail"), text) })
}

// told reports whether a request to the model had the text.
func (r realRun) told(text string) bool {
	return slices.ContainsFunc(r.model.Requests(), func(request mockapi.Request) bool { return strings.Contains(request.Body, text) })
}

func (r realRun) resultHas(want string) {
	r.Helper()
	if got := strings.Fields(r.Git("diff", "--name-only", "main", "cdg/w/integration")); strings.Join(got, " ") != want {
		r.Errorf("the result has %q, want %q", got, want)
	}
}

// inOrder plays the replies by the number of requests, whatever is said to the agent in between.
func inOrder(replies ...mockapi.Reply) mockapi.Script {
	return func(r mockapi.Request) mockapi.Reply {
		step := strings.Count(r.Body, `"tool_use_id"`) + strings.Count(r.Body, `_call_output"`) + strings.Count(r.Body, `"functionResponse"`)
		if step < len(replies) {
			return replies[step]
		}
		return mockapi.Say("done")
	}
}

const oneTask = "tasks: [{id: 1, title: One, prompt: Go}]\n"

func TestApprovalsReachARealAgentInTheSameTurn(t *testing.T) {
	script := inOrder(mockapi.RunAsking("touch approved"), mockapi.RunAsking("touch denied"), mockapi.Ask("Which port?", "80", "443"))
	withRealAgents(t, "claude codex", script, func(r realRun) {
		r.Settings(`{"notify": "cat >>$WORK/events"}`)
		r.Workflow("w", oneTask)
		waited := r.Exits(3, "cdg", "run", "w")
		r.has("the warning", waited.Stderr, "can stop to ask for permission")
		r.has("the outcome", waited.Stdout, "touch approved", "cdg task approve 1 -w w")
		r.is("tasks.0.substatus", "awaiting-approval")
		r.has("the inbox", r.Cdg("inbox"), "touch approved", "cdg task deny 1 -w w")
		r.has("the refusal", r.Exits(1, "cdg", "task", "answer", "1", "yes").Stderr, "has asked for permission")
		r.Cdg("task", "approve", "1", "-m", "just this once")

		r.awaitRequest("touch denied")
		r.Cdg("task", "deny", "1", "-m", "not today")

		r.awaitRequest("Which port?")
		r.has("the inbox", r.Cdg("inbox"), "2. 443", "cdg task answer 1 TEXT -w w")
		r.has("the refusal", r.Exits(1, "cdg", "task", "approve", "1").Stderr, "has asked a question")
		r.Cdg("task", "send", "1", "mind the tests")
		r.Cdg("task", "answer", "1", "port 8080")

		r.Exits(3, "cdg", "dag", "wait", "w")
		r.is("tasks.0.reason", "denied tools")
		r.is("tasks.0.attempts.length", "1")
		r.has("the report", r.status("tasks.0.report"), "Denied:", "touch denied")
		for _, text := range []string{"just this once", "not today", "port 8080", "mind the tests"} {
			if !r.told(text) {
				r.Errorf("the model was never told %q", text)
			}
		}
		r.has("the refusal", r.Exits(1, "cdg", "task", "send", "1", "late").Stderr, "its agent isn't running")
		r.Cdg("task", "accept", "1")
		r.Cdg("dag", "wait", "w")
		r.resultHas("approved")

		var events []byte
		r.Await("five events", func() bool {
			events, _ = os.ReadFile(filepath.Join(r.Work, "events"))
			return strings.Count(string(events), "\n") >= 5
		})
		r.has("the events", string(events), "touch approved", "touch denied", "Which port?", `"reason":"denied tools"`, `"event":"ended"`)
		if n := strings.Count(string(events), "\n"); n != 5 {
			r.Errorf("there are %d events:\n%s", n, events)
		}
	})
}

func TestApprovalsOutliveTheTerminalAndTheEngine(t *testing.T) {
	withRealAgents(t, "claude codex", mockapi.Steps(mockapi.RunAsking("touch made")), func(r realRun) {
		r.Workflow("w", oneTask)
		term := r.Terminal("run", "w")
		term.Expect(`(?s)touch made.*Allow it\?`)
		term.Type("\x03")
		term.Exits(130)
		r.is("tasks.0.substatus", "awaiting-approval")
		session := r.status("tasks.0.sessionId")

		r.SignalEngine(syscall.SIGKILL)
		r.Await("the second attempt", func() bool { return r.status("tasks.0.attempts.length") == "2" })
		r.awaitRequest("touch made")
		if _, err := os.Stat(filepath.Join(r.status("tasks.0.workspace"), "made")); err == nil {
			r.Error("the command ran with no approval")
		}
		term = r.Terminal("run", "w")
		term.Expect(`(?s)touch made.*Allow it\?`)
		term.Type("y\r")
		term.Exits(0)
		r.is("tasks.0.sessionId", session)
		r.resultHas("made")
		r.is("usageCoverage.withTokens", "1")
		r.has("the overview", r.Cdg("status"), "at least ")
	})
}

func TestApprovalsForAlwaysCoverOneRequestForOneRun(t *testing.T) {
	script := mockapi.Steps(mockapi.RunAsking("mktemp XXXX.made"), mockapi.RunAsking("touch other"))
	withRealAgents(t, "claude codex", script, func(r realRun) {
		r.Workflow("w", "checks: [{id: ok, run: 'true'}]\ntasks: [{id: 1, title: One, prompt: Go}, {id: 2, title: Two, prompt: Go, dependencies: [1]}]\n")
		r.Exits(3, "cdg", "run", "w")
		r.Cdg("task", "approve", "1", "--always")
		for _, id := range []string{"1", "2"} {
			r.Exits(3, "cdg", "dag", "wait", "w")
			r.has("the request of task "+id, r.status("tasks.id="+id+".request.detail"), "touch other")
			r.Cdg("task", "deny", id)
		}
		r.Cdg("dag", "wait", "w")
		if files := r.Git("diff", "--name-only", "main", "cdg/w/integration"); strings.Count(files, ".made") != 2 || strings.Contains(files, "other") {
			r.Errorf("the result has %q", files)
		}

		// In the next run it is asked again, and --unattended denies it.
		r.Exits(3, "cdg", "run", "w", "-y", "--unattended")
		r.is("tasks.0.reason", "zero output")
		r.has("the denials", r.status("tasks.0.denials"), "mktemp", "touch other")
		requests := r.model.Requests()
		r.has("what the model was told", requests[len(requests)-1].Body, "on without it")
	})
}

func TestApprovalsAndEditsOfARealACPAgent(t *testing.T) {
	script := mockapi.Steps(mockapi.Write("edited", "unasked\n"), mockapi.Run("touch approved"), mockapi.Run("touch denied"))
	withRealAgents(t, "gemini", script, func(r realRun) {
		r.Workflow("w", "checks: [{id: test, run: test -e approved}]\ntasks: [{id: 1, title: One, prompt: Go, agent: gemini}]\n")
		r.Exits(3, "cdg", "run", "w")
		r.has("the inbox", r.Cdg("inbox"), "touch approved")
		r.Cdg("task", "approve", "1")
		r.awaitRequest("touch denied")
		r.Cdg("task", "deny", "1")
		r.Cdg("dag", "wait", "w")
		r.resultHas("approved edited")
		r.countsWhatWasServed()
	})
}
