package git

import "context"

// Push moves one ref of another repository, and nothing else: no tags, no submodules, no hook here.
func (r *Repo) Push(ctx context.Context, to, refspec string) error {
	return r.push(ctx, "--no-prune", to, refspec)
}

// Prune deletes the refs of another repository that match a pattern, of which this one must have none.
func (r *Repo) Prune(ctx context.Context, to, pattern string) error {
	return r.push(ctx, "--prune", to, pattern+":"+pattern)
}

func (r *Repo) push(ctx context.Context, prune, to, refspec string) error {
	return r.do(ctx, Cmd{Config: []string{noHooks}, Args: []string{
		"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", prune, "--", to, refspec,
	}})
}
