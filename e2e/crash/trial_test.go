package crash

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cdg/internal/agent"
	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/store"
	"cdg/internal/testkit/cdgtest"
)

// trial is one playing of a scenario.
type trial struct {
	*cdgtest.Project
	scenario
	t *testing.T
	// token marks every process of the trial.
	token string
}

func newTrial(t *testing.T, s scenario, concurrency int) *trial {
	p := &trial{cdgtest.New(t), s, t, proc.NewToken()}
	p.Env = proc.Marked(p.Env, p.token)
	p.Setenv("CDG_CRASH_DIR=" + filepath.Join(p.Work, "agent"))
	p.program(filepath.Join(p.Work, "bin", "scripted-agent"), agentScript)
	p.Settings(fmt.Sprintf(`{"maxConcurrency": %d}`, concurrency))
	s.setUp(p)
	return p
}

func (p *trial) program(path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		p.t.Fatal(err)
	}
}

// list returns the lines of a file that the agent or the crash points keep.
func (p *trial) list(name string) []string {
	text, _ := os.ReadFile(filepath.Join(p.Work, "agent", name))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// try runs a command that the engine's death may cut short. It must not be refused for any other reason.
func (p *trial) try(args ...string) {
	if r := p.Run("cdg", args...); r.Exit == 1 && !strings.Contains(r.Stderr, "engine") || r.Exit == 2 {
		p.t.Fatalf("cdg %s: %s", strings.Join(args, " "), r.Stderr)
	}
}

func (p *trial) play() {
	for steps := 0; !p.step(p); steps++ {
		if steps == 500 {
			p.t.Fatal("the work doesn't end")
		}
	}
}

// outcome checks what must hold after any run, and describes what must be the same as after an undisturbed one.
func (p *trial) outcome() string {
	if !proc.AwaitMarked(p.token, cdgtest.Patience) {
		p.t.Error("a process is left")
	}
	if intruders := p.list("intruders"); len(intruders) > 0 {
		p.t.Errorf("these agents got a workspace in which another's child still ran: %q", intruders)
	}
	p.Git("fsck", "--no-dangling", "--strict")
	state, err := store.Read(project.At(p.Dir).StateFile())
	if err == nil {
		err = cmp.Or(state.Check(), state.Close())
	}
	if err != nil {
		p.t.Error(err)
	}
	reachable := p.sh("git rev-list --glob='refs/*' --objects --no-object-names | git cat-file --batch")
	for _, content := range p.list("written") {
		if !strings.Contains(reachable, content) {
			p.t.Errorf("no ref holds the file %s", content)
		}
	}
	return p.verdicts() + p.trees()
}

func (p *trial) sh(script string) string { return p.Exits(0, "sh", "-ec", script).Stdout }

// verdicts gives each task's result and its successful attempts, of which there are more if a finished stage ran again.
func (p *trial) verdicts() string {
	var b strings.Builder
	var recorded []string
	for _, task := range p.tasks(p) {
		fmt.Fprintf(&b, "task %d %s, %d snapshots, remarks %q:", task.ID, task.Result, len(task.Snapshots), task.Remarks)
		counts := map[string]int{}
		for _, a := range task.Attempts {
			counts[string(a.Stage)]++
			recorded = append(recorded, fmt.Sprint(task.ID, " ", a.Stage, " ", counts[string(a.Stage)]))
			// A conflict agent that did its work before the engine died needn't have succeeded.
			if a.Ending == agent.Succeeded && a.Stage != "conflict" {
				b.WriteString(" " + string(a.Stage))
			}
		}
		b.WriteString("\n")
	}
	for _, call := range p.list("calls") {
		if i := slices.Index(recorded, call); i >= 0 {
			recorded = slices.Delete(recorded, i, i+1)
		} else {
			p.t.Errorf("an agent ran with no attempt of its own on record: %s", call)
		}
	}
	return b.String()
}

// trees lists the files of every branch, and how the person's checkouts stand.
func (p *trial) trees() string {
	text := p.sh(`
		for branch in $(git for-each-ref --format='%(refname)' refs/heads); do
			echo "$branch"
			git ls-tree "$branch" -r | grep -v '	scratch/'
		done
		git log --first-parent --format=%s main
		for dir in . ../one ../two ../three; do
			[ ! -d $dir ] || git -C $dir status --short --branch --ignored
		done`)
	return regexp.MustCompile(`\d{8}-\d{6}`).ReplaceAllString(text, "TIME")
}

func (p *trial) mustEndAs(want string) {
	got := p.outcome()
	if got == want {
		return
	}
	a, b := filepath.Join(p.Work, "undisturbed"), filepath.Join(p.Work, "disturbed")
	p.program(a, want)
	p.program(b, got)
	p.t.Errorf("it didn't end as an undisturbed run does:\n%s", p.Run("diff", "-u", a, b).Stdout)
}
