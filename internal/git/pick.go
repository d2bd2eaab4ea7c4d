package git

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// ConflictError says that changes don't merge cleanly.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "it conflicts in " + strings.Join(e.Paths, ", ") }

// Pick is a set of changes to apply to a checkout, three-way.
type Pick struct {
	// Base is the tree that the changes were made to.
	Base    string
	Changes []Change
	// Label names their side in conflict markers.
	Label string
	// AllowConflicts leaves a conflict in the files and the index, as a cherry-pick does. Without it a conflict is a ConflictError.
	AllowConflicts bool
}

// Pick merges changes with the index, and makes the files follow. It returns the index's trees before and after.
// If an unstaged edit or an untracked or ignored file is in the way, nothing changes.
func (w *Worktree) Pick(ctx context.Context, p Pick) (before string, after Merged, err error) {
	if op := w.Operation(); op != "" {
		return "", after, &BusyError{w.Dir, op}
	}
	status, err := w.Status(ctx)
	if err != nil {
		return "", after, err
	}
	if len(status.Unmerged) > 0 {
		return "", after, fmt.Errorf("%s has conflicts to resolve first: %s", w.Dir, strings.Join(status.Unmerged, ", "))
	}
	var changed string
	err = w.WithPrivateIndex(func(private *Worktree) (err error) {
		if before, err = private.WriteIndexTree(ctx); err == nil {
			changed, err = private.treeWith(ctx, p.Base, p.Changes)
		}
		return err
	})
	if err != nil {
		return "", after, err
	}
	// Before Git 2.40 a merge can't be told its base, so both sides become children of it.
	commit := func(tree string, parents ...string) (id string) {
		if err == nil {
			id, err = w.Repo.Commit(ctx, NewCommit{Tree: tree, Parents: parents, Message: p.Label, Anonymous: true})
		}
		return id
	}
	base := commit(p.Base)
	ours, theirs := commit(before, base), commit(changed, base)
	if err != nil {
		return "", after, err
	}
	if after, err = w.Repo.MergeTree(ctx, ours, theirs); err != nil {
		return "", after, err
	}
	if len(after.Conflicts) > 0 && !p.AllowConflicts {
		return "", after, &ConflictError{after.Conflicts}
	}
	if err := w.refuseToLose(ctx, before, after.Tree, status.Modified); err != nil {
		return "", after, err
	}
	if len(after.Conflicts) == 0 {
		return before, after, w.follow(ctx, before, after.Tree)
	}
	err = w.do(ctx, Cmd{Args: []string{"cherry-pick", "--no-commit", theirs}, Config: []string{noHooks, "rerere.enabled=false"}, Env: anonymous})
	if Exited(err, 1) {
		err = w.forget("MERGE_MSG") // it would become the message of the person's next commit
	}
	return before, after, err
}

// treeWith returns a tree with changes made to it. It overwrites the index.
func (w *Worktree) treeWith(ctx context.Context, tree string, changes []Change) (string, error) {
	if err := w.do(ctx, Cmd{Args: []string{"read-tree", tree}, Config: whole}); err != nil {
		return "", err
	}
	var removed, written []string
	for _, c := range changes {
		if c.New.ID == "" {
			removed = append(removed, "0 "+c.Old.ID+"\t"+c.Path)
		} else {
			written = append(written, c.New.Mode+" "+c.New.ID+"\t"+c.Path)
		}
	}
	update := Cmd{Args: []string{"update-index", "-z", "--index-info"}, Config: whole, Stdin: terminated(slices.Concat(removed, written))}
	if err := w.do(ctx, update); err != nil {
		return "", err
	}
	return w.WriteIndexTree(ctx)
}

// RefuseToMove returns an OverwriteError, with every path that is in the way, if Advance can't take a branch's checkout
// from the branch's commit to that commit or tree.
func (r *Repo) RefuseToMove(ctx context.Context, branch RefUpdate) error {
	w, err := r.CheckedOut(ctx, branch.Ref)
	if w == nil {
		return err
	}
	if op := w.Operation(); op != "" {
		return &BusyError{w.Dir, op}
	}
	status, err := w.Status(ctx)
	if err != nil {
		return err
	}
	from, err := r.TreeOf(branch.Old)
	if err != nil {
		return err
	}
	to, err := r.TreeOf(branch.New)
	if err != nil {
		return err
	}
	return w.refuseToLose(ctx, from, to, slices.Concat(status.Staged, status.Modified, status.Unmerged))
}

func (w *Worktree) refuseToLose(ctx context.Context, from, to string, edited []string) error {
	changes, err := w.Repo.Changes(from, to)
	if err != nil {
		return err
	}
	files, folders := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		files[c.Path] = true
		for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	var inTheWay []string
	for _, file := range edited {
		hit := folders[file]
		for at := file; at != "."; at = path.Dir(at) {
			hit = hit || files[at]
		}
		if hit {
			inTheWay = append(inTheWay, file)
		}
	}
	if len(inTheWay) > 0 {
		slices.Sort(inTheWay)
		return &OverwriteError{w.Dir, slices.Compact(inTheWay)}
	}
	return w.RefuseOverwrite(ctx, changes)
}
