package e2e

import (
	"regexp"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

func TestTerminalDetachesAndAsksWhatAVerdictLeavesOpen(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Workflow("pair", `tasks:
  - {id: 1, title: First, prompt: "$ echo a > a.txt; block first"}
  - {id: 2, title: Second, prompt: "$ echo b > b.txt", dependencies: [1]}`)
	colour := regexp.MustCompile(`\x1b\[[0-9;]*m`)

	term := p.Terminal("run", "pair")
	term.Expect(`1 +executor +\d+s +First`)
	term.Type("\x03")
	term.Expect(`Detached. The run goes on.\n  To attach again:  cdg run pair`)
	term.Exits(130)
	if !colour.MatchString(term.Output()) {
		t.Error("a terminal got no colour")
	}

	p.Setenv("NO_COLOR=1")
	term = p.Terminal("task", "cancel", "1")
	term.Expect(`\[kill/pause\]`)
	term.Type("\r")
	term.Expect(`\[kill/pause\]`)
	term.Type("k\r")
	term.Expect(`\[proceed/hold/cascade\]`)
	term.Type("Proceed\r")
	term.Expect(`Task 1 "First": cancelled`)
	term.Exits(0)
	if colour.MatchString(term.Output()) {
		t.Errorf("there is colour in spite of NO_COLOR: %q", term.Output())
	}
	p.Cdg("dag", "wait", "pair")

	p.Release("first")
	for _, try := range []struct {
		keys string
		exit int
	}{{"\r", 1}, {"\x04", 1}, {"y\r", 0}} {
		if result := p.Field("tasks.0.result", "dag", "status", "pair"); result != "cancelled" {
			t.Fatalf("with no yes, task 1 became %q", result)
		}
		term = p.Terminal("run", "pair")
		term.Expect(`Run it again\? \[y/N\]`)
		term.Type(try.keys)
		term.Exits(try.exit)
	}
	term.Expect(`✓ Task 1 "First": auto-accepted`)
}

func TestTerminalAsksAnAgentsRequestsInline(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Allow("claude")
	p.Setenv(mockapi.Start(t, mockapi.Steps(
		mockapi.Run("touch allowed"), mockapi.Run("touch denied"), mockapi.Run("touch elsewhere"), mockapi.Run("touch later"),
	)).Env()...)
	p.Workflow("ask", `tasks:
  - {id: 1, title: Wait, run: block start}
  - {id: 2, title: Ask, prompt: go, agent: claude, mode: default, dependencies: [1]}`)

	term := p.Terminal("run", "ask")
	term.Expect(`1 +executor`)
	term.Type("no\r\r") // typed before the question, so it answers nothing
	term.Expect(`no$`)
	p.Release("start")
	term.Expect(`(?s)    touch allowed.*\[yes/no/always\]`)
	term.Type("y\r")
	term.Expect(`(?s)    touch denied.*\[yes/no/always\]`)
	term.Type("n\r")
	term.Expect(`Tell it why`)
	term.Type("not that one\r")
	term.Expect(`(?s)    touch elsewhere.*\[yes/no/always\]`)
	p.Cdg("task", "approve", "2")
	term.Expect(`(?s)It no longer waits for this.*    touch later.*\[yes/no/always\]`)
	term.Type("\x04")
	term.Expect(`cdg task approve 2 -w ask`)
	term.Exits(3)

	p.Cdg("task", "deny", "2")
	p.Reach("ask", "2", "done")
	p.Cdg("task", "accept", "2")
	p.Cdg("dag", "wait", "ask")
	if files := strings.Fields(p.Git("ls-tree", "--name-only", "cdg/ask/integration")); strings.Join(files, " ") != "README.md allowed elsewhere" {
		t.Errorf("the result has %v", files)
	}
}
