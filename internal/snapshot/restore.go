package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cdg/internal/git"
)

// Restored is what a restore did to a checkout.
type Restored struct {
	Snapshot string `json:"snapshot"`
	Checkout string `json:"checkout"`
	// Files are the changes that it made. There are none if the checkout had them all.
	Files     []git.FileDiff `json:"files"`
	Conflicts []string       `json:"conflicts,omitempty"`
}

// Restore applies the snapshot's own changes to a checkout, three-way, and stages them. Paths, if any, are the files,
// folders or globs to take, from the repository's root.
func (s Snapshot) Restore(ctx context.Context, w *git.Worktree, paths []string, allowConflicts bool) (Restored, error) {
	result := Restored{Snapshot: s.Name, Checkout: w.Dir}
	if w.Repo.Dir != s.Repository {
		if err := w.Repo.Fetch(ctx, s.Repository, git.Want{Refspec: git.Heads + s.Name}); err != nil {
			return result, err
		}
	}
	base, err := w.Repo.TreeOf(s.Baseline)
	if err != nil {
		return result, err
	}
	tree, err := w.Repo.TreeOf(s.Commit)
	if err != nil {
		return result, err
	}
	changes, err := w.Repo.Changes(base, tree)
	if err != nil {
		return result, err
	}
	if changes, err = choose(changes, paths); err != nil {
		return result, err
	}
	before, after, err := w.Pick(ctx, git.Pick{Base: base, Changes: changes, Label: s.Name, AllowConflicts: allowConflicts})
	if err != nil {
		return result, err
	}
	result.Conflicts = after.Conflicts
	result.Files, err = w.Repo.FileDiffs(ctx, before, after.Tree, nil)
	return result, err
}

// choose takes a path as a glob only if it names no file or folder, since a name such as [id].tsx is both.
func choose(changes []git.Change, paths []string) ([]git.Change, error) {
	if len(paths) == 0 {
		return changes, nil
	}
	chosen := map[string]bool{}
	take := func(match func(file string) bool) (found bool) {
		for _, c := range changes {
			if match(c.Path) {
				chosen[c.Path], found = true, true
			}
		}
		return found
	}
	for _, path := range paths {
		folder := strings.TrimSuffix(path, "/") + "/"
		if !take(func(file string) bool { return path == "." || file == path || strings.HasPrefix(file, folder) }) &&
			!take(func(file string) bool { return doublestar.MatchUnvalidated(path, file) }) {
			return nil, fmt.Errorf("it has no change at %s", path)
		}
	}
	return slices.DeleteFunc(changes, func(c git.Change) bool { return !chosen[c.Path] }), nil
}
