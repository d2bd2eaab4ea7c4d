package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/crashpoint"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
)

// Reading is a workspace's state at one moment.
type Reading struct {
	git.Status
	// Tree is its whole content, less ignored files and those that copy and setup made.
	Tree string
	// Operation names a Git operation that is half done, so that the files are nobody's result.
	Operation string
}

// scan is what is known of the files from one look at them. Its Tree is empty if only their status was taken.
type scan struct {
	Reading
	// staged is the stamp of the index at a moment when that held Tree, if it did.
	staged string
	// listings holds the files of each ignored folder that has been searched, or nil for one that is bulk.
	listings map[string][]string
}

// shown returns the tree that both the index and the files are known to hold, if there is one.
func (w *Workspace) shown() string {
	if w.seen == nil || w.seen.staged == "" || w.seen.staged != w.IndexStamp() {
		return ""
	}
	return w.seen.Tree
}

// Uncommittable lists the folders whose files no commit of this repository can hold.
func (r Reading) Uncommittable() []string { return slices.Concat(r.Nested, r.Submodules) }

// Peek reads the workspace, and changes nothing in it.
func (w *Workspace) Peek(ctx context.Context) (r Reading, err error) {
	hidden := w.Kind != run.Shared && !w.asLeft()
	err = w.WithPrivateIndex(func(private *git.Worktree) error {
		if hidden {
			if err := private.Reveal(ctx, false); err != nil {
				return err
			}
		}
		r, err = w.read(ctx, private)
		return err
	})
	if w.seen = (&scan{Reading: r}); err != nil {
		w.seen = nil
	}
	return r, err
}

// Recall is Peek, unless the latest one still holds.
func (w *Workspace) Recall(ctx context.Context) (Reading, error) {
	if w.seen != nil && w.seen.Tree != "" {
		return w.seen.Reading, nil
	}
	return w.Peek(ctx)
}

// Read reads the workspace and stages its content, unless an operation is half done. No process may be at work in it.
func (w *Workspace) Read(ctx context.Context) (Reading, error) {
	if w.Kind == run.Shared {
		return w.Peek(ctx)
	}
	if err := w.reclaim(ctx); err != nil {
		return Reading{}, err
	}
	if w.Operation() != "" {
		r, err := w.Peek(ctx)
		if err != nil || r.Operation != "" {
			return r, err
		}
		if err := w.ForgetOperation(); err != nil {
			return r, err
		}
	}
	r, err := w.read(ctx, w.Worktree)
	if w.seen = (&scan{Reading: r, staged: w.IndexStamp()}); err != nil {
		w.seen = nil
	}
	return r, err
}

func (w *Workspace) read(ctx context.Context, tree *git.Worktree) (r Reading, err error) {
	if r.Status, err = tree.Status(ctx); err != nil {
		return r, err
	}
	if w.notes.SettingUp {
		w.claim(r.Status) // cdg died while setup ran
	}
	r.Nested = slices.DeleteFunc(r.Nested, w.made)
	r.Untracked = slices.DeleteFunc(r.Untracked, w.made)
	if op := w.Operation(); op == "rebase" || op != "" && len(r.Unmerged) > 0 {
		r.Operation = op
	}
	committed, err := w.committedMade(r.Head)
	if err != nil {
		return r, err
	}
	status := r.Status
	status.Staged = slices.Concat(status.Staged, committed)
	r.Tree, err = tree.Content(ctx, status, w.made)
	return r, err
}

// committedMade lists the files of copy and setup that someone has committed since cdg left HEAD. No status shows them.
func (w *Workspace) committedMade(head string) (paths []string, err error) {
	_, left := w.left()
	if len(w.notes.Made) == 0 || left == "" || head == "" || head == left {
		return nil, nil
	}
	from, err := w.Repo.TreeOf(left)
	if err != nil {
		return nil, err
	}
	to, err := w.Repo.TreeOf(head)
	if err != nil {
		return nil, err
	}
	changes, err := w.Repo.Changes(from, to)
	for _, c := range changes {
		if c.Old.ID == "" && w.made(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths, err
}

// reclaim undoes whatever would keep Git from seeing or writing every file.
func (w *Workspace) reclaim(ctx context.Context) error {
	if w.Kind == run.Pooled {
		if err := errors.Join(w.Unlock(), w.ForgetSettings()); err != nil {
			return err
		}
	}
	if w.asLeft() {
		return nil
	}
	return w.Reveal(ctx, true)
}

// Unwedge removes the locks that an agent's git left when it was ended, which would stop the next agent and cdg itself.
// No process may be at work in the workspace. A replica's index is its owner's too, so that lock stays.
func (w *Workspace) Unwedge(branch string) error {
	switch w.Kind {
	case run.Shared:
		return nil
	case run.Pooled:
		return errors.Join(w.Unlock(), w.UnlockBranch(branch))
	}
	return w.UnlockBranch(branch)
}

// HoldsMade reports whether one of the paths is a file that must never be committed.
func (w *Workspace) HoldsMade(paths func() ([]string, error)) (bool, error) {
	if len(w.notes.Made) == 0 {
		return false, nil
	}
	list, err := paths()
	return slices.ContainsFunc(list, w.made), err
}

// Show makes the index and the files those of a tree. The caller has saved whatever else they held.
// It removes the untracked files of reading, or none if it is nil.
func (w *Workspace) Show(ctx context.Context, tree string, reading *Reading) error {
	w.seen = nil
	if err := errors.Join(w.reclaim(ctx), w.ForgetOperation()); err != nil {
		return err
	}
	if reading != nil {
		// Staged, they are known to Git, which then rewrites or removes only those that differ.
		if _, err := w.Content(ctx, reading.Status, w.made); err != nil {
			return err
		}
	}
	if err := w.ResetFiles(ctx, tree); err != nil {
		return err
	}
	if err := w.yield(tree, false); err != nil {
		return err
	}
	return w.UpdateSubmodules(ctx)
}

// spared reports whether a path lies beyond a symlink, or in the primary's .codedag, where its owner may write at any time.
func (w *Workspace) spared(path string) bool {
	return w.FileAbove(path) != "" || w.Dir == w.primary.Dir && strings.HasPrefix(path+"/", project.DirName+"/")
}

// Remove deletes files and folders of the workspace, and the folders that this leaves empty.
func (w *Workspace) Remove(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	// Through a Root, no symlink that an agent left can lead the deletion out of the workspace.
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		path = filepath.Clean(path)
		if w.spared(path) {
			continue
		}
		if err := root.RemoveAll(path); err != nil {
			return err
		}
		crashpoint.At("file removed")
		for dir := filepath.Dir(path); dir != "." && root.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

// Nested lists the untracked repositories that the last scan found.
func (w *Workspace) Nested() []string {
	if w.seen == nil {
		return nil
	}
	return w.seen.Nested
}

// Tracked stages the edits of tracked files, and returns the index's tree.
func (w *Workspace) Tracked(ctx context.Context, status git.Status) (string, error) {
	status.Untracked = nil
	return w.Content(ctx, status, w.made)
}
