package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

// linedUp waits until every row of the panes ends in the window's last column.
func linedUp(p *cdgtest.Project, s *cdgtest.Screen, columns, rows int) {
	p.Await("the panes to fill the window", func() bool {
		lines := strings.Split(s.Text(), "\n")
		return len(lines) >= rows && !slices.ContainsFunc(lines[:rows-1], func(line string) bool {
			last, _ := utf8.DecodeLastRuneInString(line)
			return ansi.StringWidth(line) != columns || !strings.ContainsRune("│┃╮╯┓┛", last)
		})
	})
}

func TestDashboardTakesARunThroughItsReview(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Settings(`{"checks": [{"id": "greets", "run": "cat greeting.txt"}]}`)
	p.Workflow("pair", `tasks:
  - id: 1
    title: "挨拶を追加する、とても長い日本語の題名がここに続きます"
    prompt: |
      $ printf 'at \033]0;hijack\007work\n'; block start; echo still here; block end
      $ printf 'hello \033[2J\n' > greeting.txt
      $ if grep -q '丁寧''に' $PROMPT; then echo please >> greeting.txt; fi; echo Greeted.
  - {id: 2, title: Second, prompt: "$ echo b > b.txt; block second", dependencies: [1]}
  - {id: 3, title: Third, prompt: "$ echo c > c.txt", dependencies: [2]}`)

	s := p.Screen(80, 24, "dag", "submit", "pair", "--attach", "--task-auto-accepted", "none", "--dag-auto-accepted", "none")
	s.Shows(`1 挨拶.*executor`, `2 Second +blocked`, `\d at work`, `!still here`)
	linedUp(p, s, 80, 24)
	p.Release("start")
	s.Shows(`still here`)
	p.Release("end")
	s.Shows(`1 挨拶.*done`, `a accept +c request changes`)
	s.Type("2")
	s.Shows(`greeting.txt +\+1 -0`, `1 \+hello \\x1b\[2J`)
	s.Type("3")
	s.Shows(`✓ greets passed`)
	s.Type("4")
	s.Shows(`Greeted\.`)

	s.Type("1\r")
	s.Shows(`!Queue`, `\d at work`)
	s.Type("/nowhere\r")
	s.Shows(`Not found: nowhere`)
	s.Type("/AT WORK\r")
	s.Shows(`!Not found`, `esc back`)
	s.Type("\r/third\rp")
	s.Shows(`3 Third +paused`, `u unpause`)
	s.Type("u")
	s.Shows(`3 Third +blocked`)

	s.Type("g2c\r")
	s.Shows(`request-changes needs the changes`)
	s.Type("丁寧に\r")
	s.Shows(`2 \+please`, `1 挨拶.*done`)
	s.Type("a\r")
	s.Shows(`1 挨拶.*accepted`, `2 Second +executor`)

	s.Resize(140, 30)
	linedUp(p, s, 140, 30)
	s.Type("jK")
	s.Shows(`Kill: Task 2`)
	s.Type("\r")
	s.Shows(`2 Second +killed`, `r recover`)
	s.Type("r\r")
	s.Shows(`2 Second +executor`)
	p.Await("the agent's file", func() bool { return strings.Contains(p.Cdg("task", "diff", "2"), "b.txt") })
	s.Type("xnot wanted\t\x1b[C\r") // --code commit
	s.Shows(`Still running`)
	s.Type("\r")
	s.Shows(`What becomes of what is downstream`)
	s.Type("\r")
	s.Shows(`2 Second +cancelled`, `3 Third +done`)
	if note, kept := p.Field("note", "task", "status", "2"), p.Git("show", "cdg/pair/t2-second:b.txt"); note != "not wanted" || kept != "b" {
		t.Errorf("the cancelled task has the note %q, and %q on its branch", note, kept)
	}

	s.Type("i")
	s.Shows(`Task 3 "Third"`)
	s.Type("a\r")
	s.Shows(`3 Third +accepted`)
	s.Type("\t")
	s.Shows(`Workflow pair .*◆ done`)
	s.Type("a\r")
	s.Shows(`pair +accepted`, `m merge`)
	s.Type("m\r")
	s.Shows(`pair is on main: 2 files changed`)
	s.Type("q")
	s.Exits(0)
	if greeting := p.Git("show", "main:greeting.txt"); !strings.HasSuffix(greeting, "please") {
		t.Errorf("main has %q", greeting)
	}
	if strings.Contains(s.Output(), "hijack") {
		t.Error("an agent's control sequence reached the terminal")
	}
}

func TestDashboardResumesAnItemWithoutColourAndLeavesItRunning(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Setenv("NO_COLOR=yes")
	p.Write("docs/register/pjr-aaaa-mend.md", `---
specdojo:
  id: prj-0001:pjr-aaaa-mend
  item_type: todo
  item_status: open
---

# PJR-AAAA Mend it

$ grep -q 'try harde[r]' $PROMPT
$ block mended; echo a > a.txt
`)
	p.Git("add", "-A")
	p.Git("commit", "-qm", "Add an item")
	if r := p.Exits(1, "cdg", "ui"); !strings.Contains(r.Stderr, "needs a terminal") {
		t.Errorf("with no terminal, it says %q", r.Stderr)
	}
	p.Terminal("ui", "nothing").Exits(1)

	s := p.Screen(80, 24, "ui")
	s.Shows(`PJR-AAAA "Mend it"`, `S submit`)
	s.Type("S\r")
	s.Shows(`[!] on-hold`, `agent-failed: .*code 1`)
	s.Type("?")
	s.Shows(`R +resume from executor`, `q +quit`)
	s.Type("?Rtry harder\r")
	s.Shows(`▸ working`)
	p.Await("the agent", func() bool { return p.IsBlocked("mended") })
	s.Type("q")
	s.Expect(`Runs go on`)
	s.Exits(0)
	if colour := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-8](;[0-9]+)*m`).FindString(s.Output()); colour != "" {
		t.Errorf("there is colour in spite of NO_COLOR: %q", colour)
	}
	p.Release("mended")
	p.Await("the item to land", func() bool { return p.Field("status", "exec", "status", "aaaa") == "review" })
}

func TestDashboardApprovesAndDeniesWhatAnAgentAsks(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Allow("claude")
	p.Setenv(mockapi.Start(t, mockapi.Steps(mockapi.Run("touch allowed"), mockapi.Run("touch denied"))).Env()...)
	p.Workflow("ask", `tasks: [{id: 1, title: Ask, prompt: go, agent: claude, mode: default}]`)

	s := p.Screen(80, 24, "dag", "submit", "ask", "--attach")
	s.Shows(`asks to use Bash: touch allowed`, `y approve`)
	s.Type("y\r")
	s.Shows(`asks to use Bash: touch denied`)
	s.Type("dnot that one\r")
	s.Shows(`◆ done`, `denied tools`)
	s.Type("a\r")
	s.Shows(`✓ ask`, `1 Ask +accepted`)
	if files := strings.Fields(p.Git("ls-tree", "--name-only", "cdg/ask/integration")); strings.Join(files, " ") != "README.md allowed" {
		t.Errorf("the result has %v", files)
	}
}
