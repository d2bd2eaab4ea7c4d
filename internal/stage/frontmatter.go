package stage

import (
	"bytes"
	"errors"
	"path"
	"slices"

	"cdg/internal/git"
	"cdg/internal/register"
)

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
