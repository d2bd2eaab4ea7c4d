package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/snapshot"
)

// Released is a name that is now free in the mirror.
type Released struct {
	Name string `json:"name"`
	// Commit is where the mirror had it. It is empty if the name was free already.
	Commit string `json:"commit,omitempty"`
	// Holders are the repositories that still have a branch in the name's way, each with the command that frees it.
	Holders []string `json:"holders,omitempty"`
}

// Release frees branch names in the mirror, all or none. It leaves the primary's and the clones' branches alone.
func (c *Client) Release(ctx context.Context, names []string) ([]Released, error) {
	unlock, err := c.change(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	repos, err := c.repositories()
	if err != nil {
		return nil, err
	}
	defer repos.close()
	inUse, err := c.branchesInUse()
	if err != nil {
		return nil, err
	}
	tips := map[string]string{}
	if repos.mirror != nil {
		refs, err := repos.mirror.Refs(ctx, git.Heads)
		if err != nil {
			return nil, err
		}
		for _, ref := range refs {
			tips[ref.Name] = ref.ID
		}
	}
	var released []Released
	var updates []git.RefUpdate
	var refusals []error
	for _, name := range names {
		name = strings.TrimPrefix(name, git.Heads)
		if slices.ContainsFunc(released, func(r Released) bool { return r.Name == name }) {
			continue
		}
		tip := tips[git.Heads+name]
		if err := repos.refuseRelease(ctx, name, tip, inUse[name]); err != nil {
			refusals = append(refusals, fmt.Errorf("cannot release %s: %w", name, err))
		}
		if released = append(released, Released{Name: name, Commit: tip}); tip != "" {
			updates = append(updates, git.RefUpdate{Ref: git.Heads + name, Old: tip})
		}
	}
	if len(refusals) > 0 {
		return nil, errors.Join(refusals...)
	}
	if len(updates) > 0 {
		if err := repos.mirror.UpdateRefs(updates...); err != nil {
			return nil, err
		}
	}
	var clones []string
	for _, repo := range repos.work[1:] {
		clones = append(clones, repo.Dir)
	}
	for i, r := range released {
		if released[i].Holders, err = branch.Holders(ctx, c.Project, clones, c.Env, r.Name); err != nil {
			return released, err
		}
	}
	return released, nil
}

func (r repositories) refuseRelease(ctx context.Context, name, tip, user string) error {
	switch {
	case snapshot.Is(name):
		return errors.New("it is a snapshot, and the mirror has none\n  To delete snapshots:  cdg clean --force")
	case user != "":
		return fmt.Errorf("%s uses it, and is still in the queue\n  To see where that stands:  %s", user, command("dag status", user))
	case tip == "":
		return nil
	}
	// Private refs don't count, since a clean removes them, and nor does a clone's memory of the mirror.
	for _, repo := range r.work {
		if has, err := repo.Has(tip); err != nil {
			return err
		} else if !has {
			continue
		}
		beyond, err := repo.Run(ctx, "rev-list", "-1", tip, "--not", "--branches", "--tags", "--exclude="+branch.MirrorRemote+"/*", "--remotes")
		if beyond == "" || err != nil {
			return err
		}
	}
	return fmt.Errorf("its commits are nowhere else\n  To keep them under another name first:  git fetch %s %s",
		plain.ShellQuote(r.mirror.Dir), plain.ShellQuote(name+":NEW-NAME"))
}
