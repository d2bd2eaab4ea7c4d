package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/project"
	"cdg/internal/run"
)

// Rescued holds what was found in idle workspaces when they were reused.
const Rescued = run.PrivateRoot + "rescued/"

// UnfitError says that a workspace holds something that isn't cdg's to move. It is left as it is.
type UnfitError struct{ run.Hold }

func unfit(reason run.Reason, format string, args ...any) error {
	return &UnfitError{run.Hold{Reason: reason, Diagnostic: fmt.Sprintf(format, args...)}}
}

func listed(paths []string) string { return plain.Line(strings.Join(paths, ", "), 200) }

// registering serialises `git worktree add`, which fails if it meets another that is half done.
var registering sync.Mutex

// Create makes a pooled workspace with no files yet.
func Create(ctx context.Context, primary *git.Worktree, dir, commit string) (*Workspace, error) {
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unfit(run.WorkspaceDirty, "%s is no worktree of this repository, and is kept as it is", dir)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	registering.Lock()
	err := primary.Repo.AddWorktree(ctx, dir, commit)
	registering.Unlock()
	if err != nil {
		return nil, err
	}
	w, err := Open(primary, primary.Repo, run.Workspace{Dir: dir, Kind: run.Pooled})
	if err != nil {
		return nil, err
	}
	// Git gives a new worktree the sparse checkout of the one that it was made from.
	return w, w.ForgetSettings()
}

// Acquire readies the workspace for a new tenant, and changes no file yet. A pooled one has whatever it holds saved under
// a ref, which is returned. A replica must be clean. The error is an UnfitError if another workspace might do.
func (w *Workspace) Acquire(ctx context.Context, tenant string, f Furnishing) (rescued string, err error) {
	if w.Dir != w.primary.Dir {
		if err := project.Mark(w.GitDir, w.primary.Dir); err != nil {
			return "", err
		}
	}
	// An input that the last task changed may have changed what setup built, even if the new baseline has the old one.
	if w.notes.Setup != "" && w.notes.Setup != w.setupDigest(f) {
		w.notes.Setup = ""
	}
	switch {
	case w.Kind != run.Pooled && w.notes.Tenant != tenant:
		err = w.borrow(ctx, tenant, f)
	case w.IndexStamp() == "":
		w.seen = &scan{}
	case w.seen == nil || len(w.seen.Nested)+len(w.seen.Submodules) > 0:
		rescued, err = w.rescue(ctx)
	}
	if err != nil {
		return "", err
	}
	return rescued, w.save()
}

func (w *Workspace) rescue(ctx context.Context) (string, error) {
	if err := errors.Join(w.reclaim(ctx), w.ForgetOperation()); err != nil {
		return "", err
	}
	r, err := w.Read(ctx)
	if err != nil {
		return "", err
	}
	if kept := r.Uncommittable(); len(kept) > 0 {
		return "", unfit(run.WorkspaceDirty, "%s holds another repository's files (%s), and is kept as it is", w.Dir, listed(kept))
	}
	commit := r.Head
	if len(r.Changed()) > 0 {
		found := git.NewCommit{Tree: r.Tree, Message: "Found in the idle workspace " + w.Dir, Anonymous: true}
		if r.Head != "" {
			found.Parents = []string{r.Head}
		}
		if commit, err = w.Repo.Commit(ctx, found); err != nil {
			return "", err
		}
	} else if _, left := w.left(); r.Branch != "" || r.Head == left {
		return "", nil
	}
	ref := Rescued + branch.Stamp(time.Now()) + "-" + git.Short(commit)
	return ref, w.Repo.UpdateRefs(git.RefUpdate{Ref: ref, New: commit, Force: true})
}

func (w *Workspace) borrow(ctx context.Context, tenant string, f Furnishing) error {
	if op := w.Operation(); op != "" {
		return unfit(run.OperationInProgress, "a %s is in progress in %s", op, w.Dir)
	}
	r, err := w.Peek(ctx)
	if err != nil {
		return err
	}
	if changed := r.Changed(); len(changed) > 0 {
		return unfit(run.WorkspaceDirty, "%s has uncommitted changes (%s)", w.Dir, listed(changed))
	}
	if w.notes.Home == nil {
		w.notes.Home = &home{r.Branch, r.Head}
		w.notes.Given = w.protected(f.Rules)
	}
	w.notes.Tenant = tenant
	if r.Branch != "" {
		return nil
	}
	// Once HEAD moves, nothing else may hold a detached commit.
	return w.Repo.UpdateRefs(git.RefUpdate{Ref: run.PrivateRoot + "homes/" + r.Head, New: r.Head, Force: true})
}

// Enter checks out a branch or, if it is empty, a commit, and clears away what an earlier task left.
func (w *Workspace) Enter(ctx context.Context, name, commit string, f Furnishing) error {
	tree, err := w.Repo.TreeOf(commit)
	if err != nil {
		return err
	}
	before, shown := w.seen, w.shown()
	if w.Has(".gitmodules") {
		before, shown = nil, "" // nothing is known of what is in them
	} else if slices.ContainsFunc(w.notes.Copied, ignoreFile) {
		before = nil // nor of what that hid
	}
	if err := errors.Join(w.Remove(w.notes.Copied), w.ForgetOperation()); err != nil {
		return err
	}
	w.notes.Copied, w.seen = nil, nil
	switch {
	// A dependant that takes its upstream's workspace finds its files there.
	case shown == tree && w.Kind == run.Pooled && name != "":
		err = w.Attach(ctx, name)
	case shown == tree && w.Kind == run.Pooled:
		err = w.Repo.UpdateRefs(w.Detach(commit))
	default:
		if err = w.Switch(ctx, name, commit, w.Kind == run.Pooled); err != nil && w.Kind != run.Pooled {
			return &run.Hold{Reason: run.CheckoutFailed, Diagnostic: fmt.Sprintf("cannot check out in %s: %v", w.Dir, err)}
		}
	}
	if err != nil {
		return err
	}
	if err := w.UpdateSubmodules(ctx); err != nil {
		return err
	}
	w.Leave(commit)
	if before != nil && !w.Has(".gitmodules") && w.keepsIgnored(before, shown, tree) {
		gone := func(path string) bool { return !w.Has(path) }
		status := git.Status{Head: commit, Ignored: before.Ignored, Untracked: slices.DeleteFunc(slices.Clone(w.notes.Made), gone)}
		w.seen = &scan{Reading: Reading{Status: status}, listings: before.listings}
	}
	if err := w.sweep(ctx, f); err != nil {
		return err
	}
	return w.save()
}

// keepsIgnored reports whether the files outside the index are the same, and ignored as before, after a checkout from one
// tree to another. Then no new scan is needed. from is empty if it isn't known.
func (w *Workspace) keepsIgnored(before *scan, from, to string) bool {
	outside := slices.Concat(before.Ignored, w.notes.Made)
	if len(outside) == 0 || from == "" {
		return len(outside) == 0
	}
	changes, err := w.Repo.Changes(from, to)
	return err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool {
		return ignoreFile(c.Path) || slices.ContainsFunc(outside, func(path string) bool { return overlap(path, c.Path) })
	})
}

// ignoreFile takes any letter case, as the file systems of macOS do.
func ignoreFile(path string) bool { return strings.EqualFold(filepath.Base(path), ".gitignore") }

// overlap reports whether two paths are the same, or one is in the other.
func overlap(a, b string) bool {
	a, b = strings.TrimSuffix(a, "/")+"/", strings.TrimSuffix(b, "/")+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// sweep removes the files that were ignored before and aren't now, and ignored ones at protected paths.
func (w *Workspace) sweep(ctx context.Context, f Furnishing) error {
	if w.seen == nil {
		status, err := w.Status(ctx)
		if err != nil {
			return err
		}
		w.seen = &scan{Reading: Reading{Status: status}}
	}
	status := w.seen
	var made, stray []string
	for _, path := range slices.Concat(status.Untracked, status.Nested) {
		// With no setup command, its old files would only keep a task's own out of the result. A repository is never removed.
		ofSetup := w.made(path) && (f.Setup != "" || strings.HasSuffix(path, "/"))
		// In a replica such a file is the user's, and their other branch ignored it.
		if ofSetup || w.Kind != run.Pooled {
			made = append(made, path)
		} else {
			stray = append(stray, path)
		}
	}
	slices.Sort(made)
	w.notes.Made, status.Untracked, status.Nested = made, nil, nil
	if slices.ContainsFunc(stray, func(path string) bool { return within(w.notes.Built, path) }) {
		w.notes.Setup = ""
	}
	if w.Kind == run.Pooled {
		stray = append(stray, w.foreign(f)...)
	}
	if err := w.Remove(stray); err != nil {
		return err
	}
	// A .gitignore that has just gone may have hidden more.
	if slices.ContainsFunc(stray, func(path string) bool { return ignoreFile(path) && !w.Has(path) }) {
		w.seen = nil
		return w.sweep(ctx, f)
	}
	return nil
}

// foreign lists the ignored, protected files that aren't as they were given. If one of setup's is among them, or gone, setup must run again.
func (w *Workspace) foreign(f Furnishing) (paths []string) {
	found := w.protected(f.Rules)
	for path, digest := range w.notes.Given {
		if found[path] == digest || w.Kind != run.Pooled {
			delete(found, path)
		} else if f.Rules.Match(path) {
			w.notes.Setup = ""
		}
	}
	return slices.Collect(maps.Keys(found))
}
