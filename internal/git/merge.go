package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"cdg/internal/proc"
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
	dir, err := os.MkdirTemp(proc.TempDir(), "cdg-merge-")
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
