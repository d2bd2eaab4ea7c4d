package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"cdg/internal/agent/catalog"
	"cdg/internal/api"
	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

// One task of a real agent meets every fault in turn, and goes on each time in the same conversation.
func TestRecoveryOfRealAgents(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := cdgtest.New(t)
			p.Allow(name)
			var attempt, resetsAt atomic.Int64
			const overloaded, cut, limit, unauthorized, killed, crashed = 1, 2, 3, 4, 5, 6
			server := mockapi.Start(t, func(r mockapi.Request) mockapi.Reply {
				// A CLI may repeat a request by itself, so the fault goes by the attempt.
				var w api.Workflow
				if err := json.Unmarshal([]byte(p.Run("cdg", "dag", "status", "work", "--json").Stdout), &w); err != nil {
					t.Error(err)
					return mockapi.Fail(400)
				}
				switch attempt.Store(int64(len(w.Tasks[0].Attempts))); attempt.Load() {
				case overloaded:
					if len(r.Results) == 0 {
						return mockapi.Write("first.txt", "before the faults\n")
					}
					return mockapi.Fail(map[string]int{"claude": 529, "codex": 500}[name])
				case cut:
					return mockapi.Cut()
				case limit:
					resetsAt.Store(time.Now().Add(4 * time.Second).Unix())
					return mockapi.UsageLimit(time.Unix(resetsAt.Load(), 0))
				case unauthorized:
					if early := time.Until(time.Unix(resetsAt.Load(), 0)); early > 0 {
						t.Errorf("it went on %v before the reset time", early)
					}
					return mockapi.Fail(401)
				case killed, crashed:
					return mockapi.Hang()
				}
				return mockapi.Say("No 429 or rate limit is left.")
			})
			p.Setenv(server.Env()...)
			builtin, _ := catalog.Builtin(name)
			p.Settings(`{"retryDelay": "0.01s"}`)
			p.Workflow("work", fmt.Sprintf("tasks: [{id: 1, title: Work, prompt: the first prompt, agent: %s, mode: %q}]", name, catalog.EditMode(builtin.Protocol)))

			// Only the missing login needs a person, and it isn't tried again.
			p.Exits(3, "cdg", "run", "work")
			if reason := p.Field("tasks.0.reason", "dag", "status", "work"); reason != "agent-api-error" || attempt.Load() != unauthorized {
				t.Fatalf("held with %s after %d attempts", reason, attempt.Load())
			}
			p.Cdg("task", "recover", "1", "-w", "work")
			p.Await("the request that is killed", func() bool { return attempt.Load() == killed })
			p.Cdg("task", "kill", "1", "-w", "work")
			p.Cdg("task", "recover", "1", "-w", "work")
			p.Await("the request during which the engine dies", func() bool { return attempt.Load() == crashed })
			p.SignalEngine(syscall.SIGKILL)
			var w api.Workflow
			p.JSON(&w, "dag", "wait", "work")

			for i, request := range server.Requests()[1:] {
				if request.Prompts[0] != "the first prompt" || !strings.Contains(request.Body, "before the faults") {
					t.Errorf("request %d lacks the earlier conversation: %q", i+2, request.Prompts)
				}
			}
			var endings []string
			for _, a := range w.Tasks[0].Attempts {
				if endings = append(endings, string(a.Ending)); a.Session != w.Tasks[0].Session {
					t.Errorf("an attempt has the session %q, want %q", a.Session, w.Tasks[0].Session)
				}
			}
			if got, want := strings.Join(endings, " "), "api-error api-error usage-limit unauthorized interrupted interrupted succeeded"; got != want {
				t.Errorf("the attempts ended\n%s, want\n%s", got, want)
			}
			if got := p.Git("show", "cdg/work/integration:first.txt"); got != "before the faults" {
				t.Errorf("first.txt is %q", got)
			}
		})
	}
}

func TestRecoveryFromAPIErrorsIsBounded(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Allow("codex")
	server := mockapi.Start(t, mockapi.Steps(mockapi.Fail(500)))
	p.Setenv(server.Env()...)
	p.Settings(`{"retryDelay": "0.01s"}`)
	p.Workflow("work", "tasks: [{id: 1, title: Work, prompt: go, agent: codex}]")
	p.Exits(3, "cdg", "run", "work")
	if reason, n := p.Field("tasks.0.reason", "dag", "status", "work"), len(server.Requests()); reason != "agent-api-error" || n != 6 {
		t.Errorf("held with %s after %d requests, want one and five more", reason, n)
	}
}
