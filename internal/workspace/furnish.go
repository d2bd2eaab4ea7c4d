package workspace

import (
	"context"
	"maps"
	"path"
	"slices"

	"cdg/internal/git"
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

func (w *Workspace) claim(s git.Status) {
	made := slices.Concat(w.notes.Made, s.Untracked, s.Nested)
	slices.Sort(made)
	w.notes.Made, w.notes.SettingUp = slices.Compact(made), false
}
