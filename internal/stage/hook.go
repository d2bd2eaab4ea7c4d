package stage

import (
	"fmt"

	"cdg/internal/run"
	"cdg/internal/workflow"
)

// hooks lets one pre-commit hook run at a time: tools such as lint-staged use the stash, which all worktrees share.
var hooks turn

// preCommit runs the hook with the own changes staged. What it rewrites joins the work.
func (j *job) preCommit() ([]run.CheckResult, error) {
	w, check := &j.Work, workflow.Check{ID: "pre-commit", Run: "git hook run pre-commit"}
	args := j.commits.Hook(j.ws.Worktree, check.ID)
	if args == nil || j.shared() || j.committed(version{head: w.Baseline, tree: w.Tree}) {
		return nil, nil
	}
	result := run.CheckResult{ID: check.ID, Run: check.Run, Passed: j.passed(w.Tree, check.Run)}
	// A hook that mends files often fails for having done so, and passes the second time.
	for try := 0; !result.Passed && try < 2; try++ {
		ended, rewritten, err := j.runHook(args)
		if err != nil {
			return nil, err
		}
		if result = j.result(check, rewritten, ended); rewritten == w.Tree {
			break
		}
		v := j.current()
		v.tree = rewritten
		if err := j.show(v, j.attached()); err != nil {
			return nil, err
		}
		if err := j.guard(); err != nil {
			return nil, err
		}
	}
	result.Hook = true
	return []run.CheckResult{result}, nil
}

func (j *job) runHook(args []string) (ended exit, rewritten string, err error) {
	release, err := hooks.take(j.stop)
	if err != nil {
		return ended, "", err
	}
	defer release()
	w, attached := &j.Work, j.attached()
	err = j.lend(func() (err error) {
		if w.Head != w.Baseline {
			if err := j.ws.Repo.UpdateRefs(j.ws.Detach(w.Baseline)); err != nil {
				return err
			}
		}
		j.logf("Check pre-commit: the repository's hook")
		if ended, err = j.command(args, string(run.Checks), j.Spec.Timeout); err != nil {
			return err
		}
		status, err := j.ws.Status(j.ctx)
		if err != nil {
			return err
		}
		if rewritten, err = j.ws.Tracked(j.ctx, status); err == nil && rewritten != w.Tree {
			_, err = j.checkpoint(j.ws.Repo, w.Head, rewritten)
		}
		return err
	})
	if err != nil {
		return ended, "", fmt.Errorf("cannot run the pre-commit hook: %w", err)
	}
	return ended, rewritten, j.moveRefs(attached)
}
