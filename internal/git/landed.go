package git

import (
	"context"
	"strings"
)

// Outside returns the set of commits that tips reach and none of others does.
func (r *Repo) Outside(ctx context.Context, tips, others []string) (map[string]bool, error) {
	outside := map[string]bool{}
	if len(tips) == 0 {
		return outside, nil
	}
	var request strings.Builder
	for _, id := range tips {
		request.WriteString(id + "\n")
	}
	for _, id := range others {
		request.WriteString("^" + id + "\n")
	}
	out, err := r.Exec(ctx, Cmd{Args: []string{"rev-list", "--stdin"}, Stdin: request.String()})
	for id := range strings.FieldsSeq(out) {
		outside[id] = true
	}
	return outside, err
}

// Has reports whether the repository holds an object.
func (r *Repo) Has(id string) (bool, error) {
	found, err := r.Resolve(id)
	return found != "", err
}

// Squashed reports whether target has tip's changes, though not its commits: merging it would change nothing, or one
// commit of target's history makes the same change as all of tip's together.
func (r *Repo) Squashed(ctx context.Context, target, tip string) (bool, error) {
	bases, err := r.MergeBases(ctx, target, tip)
	if len(bases) == 0 {
		return false, err
	}
	merged, err := r.MergeTree(ctx, target, tip)
	if err != nil {
		return false, err
	}
	present, err := r.TreeOf(target)
	if err != nil || merged.Tree == present && len(merged.Conflicts) == 0 {
		return err == nil, err
	}
	whole, err := r.Commit(ctx, NewCommit{Tree: tip + "^{tree}", Parents: bases[:1], Message: "Squash", Anonymous: true})
	if err != nil {
		return false, err
	}
	twins, err := r.Run(ctx, "rev-list", "--cherry-mark", "--left-only", "--no-merges", target+"..."+whole)
	if err != nil {
		return false, err
	}
	// Git pairs patches without regard to white space, so the match is confirmed by a merge.
	for line := range strings.FieldsSeq(twins) {
		twin, ok := strings.CutPrefix(line, "=")
		if !ok {
			continue
		}
		if merged, err = r.MergeTree(ctx, twin, tip); err != nil {
			return false, err
		}
		if tree, err := r.TreeOf(twin); err != nil || merged.Tree == tree && len(merged.Conflicts) == 0 {
			return err == nil, err
		}
	}
	return false, nil
}
