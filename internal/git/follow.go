package git

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// OverwriteError says that moving a checked-out branch would overwrite a person's files.
type OverwriteError struct {
	Dir   string
	Paths []string
}

func (e *OverwriteError) Error() string {
	return fmt.Sprintf("it would overwrite uncommitted or ignored files in %s: %s", e.Dir, strings.Join(e.Paths, ", "))
}

// BusyError says that a person has a merge, a rebase or the like half done where a branch is checked out.
type BusyError struct{ Dir, Operation string }

func (e *BusyError) Error() string {
	return fmt.Sprintf("a %s is in progress in %s", e.Operation, e.Dir)
}

// CheckedOut returns the worktree that has a branch (a full name) checked out, or nil.
func (r *Repo) CheckedOut(ctx context.Context, ref string) (*Worktree, error) {
	checkouts, err := r.Checkouts(ctx)
	if i := slices.IndexFunc(checkouts, func(c Checkout) bool { return c.Branch == ref }); i >= 0 {
		return r.Worktree(checkouts[i].Dir)
	}
	return nil, err
}

// Advance moves a branch, together with any other refs. Where the branch is checked out, the files and the index follow:
// other staged and unstaged work stays, and if any of it or an ignored file would be overwritten, nothing changes.
func (r *Repo) Advance(ctx context.Context, branch RefUpdate, others ...RefUpdate) error {
	w, err := r.CheckedOut(ctx, branch.Ref)
	if err != nil {
		return err
	}
	if w == nil {
		return r.UpdateRefs(append(others, branch)...)
	}
	return w.WithBranchLocked(ctx, func() error { return w.follow(ctx, branch.Old, branch.New) }, append(others, branch)...)
}

// WithBranchLocked changes a person's index while their branch is locked, so that no commit of theirs can fall between the two.
// It waits for the index, which their editor may hold for a moment.
func (w *Worktree) WithBranchLocked(ctx context.Context, change func() error, updates ...RefUpdate) error {
	if op := w.Operation(); op != "" {
		return &BusyError{w.Dir, op}
	}
	return whileIndexBusy(ctx, func() error { return w.Repo.UpdateRefsAround(change, updates...) })
}

// follow takes the files from one commit to another. It can be repeated: a path that has arrived already is left alone.
func (w *Worktree) follow(ctx context.Context, from, to string) error {
	old, err := w.Repo.TreeOf(from)
	if err != nil {
		return err
	}
	now, err := w.Repo.TreeOf(to)
	if err != nil {
		return err
	}
	changes, err := w.Repo.Changes(old, now)
	if err != nil {
		return err
	}
	if err := w.RefuseOverwrite(ctx, changes); err != nil {
		return err
	}
	// read-tree takes a file that was merely touched for an edited one. The refresh exits 1 if there are real edits.
	if _, err := w.Run(ctx, "update-index", "--ignore-submodules", "--refresh"); err != nil && !Exited(err, 1) {
		return err
	}
	if err := w.do(ctx, Cmd{Args: []string{"read-tree", "-m", "-u", old, now}, Config: []string{noHooks}}); err != nil {
		return cmp.Or(w.editsInTheWay(ctx, changes), err)
	}
	return nil
}

// editsInTheWay returns an OverwriteError for the staged and unstaged edits among the changed paths. Git names only the first.
func (w *Worktree) editsInTheWay(ctx context.Context, changes []Change) error {
	status, err := w.Status(ctx)
	edited := status.Changed()
	paths := slices.DeleteFunc(Paths(changes), func(path string) bool {
		_, found := slices.BinarySearch(edited, path)
		return !found
	})
	if err != nil || len(paths) == 0 {
		return err
	}
	return &OverwriteError{w.Dir, paths}
}

// RefuseOverwrite returns an OverwriteError if an untracked or ignored file is in the way of those changes.
// Git itself protects edits of tracked files, but overwrites ignored ones in silence.
func (w *Worktree) RefuseOverwrite(ctx context.Context, changes []Change) error {
	var inTheWay []string
	for _, c := range changes {
		if c.Old.ID != "" || c.New.ID == "" {
			continue
		}
		if above := w.FileAbove(c.Path); above != "" {
			inTheWay = append(inTheWay, above)
			continue
		}
		_ = filepath.WalkDir(filepath.Join(w.Dir, c.Path), func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				inTheWay = append(inTheWay, path[len(w.Dir)+1:])
			}
			return nil
		})
	}
	if len(inTheWay) == 0 {
		return nil
	}
	tracked, err := w.list(ctx, Cmd{Args: []string{"ls-files", "-z"}})
	if err != nil {
		return err
	}
	inTheWay = slices.DeleteFunc(slices.Compact(inTheWay), func(path string) bool {
		_, found := slices.BinarySearch(tracked, path)
		return found
	})
	if len(inTheWay) > 0 {
		return &OverwriteError{w.Dir, inTheWay}
	}
	return nil
}
