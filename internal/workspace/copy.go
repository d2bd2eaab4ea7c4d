package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cdg/internal/crashpoint"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
)

// Copy copies the primary's ignored files afresh. A tracked file, or a replica's own, stays as it is.
func (w *Workspace) Copy(ctx context.Context, f Furnishing) error {
	files := matching(w.primary.Dir, append([]string{".claude/settings.local.json"}, f.Copy...))
	if w.primary.Has(".worktreeinclude") {
		included, err := w.primary.IgnoredMatching(ctx, filepath.Join(w.primary.Dir, ".worktreeinclude"))
		if err != nil {
			return err
		}
		files = append(files, slices.DeleteFunc(included, internal)...)
	}
	slices.Sort(files)
	files, err := w.copyable(ctx, slices.Compact(files))
	if len(files) == 0 || err != nil {
		return err
	}
	if err := w.Remove(files); err != nil {
		return err
	}
	// Even a file that is ignored now counts as made: the agent may force it in, or change .gitignore.
	w.notes.Copied = files
	w.claim(git.Status{Untracked: files})
	if err := w.save(); err != nil {
		return err
	}
	for _, file := range files {
		if err := copyFile(filepath.Join(w.primary.Dir, file), filepath.Join(w.Dir, file)); err != nil {
			return fmt.Errorf("cannot copy %s to the workspace: %w", file, err)
		}
		crashpoint.At("file copied")
	}
	w.seen = nil
	return nil
}

// copyable leaves out the files that the workspace has a claim to, and those that the primary tracks: if the workspace
// lacks one of these, an upstream task has deleted it.
func (w *Workspace) copyable(ctx context.Context, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	tree, err := w.primary.Repo.Resolve(w.primary.HeadRef() + "^{tree}")
	if err := errors.Join(err, w.look(ctx)); err != nil {
		return nil, err
	}
	tracked, err := inTree(w.primary.Repo, tree, files)
	return slices.DeleteFunc(files, func(file string) bool {
		free := !w.Has(file) || w.Kind == run.Pooled && (w.made(file) || within(w.seen.Ignored, file))
		return !free || strings.HasSuffix(file, "/") || tracked[file] || w.FileAbove(file) != ""
	}), err
}

func internal(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool { return name == ".git" || name == project.DirName })
}

// matching lists the files under root that the patterns name, or that are in a folder that they name.
func matching(root string, patterns []string) (files []string) {
	dir := os.DirFS(root)
	for _, pattern := range patterns {
		matches, _ := doublestar.Glob(dir, strings.TrimPrefix(path.Clean(pattern), "/"), doublestar.WithNoFollow())
		for _, match := range slices.DeleteFunc(matches, internal) {
			_ = filepath.WalkDir(filepath.Join(root, match), func(file string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() && !internal(file[len(root)+1:]) {
					files = append(files, file[len(root)+1:])
				}
				return nil
			})
		}
	}
	return files
}

// copyFile copies what a symlink to a file points at, so that a task's edit can't reach the user's original.
func copyFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	info, err := os.Stat(from)
	if err != nil || !info.Mode().IsRegular() {
		if target, err := os.Readlink(from); err == nil {
			return os.Symlink(target, to)
		}
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
