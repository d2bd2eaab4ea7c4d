package web_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(text)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func TestARunIsWatchedReviewedAndMerged(t *testing.T) {
	project := cdgtest.New(t)
	project.Settings(`{"checks": [{"id": "syntax", "run": "sh -n greet.sh && echo the syntax is fine"}]}`)
	project.Workflow("greet", `
tasks:
  - id: 1
    title: Greet
    autoAccepted: none
    prompt: |
      $ echo "thinking it over"; block first; echo "writing it down"
      $ printf '%s\n' '# Greets.' 'echo "helo"' >greet.sh
      $ if grep -q 'two [L]s' "$PROMPT"; then printf '%s\n' '# Greets.' 'echo "hello"' >greet.sh; fi
  - id: 2
    title: Part
    dependencies: [1]
    prompt: $ echo bye >part.txt
`)
	p, _ := open(t, project, "#/run/greet")
	p.see(`.node[data-state=planning]`, "Greet")
	p.click("button", "Run")
	p.confirm("Submitted greet")

	p.click(`.node[data-state=working]`, "Greet")
	p.see(".log", "thinking it over")
	project.Release("first")
	p.see(".log", "writing it down")
	p.see(`.node[data-state=done]`, "Greet")
	p.see(".sidebar .count", "1")

	p.click(".panel .tabs a", "Checks")
	p.see(".checks pre", "the syntax is fine")
	p.click(".panel .tabs a", "Changes")
	p.see(".lines .hljs-string", `"helo"`)
	p.click(`[aria-label="Comment on line 1"]`, "")
	p.see(".comment textarea:focus", "")
	p.press("Say whom." + kb.Escape + kb.ArrowDown + kb.Enter)
	p.see(`[aria-label="Comment on greet.sh:2"]:focus`, "")
	p.press("It has two Ls.")
	p.do(chromedp.Reload())
	p.click("button", "Request changes (2)")
	p.confirm("Requested changes of task 1")
	p.see(".lines .added", `echo "hello"`)
	p.gone(".comment")
	contains(t, read(t, project.Work, "agent/greet/1/executor-2"), "greet.sh:1\n> # Greets.\nSay whom.\n\ngreet.sh:2\n> echo \"helo\"\nIt has two Ls.")

	p.see(`.node[data-state=done]`, "Greet")
	p.press("a")
	p.confirm("Accepted task 1")
	p.see(`.node[data-state=auto-accepted]`, "Part")
	p.press(kb.Escape)
	p.click(".tabs a", "Timeline")
	p.see(".legend", "Longest chain: 2 tasks")
	p.click("button", "Merge")
	p.confirm("Merged into main: 2 files")
	contains(t, read(t, project.Path("greet.sh")), "hello")
}

func TestAQuestionIsAskedAndOneFileOfTheSnapshotRestored(t *testing.T) {
	project := cdgtest.New(t)
	project.Workflow("pair", `
taskAutoAccepted: none
tasks:
  - {id: 1, title: Write two, prompt: "$ echo wanted >'a b.txt'; echo unwanted >c.txt"}
  - {id: 2, title: Follow, dependencies: [1], run: "true"}
`)
	project.Cdg("dag", "submit", "pair")
	p, _ := open(t, project, "")
	p.see(".card", "To review")
	p.click(".card summary", "More")
	p.click(".card button", "Cancel")
	p.click("dialog [type=submit]", "Cancel task 1")
	p.see("dialog", "What becomes of what is downstream (task 2)?")
	eval[string](p, `document.querySelector("[name=choice]").value = "cascade"`)
	p.confirm("Cancelled task 1")
	if got := project.Field("tasks.id=2.result", "dag", "status", "pair"); got != "cancelled" {
		t.Errorf("the dependant is %q, want cancelled", got)
	}

	p.press("gs")
	p.click("a", "pair, task 1")
	p.click(`[aria-label="Choose a b.txt"]`, "")
	p.click("button", "Restore 1 file")
	p.confirm("Restored 1 file")
	if got := project.Git("status", "--porcelain"); got != `A  "a b.txt"` {
		t.Errorf("the checkout has %q, want the one file staged", got)
	}
}

func TestAWaitingItemIsResumedFromTheBoard(t *testing.T) {
	project := cdgtest.New(t)
	project.Settings(`{"repairRounds": 0, "checks": [{"id": "mended", "run": "test -f mended.txt"}]}`)
	project.Cdg("register", "add", "--id", "PJR-7K2M", "--type", "issue", "--title", "Mend it", "--description",
		"$ echo try >try.txt; if grep -q 'try [h]arder' \"$PROMPT\"; then echo yes >mended.txt; fi")
	p, _ := open(t, project, "#/register")
	p.click("[aria-label=Open] button", "Run")
	p.see("[aria-label=Waiting] .card", "check-failed")

	p.click("[aria-label=Waiting] button", "Resume")
	p.see(".toast", "Resumed PJR-7K2M")
	p.click("[aria-label=Waiting] button", "Resume from executor")
	p.see("dialog textarea:focus", "")
	p.press("Please try harder.")
	p.confirm("Resumed PJR-7K2M")
	p.see("[aria-label=Review] .card", "Mend it")
	if got := project.Git("show", "main:mended.txt"); got != "yes" {
		t.Errorf("main has %q in mended.txt", got)
	}
	if got := strings.Count(read(t, project.Work, "agent/calls"), "executor"); got != 2 {
		t.Errorf("the executor ran %d times, want 2: a plain resume only checks again", got)
	}
}

func TestAnAgentsRequestIsApprovedFromTheInbox(t *testing.T) {
	project := cdgtest.New(t)
	project.Allow("claude")
	project.Setenv(mockapi.Start(t, mockapi.Steps(mockapi.Run("touch '<b>made'"))).Env()...)
	project.Workflow("ask", "tasks: [{id: 1, title: Ask, agent: claude, mode: default, prompt: Make the file.}]")
	project.Cdg("dag", "submit", "ask")
	p, _ := open(t, project, "")
	p.see(".card pre", "touch '<b>made'")
	p.click(".card button", "Approve")
	p.see(".runs", "auto-accepted")
	p.visit("#/run/ask/1?tab=changes")
	p.see(".file", "<b>made")
	p.see(".panel .facts", "tokens")
}

func TestThePageSaysThatItLostTheServerAndCatchesUp(t *testing.T) {
	project := cdgtest.New(t)
	project.Workflow("slow", `tasks: [{id: 1, title: Slow, run: "echo before; block slow; echo after | tee file"}]`)
	project.Cdg("dag", "submit", "slow")
	p, s := open(t, project, "#/run/slow/1")
	p.see(".log .text", "before")
	s.stop()
	p.see(".lost", "Lost the server")
	project.Release("slow")
	project.Cdg("dag", "wait", "slow")

	again := serve(t, project, "--no-open", "--port", s.link.Port())
	p.see(".lost", "Open the link that it printed")
	eval[bool](p, "fetch(%s).then(r => r.ok)", again.link.String()) // as another tab would
	p.gone(".lost")
	p.see(".node[data-state=auto-accepted]", "Slow")
	p.await("the log to hold each line once", func() bool {
		return eval[string](p, `[...document.querySelectorAll(".log .text")].map(e => e.textContent).filter(t => /^(before|after)$/.test(t)).join()`) == "before,after"
	})
}

func TestEveryScreenFitsAPhone(t *testing.T) {
	project := cdgtest.New(t)
	project.Workflow("long", `{taskAutoAccepted: none, tasks: [{id: 1, title: `+strings.Repeat("Long", 30)+`, run: "seq -s '' 200 | tee file"}]}`)
	project.Exits(3, "cdg", "run", "long")
	p, _ := open(t, project, "")
	p.do(chromedp.EmulateViewport(360, 700))
	for fragment, selector := range map[string]string{
		"#/inbox": ".card", "#/run/long": ".node", "#/run/long?view=timeline": ".track i", "#/run/long?view=tasks": ".table .row",
		"#/run/long/1?tab=changes": ".lines .added", "#/run/long/1?tab=log": ".log .text", "#/run/long/1?tab=details": "dd",
	} {
		p.visit(fragment)
		p.see(selector, "")
		if outside := eval[string](p, `[document.body, ...document.querySelectorAll("main, .log .scroll, .diff > .scroll, .column")]
			.filter(e => e.scrollWidth > innerWidth).map(e => e.className || e.tagName).join()`); outside != "" {
			t.Errorf("at %s, wider than the screen: %s", fragment, outside)
		}
	}
}

func TestTheTimelinesLastLabelFitsAPhoneHoweverLongTheRunIs(t *testing.T) {
	project := cdgtest.New(t)
	project.Workflow("slow", `tasks: [{id: 1, title: Slow, run: "block slow"}]`)
	project.Cdg("dag", "submit", "slow")
	project.Reach("slow", "1", "working")
	started := project.Field("tasks.0.started", "dag", "status", "slow")
	p, _ := open(t, project, "")
	p.do(chromedp.EmulateViewport(360, 700))
	// Each ends just after a tick, or just late enough for that tick to have a label.
	for _, ms := range []int{43, 48, 212, 236, 317, 349, 634, 699, 1585, 190_000, 3_800_000, 548_000_000} {
		p.visit("#/run/slow?view=tasks")
		p.see(".table .row", "")
		eval[bool](p, "!!(Date.now = () => Date.parse(%s) + Number(%s))", started, strconv.Itoa(ms))
		p.visit("#/run/slow?view=timeline")
		p.see(".axis .track span", "")
		if right := eval[float64](p, `Math.max(...[...document.querySelectorAll(".axis .track span")].map(e => e.getBoundingClientRect().right))`); right > 360 {
			t.Errorf("after %d ms, a label ends at %.0f px", ms, right)
		}
	}
}
