package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cdg/internal/crashpoint"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/protect"
	"cdg/internal/run"
)

// Furnishing is what a workspace needs besides the repository's files.
type Furnishing struct {
	Copy        []string
	Setup       string
	SetupInputs []string
	Rules       protect.Rules
}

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
	if err := errors.Join(err, w.scan(ctx)); err != nil {
		return nil, err
	}
	tracked, err := inTree(w.primary.Repo, tree, files)
	return slices.DeleteFunc(files, func(file string) bool {
		free := !w.Has(file) || w.Kind == run.Pooled && (w.made(file) || within(w.seen.Ignored, file))
		return !free || strings.HasSuffix(file, "/") || tracked[file] || w.FileAbove(file) != ""
	}), err
}

// inTree returns the set of those files that a tree has.
func inTree(repo *git.Repo, tree string, files []string) (found map[string]bool, err error) {
	found = map[string]bool{}
	folders := map[string]map[string]git.Entry{}
	for _, file := range files {
		dir, name := path.Split(file)
		if _, read := folders[dir]; !read {
			if folders[dir], err = repo.ReadFolder(tree, path.Clean(dir)); err != nil {
				return nil, err
			}
		}
		if folders[dir][name].ID != "" {
			found[file] = true
		}
	}
	return found, nil
}

// yield gives up the files of copy and setup that a commit or tree tracks, or edits to them would never be committed.
// With remove it deletes them first.
func (w *Workspace) yield(treeish string, remove bool) error {
	if len(w.notes.Made) == 0 {
		return nil
	}
	tree, err := w.Repo.TreeOf(treeish)
	if err != nil {
		return err
	}
	tracked, err := inTree(w.Repo, tree, w.notes.Made)
	if err == nil && remove {
		err = w.Remove(slices.Collect(maps.Keys(tracked)))
	}
	if err != nil || len(tracked) == 0 {
		return err
	}
	isTracked := func(file string) bool { return tracked[file] }
	w.notes.Made, w.notes.Copied = slices.DeleteFunc(w.notes.Made, isTracked), slices.DeleteFunc(w.notes.Copied, isTracked)
	return w.save()
}

// StartMerge merges a commit into the files. Those of copy and setup make way, but not in a replica, where they may be a person's.
func (w *Workspace) StartMerge(ctx context.Context, commit string) error {
	if w.Kind == run.Pooled {
		if err := w.yield(commit, true); err != nil {
			return err
		}
	}
	return w.Worktree.StartMerge(ctx, commit)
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

func (w *Workspace) claim(s git.Status) {
	made := slices.Concat(w.notes.Made, s.Untracked, s.Nested)
	slices.Sort(made)
	w.notes.Made, w.notes.SettingUp = slices.Compact(made), false
}

func (w *Workspace) setupDigest(f Furnishing) string {
	sum := sha256.New()
	_, _ = io.WriteString(sum, f.Setup)
	for _, file := range matching(w.Dir, f.SetupInputs) {
		_, _ = fmt.Fprintf(sum, "\x00%s\x00%s", file, digest(filepath.Join(w.Dir, file)))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Setup calls execute if the setup command hasn't run here with these inputs, or what it built is gone. The index must hold
// tree, as the files do. Afterwards they do again, so nothing that setup did is ever committed.
func (w *Workspace) Setup(ctx context.Context, f Furnishing, tree string, execute func() error) error {
	gone := func(path string) bool { return !w.Has(path) }
	if f.Setup == "" || w.notes.Setup == w.setupDigest(f) && !slices.ContainsFunc(w.notes.Built, gone) {
		return nil
	}
	if err := w.scan(ctx); err != nil {
		return err
	}
	before, found := w.protected(f.Rules), slices.Sorted(slices.Values(slices.Concat(w.seen.Ignored, w.notes.Made)))
	w.notes.Setup, w.notes.SettingUp = "", true
	if err := w.save(); err != nil {
		return err
	}
	failure := execute()
	if err := w.Show(ctx, tree, nil); err != nil {
		return errors.Join(failure, err)
	}
	if err := w.scan(ctx); err != nil {
		return errors.Join(failure, err)
	}
	w.claim(*w.seen)
	w.seen.Untracked, w.seen.Nested = nil, nil
	added := slices.DeleteFunc(slices.Concat(w.seen.Ignored, w.notes.Made), func(path string) bool {
		_, old := slices.BinarySearch(found, path)
		return old
	})
	w.notes.Built = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(append(added, w.notes.Built...)))), gone)
	if w.notes.Given == nil {
		w.notes.Given = map[string]string{}
	}
	for file, digest := range w.protected(f.Rules) {
		if before[file] != digest {
			w.notes.Given[file] = digest
		}
	}
	maps.DeleteFunc(w.notes.Given, func(file, _ string) bool { return w.Kind == run.Pooled && !w.Has(file) })
	if failure == nil {
		w.notes.Setup = w.setupDigest(f)
	}
	return errors.Join(failure, w.save())
}
