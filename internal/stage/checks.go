package stage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// check runs the repository's pre-commit hook and the project's checks on the work.
func (j *job) check() error {
	w := &j.Work
	if j.ws == nil || j.Verdict != nil && j.Verdict.SkipChecks {
		return nil
	}
	changes, err := j.changes(j.origin())
	if err != nil {
		return err
	}
	if j.whole() && len(changes) == 0 {
		return nil
	}
	results, err := j.preCommit()
	if err != nil {
		return err
	}
	if len(results) > 0 {
		if changes, err = j.changes(j.origin()); err != nil {
			return err
		}
	}
	checkAll := func() error {
		more, err := j.runChecks(w.Tree, git.Paths(changes))
		results = append(results, more...)
		return cmp.Or(err, j.compareWithOrigin(results))
	}
	if slices.ContainsFunc(j.Spec.Checks, func(c workflow.Check) bool { return !j.passed(w.Tree, c.Run) }) {
		err = j.lend(checkAll)
	} else {
		err = checkAll()
	}
	if err != nil {
		return err
	}
	w.Checks, w.Checked = results, w.Tree
	if failed := w.Failures(); len(failed) > 0 {
		return hold(run.CheckFailed, "%s", describe(failed))
	}
	return nil
}

// describe names the failed checks on its first line, and then gives the summary of the first.
func describe(failed []run.CheckResult) string {
	var names []string
	for _, c := range failed {
		name := c.ID + ": " + c.Outcome
		if c.FailsOnBaseline {
			name += " (it fails on the baseline too)"
		}
		names = append(names, name)
	}
	return strings.TrimSpace(strings.Join(names, "; ") + "\n" + failed[0].Summary)
}

func (j *job) passed(tree, command string) bool {
	_, known := j.memory.passes.Load(tree + command)
	return known || tree == j.passedOn && slices.Contains(j.Passed, command)
}

// runChecks runs the checks that apply to those paths, all of them even if one fails. The workspace shows tree.
func (j *job) runChecks(tree string, paths []string) (results []run.CheckResult, err error) {
	for _, c := range j.Spec.Checks {
		result := run.CheckResult{ID: c.ID, Run: c.Run, Skipped: len(c.Paths) > 0 && !matches(c.Paths, paths)}
		if !result.Skipped {
			if result, err = j.runCheck(c, tree, ""); err != nil {
				return nil, err
			}
		}
		results = append(results, result)
	}
	return results, nil
}

func matches(patterns, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			pattern = strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/")
			return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
		})
	})
}

func (j *job) runCheck(c workflow.Check, tree, where string) (run.CheckResult, error) {
	if j.passed(tree, c.Run) {
		return run.CheckResult{ID: c.ID, Run: c.Run, Passed: true}, nil
	}
	j.logf("Check %s%s: %s", c.ID, where, c.Run)
	ended, err := j.shell(c.Run, string(run.Checks), c.Timeout)
	if err != nil {
		return run.CheckResult{}, err
	}
	return j.result(c, tree, ended), nil
}

func (j *job) result(c workflow.Check, tree string, ended exit) run.CheckResult {
	result := run.CheckResult{ID: c.ID, Run: c.Run, Passed: ended.passed(), Outcome: ended.outcome(), Summary: ended.summary, Duration: ended.duration}
	if result.Passed {
		j.memory.passes.Store(tree+c.Run, true)
		j.logf("Check %s passed", c.ID)
	} else {
		j.logf("Check %s failed: %s", c.ID, result.Outcome)
	}
	return result
}

// compareWithOrigin runs the failed checks without the work, to tell whether the failure is the task's. The workspace is lent.
func (j *job) compareWithOrigin(results []run.CheckResult) (err error) {
	if j.shared() || !slices.ContainsFunc(results, func(c run.CheckResult) bool { return c.Failed() && !c.Hook }) {
		return nil
	}
	tree, err := j.repo.TreeOf(j.origin())
	if err != nil {
		return err
	}
	shown := false
	for i := range results {
		result := &results[i]
		if !result.Failed() || result.Hook || j.passed(tree, result.Run) {
			continue
		}
		if result.FailsOnBaseline = tree == j.Work.Tree; result.FailsOnBaseline {
			continue
		}
		if !shown {
			if err := j.showOrigin(tree); err != nil {
				return err
			}
			shown = true
			// The work comes back before the leftovers are listed, or the files that only its own .gitignore ignores would be among them.
			defer func() { err = cmp.Or(err, j.ws.Show(j.ctx, j.Work.Tree, nil)) }()
		}
		c := j.Spec.Checks[slices.IndexFunc(j.Spec.Checks, func(c workflow.Check) bool { return c.ID == result.ID })]
		there, err := j.runCheck(c, tree, " on the baseline")
		if err != nil {
			return err
		}
		result.FailsOnBaseline = !there.Passed
	}
	return nil
}

func (j *job) showOrigin(tree string) error {
	r, err := j.ws.Read(j.ctx)
	if err == nil && r.Tree != j.Work.Tree {
		_, err = j.checkpoint(j.ws.Repo, r.Head, r.Tree)
	}
	if err != nil {
		return err
	}
	return j.ws.Show(j.ctx, tree, nil)
}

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
