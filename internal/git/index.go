package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/proc"
)

// Status is how a worktree differs from its HEAD. A folder's path ends in a slash.
type Status struct {
	Head, Branch string // empty before the first commit, and when detached
	Staged       []string
	Modified     []string // tracked files that differ from the index
	Unmerged     []string
	Untracked    []string
	Ignored      []string // a folder that a pattern matches is listed whole
	// Nested are untracked repositories, and Submodules the submodules with uncommitted files. No commit can hold either.
	Nested, Submodules []string
}

// Changed lists every path that differs from HEAD and isn't ignored.
func (s Status) Changed() []string {
	paths := slices.Concat(s.Staged, s.Modified, s.Unmerged, s.Untracked, s.Nested, s.Submodules)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Status scans the worktree, whatever the user's settings would hide. It writes nothing.
func (w *Worktree) Status(ctx context.Context) (Status, error) {
	records, err := w.list(ctx, Cmd{Config: whole, Args: []string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=none",
	}})
	var s Status
	for _, record := range records {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				s.Head = id
			} else if name, ok := strings.CutPrefix(rest, "branch.head "); ok && name != "(detached)" {
				s.Branch = name
			}
		case "1":
			f := strings.SplitN(rest, " ", 8) // XY, submodule state, three modes, two ids, path
			if f[0][0] != '.' {
				s.Staged = append(s.Staged, f[7])
			}
			if f[0][1] != '.' {
				s.Modified = append(s.Modified, f[7])
			}
			if strings.ContainsAny(f[1], "MU") {
				s.Submodules = append(s.Submodules, f[7]+"/")
			}
		case "u":
			s.Unmerged = append(s.Unmerged, strings.SplitN(rest, " ", 10)[9])
		case "?":
			if strings.HasSuffix(rest, "/") {
				s.Nested = append(s.Nested, rest)
			} else {
				s.Untracked = append(s.Untracked, rest)
			}
		case "!":
			s.Ignored = append(s.Ignored, rest)
		}
	}
	return s, err
}

// Stage brings those paths of the index up to date with the files, without scanning the others.
// Removals must come before the additions that take their place.
func (w *Worktree) Stage(ctx context.Context, paths []string) error {
	return w.updateIndex(ctx, paths, "--add", "--remove", "--replace")
}

// Unstage takes paths out of the index, and leaves the files.
func (w *Worktree) Unstage(ctx context.Context, paths []string) error {
	return w.updateIndex(ctx, paths, "--force-remove")
}

func (w *Worktree) updateIndex(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	return w.do(ctx, Cmd{
		Args:   slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"}),
		Config: append([]string{"core.safecrlf=false"}, whole...), Stdin: terminated(paths),
	})
}

// WriteIndexTree stores the index as a tree.
func (w *Worktree) WriteIndexTree(ctx context.Context) (string, error) {
	return w.line(ctx, Cmd{Args: []string{"write-tree"}, Config: whole})
}

// Has reports whether there is anything on disk at a path of the worktree.
func (w *Worktree) Has(path string) bool {
	_, err := os.Lstat(filepath.Join(w.Dir, path))
	return err == nil
}

// IndexStamp changes whenever the index is written.
func (w *Worktree) IndexStamp() string {
	info, err := os.Stat(filepath.Join(w.GitDir, "index"))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

// WithPrivateIndex calls use with a view of the worktree whose index is a copy, so that the real one stays as it is.
func (w *Worktree) WithPrivateIndex(use func(*Worktree) error) error {
	dir, err := os.MkdirTemp(proc.TempDir(), "cdg-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(w.GitDir, "index"), index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	private := *w
	private.env = append(slices.Clip(w.env), "GIT_INDEX_FILE="+index)
	return use(&private)
}

// copyIndex keeps the time of the index, by which Git knows the files that may have changed in the same second.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Content stores the files that a status describes as a tree, less ignored ones and those that omit names.
// It stages them, so use it within WithPrivateIndex where the index isn't cdg's.
func (w *Worktree) Content(ctx context.Context, s Status, omit func(path string) bool) (string, error) {
	var stage, unstage []string
	for _, path := range slices.Concat(s.Modified, s.Unmerged, s.Untracked) {
		if omit == nil || !omit(path) {
			stage = append(stage, path)
		}
	}
	for _, path := range s.Staged {
		if omit != nil && omit(path) {
			unstage = append(unstage, path)
		}
	}
	if len(stage)+len(s.Staged) == 0 && s.Head != "" {
		return w.Repo.TreeOf(s.Head)
	}
	// Git refuses to update a path that is now a folder or lies beyond a symlink; either way that file is gone.
	stage = slices.DeleteFunc(stage, func(path string) bool {
		displaced := w.displaced(path)
		if displaced {
			unstage = append(unstage, path)
		}
		return displaced
	})
	if err := w.Unstage(ctx, unstage); err != nil {
		return "", err
	}
	if err := w.Stage(ctx, stage); err != nil {
		return "", err
	}
	return w.WriteIndexTree(ctx)
}

func (w *Worktree) displaced(path string) bool {
	if info, err := os.Lstat(filepath.Join(w.Dir, path)); err == nil && info.IsDir() && !w.Has(path+"/.git") {
		return true
	}
	return w.FileAbove(path) != ""
}

// FileAbove returns the leading part of a path that is on disk but isn't a folder, if any.
func (w *Worktree) FileAbove(path string) string {
	for i, c := range path {
		if c != '/' {
			continue
		}
		if info, err := os.Lstat(filepath.Join(w.Dir, path[:i])); err == nil && !info.IsDir() {
			return path[:i]
		}
	}
	return ""
}

// Peek returns the worktree's status and content, and changes neither its files nor its index.
func (w *Worktree) Peek(ctx context.Context, omit func(path string) bool) (s Status, tree string, err error) {
	err = w.WithPrivateIndex(func(private *Worktree) error {
		if s, err = private.Status(ctx); err != nil {
			return err
		}
		tree, err = private.Content(ctx, s, omit)
		return err
	})
	return s, tree, err
}

// IgnoredMatching lists the ignored files that match the patterns of a file in .gitignore's format.
func (w *Worktree) IgnoredMatching(ctx context.Context, patternFile string) ([]string, error) {
	matching, err := w.list(ctx, Cmd{Args: []string{"ls-files", "-z", "--others", "--ignored", "--exclude-from=" + patternFile}})
	if err != nil || len(matching) == 0 {
		return nil, err
	}
	ignored, err := w.list(ctx, Cmd{Args: []string{"check-ignore", "-z", "--stdin"}, Stdin: terminated(matching)})
	if Exited(err, 1) {
		return nil, nil
	}
	return ignored, err
}

// Touched lists the paths that any commit of a range changes.
func (r *Repo) Touched(ctx context.Context, from, to string) ([]string, error) {
	return r.list(ctx, Cmd{Args: []string{
		"log", "-z", "--root", "--diff-merges=separate", "--format=", "--name-only", "--no-renames", "--no-show-signature", from + ".." + to, "--",
	}})
}
