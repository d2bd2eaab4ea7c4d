package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// whileIndexBusy repeats something that found the index locked. An editor's git status holds that lock for a moment, and
// Git has no setting to wait for it.
func whileIndexBusy(ctx context.Context, try func() error) error {
	for delay := 5 * time.Millisecond; ; delay *= 2 {
		err := try()
		if e, ok := errors.AsType[*Error](err); !ok || !strings.Contains(e.Stderr, "index.lock") || delay > 5*time.Second {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return err
		}
	}
}

// WaitForIndex makes each of the worktree's commands wait for a locked index. It is not for a checkout whose branch is
// locked meanwhile, since a commit that holds the index would then fail.
func (w *Worktree) WaitForIndex() { w.patient = true }

// Unlock removes the worktree's locks that a killed git left.
func (w *Worktree) Unlock() error {
	return unlock(filepath.Join(w.GitDir, "index"), filepath.Join(w.GitDir, "HEAD"))
}

// UnlockBranch removes those on HEAD and on a branch. Unlike the index's, none of them is held while a person writes a message.
func (w *Worktree) UnlockBranch(name string) error {
	return unlock(filepath.Join(w.CommonDir, Heads, name), filepath.Join(w.GitDir, "HEAD"))
}

// unlock takes a file's lock to be a dead process's once it has stayed for two seconds.
func unlock(files ...string) error {
	var errs []error
	for _, file := range files {
		path := file + ".lock"
		first, err := os.Lstat(path)
		for deadline := time.Now().Add(2 * time.Second); err == nil; time.Sleep(5 * time.Millisecond) {
			if now, gone := os.Lstat(path); gone != nil || !now.ModTime().Equal(first.ModTime()) {
				break
			}
			if time.Now().After(deadline) {
				errs = append(errs, os.RemoveAll(path))
				break
			}
		}
	}
	return errors.Join(errs...)
}
