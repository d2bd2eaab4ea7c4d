package git

import (
	"context"
	"slices"
	"strings"
)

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
	out, err := r.bases.get(func() (string, error) { return r.Run(ctx, "merge-base", "--all", a, b) }, a, b)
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
	if len(commits) == 2 {
		// The merge that follows needs the same answer.
		bases, err := r.MergeBases(ctx, commits[0], commits[1])
		if i := slices.IndexFunc(commits, func(id string) bool { return slices.Contains(bases, id) }); i >= 0 {
			return []string{commits[1-i]}, nil
		}
		return commits, err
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
