package stage

import (
	"cmp"
	"slices"

	"cdg/internal/git"
	"cdg/internal/run"
)

// finishMerge commits the merge if no conflict is left, no protected file was changed and the checks pass.
func (j *job) finishMerge(c *run.Conflict) (string, error) {
	r, err := j.rescue()
	if err != nil {
		return "", err
	}
	left, err := j.unresolved(c, r)
	if err != nil {
		return "", err
	}
	if len(left) > 0 {
		return "", hold(j.conflictReason(), "conflicts are left in %s", listed(left))
	}
	if err := j.commitMerge(c, r.Tree); err != nil {
		return "", err
	}
	if err := j.showDetached(c.Merge, &r); err != nil {
		return "", err
	}
	failure := j.checkMerge(c, r.Tree)
	if err := j.resetTo(c.Merge); err != nil {
		return "", err
	}
	c.Checking = false
	return c.Merge, cmp.Or(failure, j.save())
}

// commitMerge makes a tree that passes the guard the merge's commit, which is then to be checked.
func (j *job) commitMerge(c *run.Conflict, tree string) error {
	if err := j.guardBetween(c.Tree, tree); err != nil {
		return err
	}
	message := "Merge conflicting results into " + j.Setting.Plan.Name
	if c.Onto != nil {
		message = "Merge " + j.landing.name(j) + " into " + j.Work.Branch
	}
	commit, err := j.commits.Routine(j.stop, j.repo, tree, message+"\n\nConflicts: "+listed(c.Paths), c.Ours, c.Theirs)
	if err != nil {
		return err
	}
	if err := cmp.Or(j.keep(j.repo, commit), j.send(j.repo, j.ws.Repo, commit)); err != nil {
		return err
	}
	c.Merge, c.Checking = commit, true
	return j.save()
}

func (j *job) checkMerge(c *run.Conflict, tree string) error {
	if err := j.setUp(tree); err != nil {
		return err
	}
	results, err := j.hookOnMerge(c, tree)
	if err != nil {
		return err
	}
	if tree, err = j.repo.TreeOf(c.Merge); err != nil {
		return err
	}
	from, err := j.repo.TreeOf(cmp.Or(j.Setting.Base, c.Theirs))
	if err != nil {
		return err
	}
	changes, err := j.repo.Changes(from, tree)
	if err != nil {
		return err
	}
	more, err := j.runChecks(tree, git.Paths(changes), true)
	if err != nil {
		return err
	}
	j.Work.Checks, j.Work.Checked = slices.Concat(results, more), tree
	if failed := j.Work.Failures(); len(failed) > 0 {
		return hold(j.conflictReason(), "the merge fails its checks: %s", describe(failed))
	}
	return nil
}
