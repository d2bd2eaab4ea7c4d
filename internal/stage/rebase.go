package stage

import (
	"cmp"
	"errors"
	"slices"

	"cdg/internal/git"
	"cdg/internal/run"
)

// moveOnto gives a version a new baseline. If that contains the old one it is merged in. Otherwise something was taken out
// of the baseline, and must not come back with the work: only the own changes move, as one commit.
func (j *job) moveOnto(v version, onto run.Baseline) (version, error) {
	j.Work.Output = ""
	grows, err := j.repo.Contains(j.ctx, onto.Commit, v.Commit)
	if err != nil {
		return v, err
	}
	onConflict := run.AskAgent
	if !j.mayResolve() {
		onConflict = ""
		if j.Sync != nil {
			onConflict = j.Sync.OnConflict
		}
	}
	theirs := onto.Commit
	if !grows {
		tree, err := j.repo.TreeOf(onto.Commit)
		if err != nil {
			return v, err
		}
		if theirs, err = j.commits.Plumbing(j.ctx, j.repo, tree, "The new baseline", v.Commit); err != nil {
			return v, err
		}
	}
	merged, err := j.mergeInto(v, theirs, j.landing.name(j), onConflict)
	if conflict, ok := errors.AsType[*conflictError](err); ok && onConflict == run.AskAgent {
		conflict.Onto = &onto
		return j.resolveOnto(&conflict.Conflict)
	}
	if err != nil {
		return v, err
	}
	return j.arrive(merged, theirs, onto)
}

// arrive finishes a move, given the version with theirs merged in.
func (j *job) arrive(v version, theirs string, onto run.Baseline) (version, error) {
	if v.Baseline = onto; theirs == onto.Commit {
		return v, nil
	}
	v.head = onto.Commit
	return j.seal(v, j.message())
}

// conflictError is a merge that Git can't finish.
type conflictError struct {
	run.Conflict
	hold *run.Hold
}

func (e *conflictError) Error() string { return e.hold.Error() }
func (e *conflictError) Unwrap() error { return e.hold }

// mergeInto commits a version's files, and merges a commit into it. what names that commit for people.
func (j *job) mergeInto(v version, theirs, what, onConflict string) (version, error) {
	v, err := j.withIgnoredInTheWay(v, theirs)
	if err != nil {
		return v, err
	}
	if v, err = j.seal(v, j.message()); err != nil {
		return v, err
	}
	bases, err := j.repo.MergeBases(j.ctx, v.head, theirs)
	switch {
	case err != nil || slices.Contains(bases, theirs):
		return v, err
	case slices.Contains(bases, v.head):
		return j.at(v, theirs)
	}
	merged, err := j.landing.merge(j, v, theirs)
	if err != nil {
		return v, err
	}
	if len(merged.Conflicts) > 0 && onConflict == run.TakeTarget {
		if merged, err = j.takeTheirs(v, merged, theirs); err != nil {
			return v, err
		}
	}
	if len(merged.Conflicts) > 0 {
		return v, &conflictError{
			run.Conflict{Ours: v.head, Theirs: theirs},
			hold(run.MergeConflict, "the work conflicts with %s in %s", what, listed(merged.Conflicts)),
		}
	}
	v.tree = merged.Tree
	v.head, err = j.commits.Routine(j.stop, j.repo, v.tree, "Merge "+what+" into "+j.Work.Branch, v.head, theirs)
	return v, err
}

// takeTheirs settles each conflicted file for the other side, once the work is safe in a snapshot.
func (j *job) takeTheirs(v version, merged git.Merged, theirs string) (git.Merged, error) {
	tree, err := j.repo.TreeOf(theirs)
	if err = cmp.Or(err, j.refuseCheckedOut()); err != nil {
		return merged, err
	}
	if err := j.snapshot(v, ""); err != nil {
		return merged, err
	}
	for _, path := range merged.Conflicts {
		entry, err := j.repo.Lookup(tree, path)
		if err != nil {
			return merged, err
		}
		if merged.Tree, err = j.repo.Replace(merged.Tree, path, entry); err != nil {
			return merged, err
		}
	}
	j.logf("Took the target's side of %s", listed(merged.Conflicts))
	return git.Merged{Tree: merged.Tree}, nil
}
