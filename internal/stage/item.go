package stage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cdg/internal/committer"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/register"
	"cdg/internal/run"
)

// item is the landing of a register item: its target branch, on which its file says how it stands.
type item struct{ *run.Item }

// landings lets one item land at a time. There is one engine for a project.
var landings turn

func (l item) name(*job) string { return l.Target }

func (l item) tip(j *job) (string, error) {
	tip, err := j.repo.Resolve(git.Heads + l.Target)
	if err == nil && tip == "" {
		err = fmt.Errorf("its target, the branch %s, is gone", l.Target)
	}
	return tip, err
}

func (l item) wanted(j *job, v *version, want *run.Baseline) (err error) {
	switch {
	case v.Commit == "":
		if j.Work.Common, err = j.noteCommon(); err != nil {
			return err
		}
		want.Synced, err = l.setStatus(j, register.InProgress)
	case j.Sync != nil:
		want.Synced, err = l.tip(j)
	}
	return err
}

func (item) baseline(_ *job, _ version, want run.Baseline) (string, error) { return want.Synced, nil }

func (l item) resumed(j *job) error {
	_, err := l.setStatus(j, register.InProgress)
	return err
}

func (l item) stopped(j *job) error {
	_, err := l.setStatus(j, register.Waiting)
	return err
}

func (l item) setStatus(j *job, status register.Status) (string, error) {
	unlock, err := j.project.Lock(j.ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	return j.commits.File(j.ctx, committer.FileEdit{
		Branch: l.Target, Path: l.Path, Message: fmt.Sprintf("Mark %s as %s", l.ID, status),
		Edit: func(content []byte) ([]byte, error) { return l.withStatus(content, status, j.Blockage) },
	})
}

func (l item) withStatus(content []byte, status register.Status, reason string) ([]byte, error) {
	if content == nil {
		return nil, fmt.Errorf("the item's file %s is gone from %s", l.Path, l.Target)
	}
	content, err := register.SetStatus(content, status, reason)
	if err != nil {
		return nil, fmt.Errorf("cannot make %s %s: %w", l.Path, status, err)
	}
	return content, nil
}

func (l item) isItem(file string) bool {
	_, ok := register.IDOfFile(file)
	return ok && path.Dir(file) == path.Dir(l.Path)
}

// tidy gives each item the front matter that it has on the baseline, and keeps this item's file from being deleted.
func (l item) tidy(j *job, v version) (string, error) {
	baseline, err := j.repo.TreeOf(v.Commit)
	if err != nil {
		return "", err
	}
	changes, err := j.repo.Changes(baseline, v.tree)
	for _, c := range changes {
		switch {
		case err != nil || !l.isItem(c.Path) || c.Old.ID == "":
		case c.New.ID == "" && c.Path == l.Path:
			v.tree, err = j.repo.Replace(v.tree, c.Path, c.Old)
		case c.New.ID != "":
			v.tree, err = l.rewrite(j, v.tree, c.Path, func(content []byte) ([]byte, error) {
				from, err := j.repo.Read(c.Old.ID)
				return register.WithFrontMatter(content, from), err
			})
		}
	}
	return v.tree, err
}

func (item) rewrite(j *job, tree, file string, edit func([]byte) ([]byte, error)) (string, error) {
	entry, err := j.repo.Lookup(tree, file)
	if err != nil {
		return "", err
	}
	before, err := j.repo.ReadFile(tree, file)
	if err != nil {
		return "", err
	}
	after, err := edit(before)
	if err != nil || bytes.Equal(before, after) {
		return tree, err
	}
	if entry.ID, err = j.repo.WriteBlob(j.ctx, after, ""); err != nil {
		return "", err
	}
	return j.repo.Replace(tree, file, entry)
}

// merge lets no item's body conflict with its front matter, which Git can't promise: to Git, a UTF-16 file is binary.
func (l item) merge(j *job, v version, theirs string) (git.Merged, error) {
	merged, err := j.repo.MergeTree(j.ctx, v.head, theirs)
	merged.Conflicts = slices.DeleteFunc(merged.Conflicts, func(file string) bool {
		if err != nil || !l.isItem(file) {
			return false
		}
		var content [3][]byte
		for i, commit := range []string{v.Commit, v.head, theirs} {
			tree, _ := j.repo.TreeOf(commit)
			if content[i], _ = j.repo.ReadFile(tree, file); content[i] == nil {
				return false
			}
		}
		if !register.SameBody(content[0], content[2]) {
			return false
		}
		merged.Tree, err = l.rewrite(j, merged.Tree, file, func([]byte) ([]byte, error) { return register.WithFrontMatter(content[1], content[2]), nil })
		return true
	})
	return merged, err
}

func (l item) land(j *job) error {
	if j.Verdict == nil && j.Work.Denied() {
		return hold(run.AgentFailed, "the agent was denied %s, and no check shows that the work is complete", listed(j.Work.Denials))
	}
	release, err := landings.take(j.stop)
	if err != nil {
		return err
	}
	defer release()
	landed, err := j.repo.Resolve(j.Setting.MergedMark())
	if err != nil {
		return err
	}
	if landed == "" {
		var stopped error
		err = committer.OnMovingBranch(j.repo, l.Target, func(tip string) error {
			var tree string
			if tree, stopped = l.checkedMerge(j, tip); stopped != nil {
				return nil
			}
			return l.advance(j, tip, tree)
		})
		if err = cmp.Or(stopped, err); err != nil {
			return fmt.Errorf("cannot land on %s: %w", l.Target, err)
		}
	}
	j.logf("Landed on %s", l.Target)
	j.reportCommon()
	return j.moveRefs(false)
}

// checkedMerge returns the work merged with the target. That is checked again, unless only items' front matter differs.
func (l item) checkedMerge(j *job, tip string) (string, error) {
	v := j.current()
	if tip == v.Commit {
		return v.tree, nil
	}
	grown, err := j.repo.Contains(j.ctx, tip, v.Commit)
	if err != nil {
		return "", err
	}
	if grown {
		merged, err := l.merge(j, v, tip)
		if err != nil {
			return "", err
		}
		if len(merged.Conflicts) == 0 && (len(j.Spec.Checks) == 0 || l.sameButFrontMatter(j, v.tree, merged.Tree)) {
			return merged.Tree, nil
		}
	}
	j.logf("%s has moved; checking the merged tree", l.Target)
	if v, err = j.moveOnto(v, run.Baseline{Commit: tip, Synced: tip}); err != nil {
		return "", err
	}
	for _, step := range []func() error{
		func() error { return j.show(v, true) }, func() error { return j.setUp(v.tree) }, j.noteGiven, j.check,
		func() (err error) { v, err = j.seal(j.current(), j.message()); return err }, func() error { return j.show(v, true) },
	} {
		if err := step(); err != nil {
			return "", err
		}
	}
	return v.tree, nil
}

func (l item) sameButFrontMatter(j *job, a, b string) bool {
	changes, err := j.repo.Changes(a, b)
	return err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool {
		if !l.isItem(c.Path) || c.Old.Mode != c.New.Mode {
			return true
		}
		old, failed := j.repo.Read(c.Old.ID)
		now, err := j.repo.Read(c.New.ID)
		return errors.Join(failed, err) != nil || !register.SameBody(old, now)
	})
}

// advance makes the landing commit, in which the item becomes review.
func (l item) advance(j *job, tip, tree string) error {
	tree, err := l.rewrite(j, tree, l.Path, func(content []byte) ([]byte, error) { return l.withStatus(content, register.Review, "") })
	if err != nil {
		return err
	}
	message := fmt.Sprintf("Merge branch '%s' into %s\n\n%s %s\n\n%s", j.Work.Branch, l.Target, l.ID, j.Spec.Title, j.Work.FullReport())
	if len(j.Notes) > 0 {
		message += "\n\nNotes:\n- " + strings.Join(j.Notes, "\n- ")
	}
	commit, err := j.commits.Routine(j.ctx, j.repo, tree, plain.Text(message), slices.Compact([]string{tip, j.Work.Head})...)
	if err != nil {
		return err
	}
	unlock, err := j.project.Lock(j.ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return j.repo.Advance(j.ctx, git.RefUpdate{Ref: git.Heads + l.Target, Old: tip, New: commit}, git.RefUpdate{Ref: j.Setting.MergedMark(), New: commit})
}
