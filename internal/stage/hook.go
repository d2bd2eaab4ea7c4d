package stage

import (
	"cmp"
	"fmt"

	"cdg/internal/gate"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// hooks lets one pre-commit hook run at a time: tools such as lint-staged use the stash, which all worktrees share.
var hooks gate.Gate

// hookTry runs the pre-commit hook once, takes in what it rewrote, and returns the tree that this makes.
type hookTry func(args []string) (ended exit, tree string, err error)

// preCommit returns the result of the repository's hook on a tree, or none if there is no hook.
func (j *job) preCommit(tree string, try hookTry) ([]run.CheckResult, error) {
	check := workflow.Check{ID: "pre-commit", Run: "git hook run pre-commit"}
	args := j.commits.Hook(j.ws.Worktree, check.ID)
	if args == nil {
		return nil, nil
	}
	result := run.CheckResult{ID: check.ID, Run: check.Run, Passed: j.passed(tree, check.Run)}
	// A hook that mends files often fails for having done so, and passes the second time.
	for tries, before := 0, ""; !result.Passed && tries < 2 && tree != before; tries++ {
		ended, rewritten, err := try(args)
		if err != nil {
			return nil, err
		}
		result, before, tree = j.result(check, rewritten, ended), tree, rewritten
	}
	result.Hook = true
	return []run.CheckResult{result}, nil
}

// hookOnWork runs the hook with the own changes staged. What it rewrites joins the work.
func (j *job) hookOnWork() ([]run.CheckResult, error) {
	w := &j.Work
	if j.shared() || j.committed(version{head: w.Baseline, tree: w.Tree}) {
		return nil, nil
	}
	if j.ws == nil {
		// The hook of a remote task runs here, where it is installed.
		if j.commits.Hook(j.commits.Primary, "pre-commit") != nil {
			return nil, errNeedsWorkspace
		}
		return nil, nil
	}
	return j.preCommit(w.Tree, func(args []string) (ended exit, tree string, err error) {
		attached := j.attached()
		err = j.lend(func() (err error) {
			ended, tree, err = j.runHook(args, w.Head, w.Baseline)
			return err
		})
		if err != nil {
			return ended, "", err
		}
		if tree == w.Tree {
			return ended, tree, j.moveRefs(attached)
		}
		v := j.current()
		v.tree = tree
		if err := j.show(v, attached); err != nil {
			return ended, "", err
		}
		return ended, tree, j.guard()
	})
}

// hookOnMerge runs the hook with a resolution staged on our side, as git commit would. What it rewrites joins the merge.
func (j *job) hookOnMerge(c *run.Conflict, tree string) ([]run.CheckResult, error) {
	return j.preCommit(tree, func(args []string) (exit, string, error) {
		ended, rewritten, err := j.runHook(args, c.Merge, c.Ours)
		if err == nil && !j.committed(version{head: c.Merge, tree: rewritten}) {
			err = j.commitMerge(c, rewritten)
		}
		return ended, rewritten, cmp.Or(err, j.resetTo(c.Merge))
	})
}

// runHook moves HEAD from head to parent, so that the hook finds all since then staged. It returns the tree that the hook leaves.
func (j *job) runHook(args []string, head, parent string) (ended exit, tree string, err error) {
	release, err := hooks.Take(j.stop)
	if err != nil {
		return ended, "", err
	}
	defer release()
	if head != parent {
		if err := j.ws.Repo.UpdateRefs(j.ws.Detach(parent)); err != nil {
			return ended, "", err
		}
	}
	j.logf("Check pre-commit: the repository's hook")
	if ended, err = j.command(args, string(run.Checks), j.Spec.Timeout); err != nil {
		return ended, "", fmt.Errorf("cannot run the pre-commit hook: %w", err)
	}
	status, err := j.ws.Status(j.ctx)
	if err != nil {
		return ended, "", err
	}
	if tree, err = j.ws.Tracked(j.ctx, status); err == nil && tree != j.Work.Tree {
		_, err = j.checkpoint(j.ws.Repo, head, tree)
	}
	return ended, tree, err
}
