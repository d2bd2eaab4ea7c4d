package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
)

// Return puts a replica back on what it had checked out, unless it has been edited since its task was decided.
func (w *Workspace) Return(ctx context.Context, f Furnishing) error {
	home := w.notes.Home
	if home == nil {
		return nil
	}
	r, err := w.Peek(ctx)
	if err != nil {
		return err
	}
	w.notes.Tenant = ""
	if changed := r.Changed(); len(changed) > 0 {
		return errors.Join(fmt.Errorf("%s has uncommitted changes (%s)", w.Dir, listed(changed)), w.save())
	}
	if err := w.Remove(w.notes.Copied); err != nil {
		return err
	}
	if err := w.Drop(w.foreign(f)); err != nil {
		return err
	}
	if tip, _ := w.Repo.Resolve(git.Heads + home.Branch); tip == "" {
		home.Branch = ""
	}
	if err := w.Switch(ctx, home.Branch, home.Commit, false); err != nil {
		return errors.Join(err, w.save())
	}
	// What only the task's own .gitignore ignored would now make the replica dirty.
	after, err := w.Status(ctx)
	if err != nil {
		return err
	}
	stray := slices.DeleteFunc(after.Untracked, func(path string) bool { return w.made(path) || !within(r.Ignored, path) })
	w.notes.Home, w.notes.Copied, w.notes.Given = nil, nil, nil
	return errors.Join(w.Drop(stray), w.UpdateSubmodules(ctx), w.save())
}

// Drop takes away files that no ref holds and that must not stay. In a folder of the user's they may be a person's, so
// there they are moved to SetAside.
func (w *Workspace) Drop(paths []string) error {
	for _, path := range paths {
		if path = filepath.Clean(path); w.Kind == run.Pooled || !w.Has(path) || w.spared(path) {
			continue
		}
		if w.SetAside == "" {
			parent := filepath.Join(w.GitDir, "cdg-set-aside")
			if err := os.MkdirAll(parent, 0o700); err != nil {
				return err
			}
			folder, err := os.MkdirTemp(parent, branch.Stamp(time.Now())+"-")
			if err != nil {
				return err
			}
			w.SetAside = folder
		}
		to := filepath.Join(w.SetAside, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(w.Dir, path), to); err != nil {
			return err
		}
	}
	return w.Remove(paths)
}
