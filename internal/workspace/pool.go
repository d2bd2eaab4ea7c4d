package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
)

// Pooled is a folder of the pool.
type Pooled struct {
	Dir string
	// Used is when a task last had it.
	Used time.Time
}

// List returns the folders of a pool, the one used last first.
func List(pool string) ([]Pooled, error) {
	entries, err := os.ReadDir(pool)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var folders []Pooled
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		folder := Pooled{Dir: filepath.Join(pool, entry.Name())}
		if gitDir, _, err := project.GitDir(folder.Dir); err == nil {
			if info, err := os.Stat(filepath.Join(gitDir, "index")); err == nil {
				folder.Used = info.ModTime()
			}
		}
		folders = append(folders, folder)
	}
	slices.SortStableFunc(folders, func(a, b Pooled) int { return b.Used.Compare(a.Used) })
	return folders, err
}

// Surplus returns the idle workspaces that a pool needn't keep: those unused for longer than timeout, and all but keep of
// the others. The lowest numbers stay, since a new engine hands those out first.
func Surplus(idle []Pooled, keep int, timeout time.Duration, now time.Time) (dirs []string) {
	byNumber := func(a, b Pooled) int { return cmp.Or(len(a.Dir)-len(b.Dir), cmp.Compare(a.Dir, b.Dir)) }
	for _, folder := range slices.SortedFunc(slices.Values(idle), byNumber) {
		if keep == 0 || timeout > 0 && now.Sub(folder.Used) > timeout {
			dirs = append(dirs, folder.Dir)
		} else {
			keep--
		}
	}
	return dirs
}

// RemoveIdle removes a pooled workspace if it holds no work, or returns why it is kept. With dryRun it only says which.
// claimed, called under the workspace's lock, reports whether a task has it.
func RemoveIdle(ctx context.Context, p *project.Project, primary *git.Worktree, dir string, dryRun bool, claimed func() (bool, error)) (kept string, err error) {
	lock, err := Lock(p, dir)
	if err != nil {
		return "", err
	}
	if locked, err := lock.TryLock(); !locked {
		return "it is in use", err
	}
	defer lock.Close()
	if taken, err := claimed(); taken || err != nil {
		return "a task has it", err
	}
	w, err := Open(primary, primary.Repo, run.Workspace{Dir: dir, Kind: run.Pooled})
	if errors.Is(err, ErrGone) {
		return "it is no worktree of this repository", nil
	} else if err != nil {
		return "", err
	}
	if kept, err = w.work(ctx); kept != "" || err != nil || dryRun {
		return kept, err
	}
	// --force, for the files that copy and setup made and for submodules. If Git still refuses, the folder stays.
	if _, err := primary.Run(ctx, "worktree", "remove", "--force", "--", dir); err != nil {
		return "", fmt.Errorf("cannot remove %s: %w", dir, err)
	}
	return "", nil
}

// work describes whatever the workspace holds that no ref does.
func (w *Workspace) work(ctx context.Context) (string, error) {
	if w.IndexStamp() == "" {
		return "", nil // it never got its files
	}
	r, err := w.Peek(ctx)
	if err != nil {
		return "", err
	}
	if changed := r.Changed(); len(changed) > 0 {
		return "it has uncommitted files: " + listed(changed), nil
	}
	if op := w.Operation(); op != "" {
		return "a " + op + " is in progress", nil
	}
	if _, left := w.left(); r.Branch != "" || r.Head == left {
		return "", nil
	}
	holder, err := w.Run(ctx, "for-each-ref", "--count=1", "--contains="+r.Head)
	if holder == "" {
		return "its detached HEAD has commits that no branch has", err
	}
	return "", err
}
