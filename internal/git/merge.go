package git

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Merged is the outcome of a merge. With conflicts, Tree holds the files with their markers.
type Merged struct {
	Tree      string
	Conflicts []string
}

// MergeTree merges two commits without a checkout.
func (r *Repo) MergeTree(ctx context.Context, ours, theirs string) (Merged, error) {
	// merge-tree takes merge drivers from the .gitattributes files of the folder that it runs in,
	// and the user's checkout may be on any branch. So it runs in a folder that has those of ours.
	dir, err := os.MkdirTemp("", "cdg-merge-")
	if err != nil {
		return Merged{}, err
	}
	defer os.RemoveAll(dir)
	if err := r.writeAttributes(dir, ours, theirs); err != nil {
		return Merged{}, err
	}
	records, err := r.list(ctx, Cmd{
		Args: []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs},
		Env:  []string{"GIT_DIR=" + r.gitDir(), "GIT_WORK_TREE=" + dir},
		dir:  dir,
	})
	if err != nil && (!Exited(err, 1) || len(records) == 0) {
		return Merged{}, err
	}
	merged := Merged{Tree: records[0], Conflicts: slices.Compact(records[1:])}
	if err != nil && len(merged.Conflicts) == 0 {
		merged.Conflicts = []string{"."} // a conflict between folder renames belongs to no file
	}
	return merged, nil
}

// gitDir is the value of GIT_DIR for the repository: Git follows a .git file, and a bare repository has none.
func (r *Repo) gitDir() string {
	dir := filepath.Join(r.Dir, ".git")
	if _, err := os.Stat(dir); err != nil {
		return r.Dir
	}
	return dir
}

func (r *Repo) writeAttributes(root, ours, theirs string) error {
	from, err := r.TreeOf(ours)
	if err != nil {
		return err
	}
	to, err := r.TreeOf(theirs)
	if err != nil {
		return err
	}
	var dirs []string
	drivers := false
	err = r.walkDifferences("", from, to, func(dir string, entries, _ map[string]Entry) error {
		entry, path := entries[".gitattributes"].file(), dir+".gitattributes"
		if !filepath.IsLocal(path) {
			return nil
		}
		if dirs = append(dirs, dir); entry.ID == "" {
			return nil
		}
		content, err := r.Read(entry.ID)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			return err
		}
		drivers = drivers || bytes.Contains(content, []byte("merge="))
		return os.WriteFile(filepath.Join(root, path), content, 0o600)
	})
	if drivers && err == nil {
		r.linkCheckout(root, dirs)
	}
	return err
}

// linkCheckout lets a merge driver find a script of the checkout by its relative path. dirs has each folder before those in it.
// A link that can't be made costs at most a conflict.
func (r *Repo) linkCheckout(root string, dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		entries, _ := os.ReadDir(filepath.Join(r.Dir, dir))
		for _, entry := range entries {
			if name := entry.Name(); name != ".gitattributes" && name != ".git" && os.MkdirAll(filepath.Join(root, dir), 0o700) == nil {
				_ = os.Symlink(filepath.Join(r.Dir, dir, name), filepath.Join(root, dir, name))
			}
		}
	}
}

// Combine merges trees that all come from base, if no file is changed by two of them in different ways. It gives what
// Git's merge gives then, in one pass and with no process. It returns "" for anything that needs Git's merge.
func (r *Repo) Combine(base string, trees []string) (string, error) {
	merged, err := r.ReadTree(base)
	if err != nil {
		return "", err
	}
	versions := map[string][]Entry{}
	for _, tree := range trees {
		entries, err := r.ReadTree(tree)
		if err != nil {
			return "", err
		}
		for _, name := range differing(merged, entries) {
			versions[name] = append(versions[name], entries[name])
		}
	}
	for name, changed := range versions {
		if len(changed) == 1 {
			merged[name] = changed[0]
			continue
		}
		if merged[name], err = r.combineEntry(merged[name], changed); err != nil || merged[name].ID == "" {
			return "", err
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(merged)), func(e Entry) bool { return e.ID != "" }) {
		return "", nil // the deletions together empty a folder, which Git would drop
	}
	return r.WriteTree(merged)
}

// combineEntry gives up on two deletions of one name, since they may be two different renames.
func (r *Repo) combineEntry(base Entry, changed []Entry) (Entry, error) {
	var folders []string
	for _, e := range changed {
		if e.Mode == ModeTree {
			folders = append(folders, e.ID)
		}
	}
	if len(folders) == len(changed) && base.file().ID == "" {
		id, err := r.Combine(base.subtree(), folders)
		return Entry{ModeTree, id}, err
	}
	if len(folders) == 0 && base.Mode != ModeTree && len(slices.Compact(changed)) == 1 {
		return changed[0], nil
	}
	return Entry{}, nil
}

// Contains reports whether ancestor is commit or one of its ancestors.
func (r *Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	// The usual answer, an agent's one commit on its baseline, needs no process.
	if c, err := r.ReadCommit(commit); err == nil && slices.Contains(c.Parents, ancestor) {
		return true, nil
	}
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// MergeBases returns the best common ancestors of two commits.
func (r *Repo) MergeBases(ctx context.Context, a, b string) ([]string, error) {
	out, err := r.Run(ctx, "merge-base", "--all", a, b)
	if Exited(err, 1) {
		return nil, nil
	}
	return strings.Fields(out), err
}

// Independent returns, in their order, those of the commits that no other of them contains.
func (r *Repo) Independent(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) < 2 {
		return commits, nil
	}
	out, err := r.Run(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	kept := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		kept[id] = true
	}
	return slices.DeleteFunc(slices.Clone(commits), func(id string) bool {
		defer delete(kept, id)
		return !kept[id]
	}), err
}
