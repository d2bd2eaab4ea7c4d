package stage

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// claimant is an engine's host whose worker returns whatever the test wants.
type claimant struct {
	Host
	claim run.Work
}

func (claimant) Save(run.Work) error { return nil }

func (c claimant) Dispatch(context.Context, *git.Repo, run.Order, Host) (run.Outcome, error) {
	return run.Outcome{Work: c.claim}, nil
}

func TestAWorkersWordIsNotTakenForItsWork(t *testing.T) {
	p := project.At(t.TempDir())
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	repo := git.Open(p.Root, env)
	defer repo.Close()
	must := func(value string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	must(repo.Run(t.Context(), "init", "-q"))
	commit := func(file string, parents ...string) string {
		tree := must(repo.WriteTree(map[string]git.Entry{file: {Mode: git.ModeFile, ID: must(repo.WriteBlob(t.Context(), []byte(file), ""))}}))
		return must(repo.Commit(t.Context(), git.NewCommit{Tree: tree, Parents: parents, Message: file, Anonymous: true}))
	}
	base := commit("old")
	tree := must(repo.TreeOf(base))
	do := func(stage run.Stage, claim run.Work) run.Outcome {
		runner := NewRunner(p, env, "test", &Memory{})
		defer runner.Close()
		return runner.Do(t.Context(), run.Order{
			Ref: run.Ref{Task: 1}, Job: run.Job{Stage: stage, Token: "job"}, Setting: run.Setting{Key: "key", Remote: run.Remote{Git: "/unused"}},
			Spec: workflow.Task{RunOn: "queue", CommitMessage: "Work", Checks: []workflow.Check{{ID: "unit", Run: "true"}}},
			Work: run.Work{Branch: "task", Baseline: base, Head: base, Tree: tree, Checkpoint: base},
		}, claimant{claim: claim})
	}

	out := do(run.Executor, run.Work{Executed: "yes", Head: base, Tree: tree, Checkpoint: commit("new", base), Changed: []string{"harmless"}})
	if out.Hold != nil || !slices.Equal(out.Work.Changed, []string{"new", "old"}) {
		t.Errorf("the changes are %q, with the hold %v", out.Work.Changed, out.Hold)
	}
	for cause, out := range map[string]run.Outcome{
		"isn't on the task's baseline": do(run.Executor, run.Work{Executed: "yes", Head: base, Checkpoint: commit("unrelated")}),
		"no word of success":           do(run.Executor, run.Work{Head: base, Checkpoint: base}),
		"returned no work":             do(run.Executor, run.Work{Executed: "yes"}),
		"didn't check this work":       do(run.Checks, run.Work{Checked: "another", Checks: []run.CheckResult{{ID: "unit", Passed: true}}}),
	} {
		if out.Hold == nil || !strings.Contains(out.Hold.Diagnostic, cause) || out.Work.Tree != tree {
			t.Errorf("the hold is %v, want %q", out.Hold, cause)
		}
	}
}
