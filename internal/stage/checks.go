package stage

import (
	"cmp"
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
	if j.ws == nil && !j.remote() || j.Verdict != nil && j.Verdict.SkipChecks {
		return nil
	}
	if j.whole() && w.Files == 0 {
		return nil
	}
	results, err := j.hookOnWork()
	if err != nil {
		return err
	}
	more, err := j.checkWork()
	if err != nil {
		return err
	}
	if err := j.compareWithOrigin(more); err != nil {
		return err
	}
	w.Checks, w.Checked = slices.Concat(results, more), w.Tree
	if failed := w.Failures(); len(failed) > 0 {
		return hold(run.CheckFailed, "%s", describe(failed))
	}
	return nil
}

// checkWork runs the project's checks. If they turn out to have rewritten the work, the later ones saw another tree, so all
// run again, each on the work as it is.
func (j *job) checkWork() (results []run.CheckResult, err error) {
	tree := j.Work.Tree
	changes, err := j.changes(j.origin())
	if err != nil {
		return nil, err
	}
	paths, restore := git.Paths(changes), false
	checkAll := func() (err error) {
		results, err = j.runChecks(tree, paths, restore)
		return err
	}
	due := slices.DeleteFunc(slices.Clone(j.Spec.Checks), func(c workflow.Check) bool { return !applies(c, paths) || j.passed(tree, c.Run) })
	if len(due) == 0 {
		err = checkAll()
		return results, err
	}
	if j.remote() {
		return j.checkRemotely()
	}
	failure := j.lend(checkAll)
	if len(due) == 1 || j.shared() {
		return results, failure
	}
	written, err := j.repo.Changes(tree, j.dropped)
	if err == nil && !slices.ContainsFunc(written, func(c git.Change) bool { return c.Old.ID != "" }) {
		return results, failure
	}
	// Those passes are void even if the checks were cut short.
	for _, c := range due {
		j.memory.passes.Delete(tree + c.Run)
	}
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	j.logf("A check rewrote files of the work, so the checks after it run again without that")
	restore = true
	err = j.lend(checkAll)
	return results, err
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

// runChecks runs the checks that apply to those paths, all of them even if one fails. The workspace shows tree, and with
// restore its tracked files are put back before each.
func (j *job) runChecks(tree string, paths []string, restore bool) (results []run.CheckResult, err error) {
	for _, c := range j.Spec.Checks {
		result := run.CheckResult{ID: c.ID, Run: c.Run, Skipped: !applies(c, paths)}
		if restore && !result.Skipped {
			err = j.ws.Show(j.ctx, tree, nil)
		}
		if err == nil && !result.Skipped {
			result, err = j.runCheck(c, tree, "")
		}
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func applies(c workflow.Check, paths []string) bool {
	return len(c.Paths) == 0 || slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(c.Paths, func(pattern string) bool {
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

// compareWithOrigin runs the failed checks without the work, to tell whether the failure is the task's.
// There is one result for each of the project's checks.
func (j *job) compareWithOrigin(results []run.CheckResult) error {
	if j.shared() || j.remote() || !slices.ContainsFunc(results, run.CheckResult.Failed) {
		return nil
	}
	tree, err := j.repo.TreeOf(j.origin())
	for i, c := range j.Spec.Checks {
		if result := &results[i]; err == nil && result.Failed() && !j.passed(tree, c.Run) {
			result.FailsOnBaseline, err = j.failsOn(tree, c)
		}
	}
	return err
}

func (j *job) failsOn(tree string, c workflow.Check) (bool, error) {
	if tree == j.Work.Tree {
		return true, nil
	}
	var there run.CheckResult
	err := j.lend(func() (err error) {
		if err = j.ws.Show(j.ctx, tree, nil); err == nil {
			there, err = j.runCheck(c, tree, " on the baseline")
		}
		// The work comes back before the leftovers are listed, or the files that only its own .gitignore ignores would be among them.
		return cmp.Or(err, j.ws.Show(j.ctx, j.Work.Tree, nil))
	})
	return there.Failed(), err
}
