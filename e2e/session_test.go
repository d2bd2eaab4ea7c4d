package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

func TestARealAgentPlansReadOnlyAndMendsItsPlanInOneSession(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := cdgtest.New(t)
			p.Allow(name)
			target := filepath.Join(p.Work, "written")
			server := mockapi.Start(t, func(r mockapi.Request) mockapi.Reply {
				switch {
				case strings.Contains(r.Prompt(), "not valid"):
					return mockapi.Say("Mended.\n```yaml\ntasks:\n  - {id: 1, title: Add search, prompt: Do it}\n```")
				case len(r.Results) == 0:
					return mockapi.Write(target, "by the planner\n")
				}
				return mockapi.Say("```yaml\ntasks:\n  - {id: 1, title: Add search, prompt: Do it, dependencies: [7]}\n```")
			})
			p.Setenv(server.Env()...)
			if turns := p.Field("turns", "plan", "Add search", "--agent", name); turns != "2" {
				t.Errorf("it took %s turns", turns)
			}
			p.Cdg("dag", "validate", "add-search")
			requests := server.Requests()
			if prompts := requests[len(requests)-1].Prompts; len(prompts) != 2 || !strings.Contains(prompts[0], "Add search") {
				t.Errorf("the second turn's conversation is %.200q", prompts)
			}
			if _, err := os.Stat(target); err == nil {
				t.Error("the planner wrote a file")
			}
		})
	}
}

// claudeInterface stands in for Claude Code's terminal interface, and leaves every other call to the real program.
const claudeInterface = `#!/bin/sh
[ "$1" = --resume ] || exec "$REAL_CLAUDE" "$@"
echo "$2 $(cat first)" >"$WORK/opened"
[ -z "$EDIT" ] || echo "$EDIT" >edited
block viewing
`

func TestTaskViewKeepsOtherWritersOut(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Allow("claude")
	server := mockapi.Start(t, func(r mockapi.Request) mockapi.Reply {
		switch {
		case len(r.Prompts) > 1:
			return mockapi.Say("done")
		case len(r.Results) == 0:
			return mockapi.Write("first", "one\n")
		}
		return mockapi.Hang()
	})
	p.Setenv(server.Env()...)
	p.Setenv("REAL_CLAUDE=" + strings.TrimSpace(p.Exits(0, "sh", "-c", `readlink -f "$(command -v claude)"`).Stdout))
	standIn := filepath.Join(p.Work, "bin", "claude")
	_ = os.Remove(standIn)
	if err := os.WriteFile(standIn, []byte(claudeInterface), 0o755); err != nil {
		t.Fatal(err)
	}
	refused := func(cause string, args ...string) {
		t.Helper()
		if said := p.Exits(1, "cdg", args...).Stderr; !strings.Contains(said, cause) {
			t.Errorf("cdg %v said: %s", args, said)
		}
	}
	p.Workflow("w", "tasks:\n- {id: 1, title: One, prompt: Go, agent: claude, mode: acceptEdits}\n- {id: 2, title: Two, run: 'true'}\n")
	p.Cdg("dag", "submit", "w")
	p.Await("the agent's first edit", func() bool { return len(server.Requests()) > 1 })
	refused("it is running", "task", "view", "1")
	p.Reach("w", "2", "auto-accepted")
	refused("it has no agent", "task", "view", "2")

	p.Cdg("task", "kill", "1")
	session := p.Field("tasks.0.sessionId", "dag", "status", "w")
	view := p.Command("env", "EDIT=by hand", "cdg", "task", "view", "1", "--recover")
	if err := view.Start(); err != nil {
		t.Fatal(err)
	}
	p.Await("the interface", func() bool { return p.IsBlocked("viewing") })
	refused("another command has its workspace", "task", "view", "1")
	refused("cdg task view", "task", "cancel", "1")
	p.Release("viewing")
	if err := view.Wait(); err != nil {
		t.Fatal(err)
	}
	p.Cdg("dag", "wait", "w")
	if got := p.Git("show", "cdg/w/integration:edited"); got != "by hand" {
		t.Errorf("the result has %q", got)
	}
	opened := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(filepath.Join(p.Work, "opened")); string(got) != want+" one\n" {
			t.Errorf("it opened %q, want session %s on the task's files", got, want)
		}
	}
	opened(session)

	// The workspace has gone back to the pool. The temporary checkout is kept only if it was changed.
	if said := p.Exits(0, "cdg", "task", "view", "1", "--session-id", "other").Stderr; strings.Contains(said, "is kept in") {
		t.Errorf("it said: %s", said)
	}
	opened("other")
	_, kept, _ := strings.Cut(p.Exits(0, "env", "EDIT=later", "cdg", "task", "view", "1").Stderr, "is kept in ")
	if got, err := os.ReadFile(filepath.Join(strings.TrimSpace(kept), "edited")); string(got) != "later\n" {
		t.Errorf("the later edit is %q (%v)", got, err)
	}
}
