// Package replica registers the worktrees or clones that replace a project's pool.
package replica

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/project"
)

// Replica is a folder that passed Check.
type Replica struct {
	Dir            string
	Clone          bool
	gitDir, common string
}

// Check finds out whether the folders can be the project's replicas, and changes nothing. A folder named twice counts once.
func Check(ctx context.Context, p *project.Project, env, dirs []string) ([]Replica, error) {
	var replicas []Replica
	var errs []error
	for _, dir := range dirs {
		if slices.ContainsFunc(replicas, func(r Replica) bool { return r.Dir == dir }) {
			continue
		}
		r, err := open(p, dir)
		if err == nil {
			err = errors.Join(r.checkFree(p), r.checkBeside(p, replicas), r.checkRelated(ctx, p, env))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot use %s as a replica: %w", dir, err))
			continue
		}
		replicas = append(replicas, r)
	}
	return replicas, errors.Join(errs...)
}

func open(p *project.Project, dir string) (Replica, error) {
	r := Replica{Dir: dir}
	_, primary, err := project.GitDir(p.Root)
	if err != nil {
		return r, err
	}
	if _, err := os.Stat(dir); err != nil {
		return r, errors.New("there is no such folder; make it with git worktree add, or git clone")
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return r, errors.New("it is not the root of a worktree or a clone")
	}
	r.gitDir, r.common, err = project.GitDir(dir)
	r.Clone = r.common != primary
	return r, err
}

func (r Replica) checkFree(p *project.Project) error {
	if r.Dir == p.Root {
		return nil
	}
	if filepath.Dir(r.Dir) == p.Pool() {
		return errors.New("it is a workspace of the pool")
	}
	if _, err := os.Stat(project.At(r.Dir).Local()); err == nil {
		return errors.New("it is the primary of a project of its own")
	}
	owner, err := project.MarkedPrimary(r.Dir)
	if owner == "" || owner == p.Root {
		return err
	}
	if _, err := os.Stat(project.At(owner).Dir()); err == nil {
		return fmt.Errorf("it is a workspace of the project in %s; drop it there first", owner)
	}
	return nil
}

func (r Replica) checkBeside(p *project.Project, others []Replica) error {
	for _, other := range others {
		switch {
		case r.Dir == p.Root || other.Dir == p.Root:
		case r.Clone != other.Clone:
			return fmt.Errorf("it is a %s and %s is a %s; replicas are all worktrees of the primary or all clones of it", r.Kind(), other.Dir, other.Kind())
		case r.Clone && r.common == other.common:
			return fmt.Errorf("it and %s are worktrees of one clone; list only one of them", other.Dir)
		}
	}
	return nil
}

// Kind is "worktree" or "clone".
func (r Replica) Kind() string {
	if r.Clone {
		return "clone"
	}
	return "worktree"
}

// checkRelated looks for a first commit of either repository in the other. It takes both ways, since a shallow one's
// history starts later.
func (r Replica) checkRelated(ctx context.Context, p *project.Project, env []string) error {
	if !r.Clone {
		return nil
	}
	repos := []*git.Repo{git.Open(p.Root, env), git.Open(r.Dir, env)}
	defer repos[0].Close()
	defer repos[1].Close()
	for i, repo := range repos {
		roots, err := repo.Run(ctx, "rev-list", "--max-parents=0", "--all")
		if err != nil {
			return err
		}
		if has, err := present(repos[1-i], strings.Fields(roots)); len(has) > 0 || err != nil {
			return err
		}
	}
	return fmt.Errorf("it shares no commit with %s, so it is not a clone of it", p.Root)
}

// present returns those of the commits that the repository has.
func present(repo *git.Repo, commits []string) (has []string, err error) {
	for _, commit := range commits {
		if id, err := repo.Resolve(commit + "^{commit}"); err != nil {
			return nil, err
		} else if id == commit {
			has = append(has, commit)
		}
	}
	return has, nil
}

// Register marks the replicas as the project's and, if they are clones, connects them and the primary to the mirror.
// It can be repeated, and mends what has been moved or deleted.
func Register(ctx context.Context, p *project.Project, env []string, replicas []Replica) error {
	var clones []string
	for _, r := range replicas {
		if r.Clone {
			clones = append(clones, r.Dir)
		}
		// The primary is found without a mark, and one would go wrong when it moves.
		if r.Dir == p.Root {
			continue
		}
		if err := project.Mark(r.gitDir, p.Root); err != nil {
			return err
		}
	}
	if len(clones) == 0 {
		return disconnect(ctx, p.Root, env)
	}
	if err := makeMirror(ctx, p, env); err != nil {
		return err
	}
	for _, dir := range append(clones, p.Root) {
		if err := connect(ctx, dir, p.Mirror(), env); err != nil {
			return err
		}
	}
	return nil
}
