package committer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cdg/internal/atomicfile"
	"cdg/internal/git"
)

// FileEdit is a commit that holds one file alone.
type FileEdit struct {
	Branch, Path, Message string
	// Edit gets the file's content, or nil if there is none, and returns the new content.
	Edit func(content []byte) ([]byte, error)
}

// File commits an edit of one file to a branch, and returns the branch's new tip. The caller holds the project's lock.
//
// Where the branch is checked out, the file is taken from disk, tracked or not, and that file and its index entry are the
// only ones to change. Otherwise it is the branch's copy or, if that has none, the primary's.
func (c *Committer) File(ctx context.Context, e FileEdit) (tip string, err error) {
	err = OnMovingBranch(c.Primary.Repo, e.Branch, func(old string) error {
		tip, err = c.file(ctx, e, old)
		return err
	})
	return tip, err
}

// OnMovingBranch calls try with a branch's tip, and again if it failed because someone committed meanwhile.
func OnMovingBranch(repo *git.Repo, branch string, try func(tip string) error) error {
	var tried string
	var failure error
	for range 100 {
		tip, err := repo.Resolve(git.Heads + branch)
		if err != nil {
			return err
		}
		if tip == "" {
			return fmt.Errorf("there is no branch %s with a commit on it", branch)
		}
		if tip == tried {
			break
		}
		if tried, failure = tip, try(tip); failure == nil {
			break
		}
	}
	return failure
}

func (c *Committer) file(ctx context.Context, e FileEdit, tip string) (string, error) {
	repo := c.Primary.Repo
	tree, err := repo.TreeOf(tip)
	if err != nil {
		return "", err
	}
	entry, err := repo.Lookup(tree, e.Path)
	if err != nil {
		return "", err
	}
	checkout, err := repo.CheckedOut(ctx, git.Heads+e.Branch)
	if err != nil {
		return "", err
	}
	before, onDisk, err := c.current(checkout, e.Path, entry)
	if err != nil {
		return "", err
	}
	after, err := e.Edit(before)
	if err != nil {
		return "", err
	}
	filters := ""
	if onDisk {
		filters = e.Path
	}
	blob, err := repo.WriteBlob(ctx, after, filters)
	if err != nil {
		return "", err
	}
	commit := tip
	if blob != entry.ID {
		if tree, err = repo.Replace(tree, e.Path, git.Entry{Mode: cmp.Or(entry.Mode, git.ModeFile), ID: blob}); err != nil {
			return "", err
		}
		if commit, err = c.Routine(ctx, repo, tree, e.Message, tip); err != nil {
			return "", err
		}
	}
	update := git.RefUpdate{Ref: git.Heads + e.Branch, Old: tip, New: commit}
	if checkout == nil {
		return commit, repo.UpdateRefs(update)
	}
	return commit, checkout.WithBranchLocked(ctx, func() error { return writeAndStage(ctx, checkout, e.Path, before, after) }, update)
}

func (c *Committer) current(checkout *git.Worktree, path string, committed git.Entry) (content []byte, onDisk bool, err error) {
	if checkout != nil || committed.ID == "" {
		content, err = os.ReadFile(filepath.Join(cmp.Or(checkout, c.Primary).Dir, path))
		if !errors.Is(err, fs.ErrNotExist) {
			return content, true, err
		}
	}
	if committed.ID == "" {
		return nil, true, nil
	}
	content, err = c.Primary.Repo.Read(committed.ID)
	return content, false, err
}

func writeAndStage(ctx context.Context, w *git.Worktree, path string, before, after []byte) error {
	file := filepath.Join(w.Dir, path)
	if now, err := os.ReadFile(file); err == nil && !bytes.Equal(now, before) && !bytes.Equal(now, after) {
		return fmt.Errorf("%s was edited just now; try again", file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	if err := atomicfile.Write(file, after, 0o666); err != nil {
		return err
	}
	return w.Stage(ctx, []string{path})
}
