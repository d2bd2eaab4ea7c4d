package replica

import (
	"context"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/project"
)

// Drop undoes Register for one folder, and leaves its files and branches. Of a clone, it returns the branches whose
// commits the primary doesn't keep.
func Drop(ctx context.Context, p *project.Project, env []string, dir string) (stranded []string, err error) {
	r, err := open(p, dir)
	if err != nil || r.checkFree(p) != nil {
		return nil, nil //nolint:nilerr // it is gone, or has become another project's
	}
	if r.Clone {
		if stranded, err = onlyIn(ctx, p, env, dir); err != nil {
			return nil, err
		}
		if err := disconnect(ctx, dir, env); err != nil {
			return nil, err
		}
	}
	return stranded, project.Unmark(r.gitDir)
}

func onlyIn(ctx context.Context, p *project.Project, env []string, clone string) ([]string, error) {
	refs, err := git.Open(clone, env).Refs(ctx, git.Heads)
	if err != nil {
		return nil, err
	}
	var tips, names []string
	for _, ref := range refs {
		tips = append(tips, ref.ID)
	}
	primary := git.Open(p.Root, env)
	defer primary.Close()
	known, err := present(primary, tips)
	if err != nil {
		return nil, err
	}
	// A commit can be among the primary's objects while no ref of the user's leads to it.
	loose, err := primary.Exec(ctx, git.Cmd{
		Args:  []string{"rev-list", "--stdin", "--not", "--branches", "--tags", "--exclude=" + branch.MirrorRemote + "/*", "--remotes"},
		Stdin: strings.Join(known, "\n"),
	})
	for _, ref := range refs {
		if !slices.Contains(known, ref.ID) || strings.Contains(loose, ref.ID) {
			names = append(names, strings.TrimPrefix(ref.Name, git.Heads))
		}
	}
	return names, err
}
