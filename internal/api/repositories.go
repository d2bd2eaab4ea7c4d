package api

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/store"
)

// repositories are all those that have branches of the project's.
type repositories struct {
	// work is the primary and then each clone, and all has the mirror too, if there is one.
	work, all []*git.Repo
	mirror    *git.Repo
	// remarks name the replicas that can't be read, and so are left out.
	remarks []string
}

func (c *Client) repositories() (repositories, error) {
	s, err := c.settings()
	if err != nil {
		return repositories{}, err
	}
	r := repositories{work: []*git.Repo{c.repo}}
	replicas, err := c.replicas(s)
	if err != nil {
		r.remarks = append(r.remarks, err.Error())
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(clonesOf(replicas)))) {
		r.work = append(r.work, git.Open(dir, c.Env))
	}
	r.all = r.work
	if _, err := os.Stat(c.Project.Mirror()); err == nil {
		r.mirror = git.Open(c.Project.Mirror(), c.Env)
		r.all = append(slices.Clip(r.work), r.mirror)
	}
	return r, nil
}

func (r repositories) close() {
	for _, repo := range r.all[1:] {
		repo.Close()
	}
}

// checkout returns the checkout that the client's folder is in. A submodule or .codedag is part of the one around it.
func (c *Client) checkout(repos repositories) (*git.Worktree, error) {
	for dir := project.Resolve(c.Cwd); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, common, err := project.GitDir(dir)
		if err != nil {
			continue
		}
		for _, repo := range repos.work {
			if _, its, err := project.GitDir(repo.Dir); err == nil && its == common {
				return repo.Worktree(dir)
			}
		}
	}
	return c.primary()
}

// FromCheckoutRoot turns paths as a person typed them into paths from the root of the present checkout.
func (c *Client) FromCheckoutRoot(typed []string) ([]string, error) {
	repos, err := c.repositories()
	if err != nil {
		return nil, err
	}
	defer repos.close()
	checkout, err := c.checkout(repos)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(typed))
	for i, path := range typed {
		if !filepath.IsAbs(path) {
			path = filepath.Join(project.Resolve(c.Cwd), path)
		} else if resolved := project.Resolve(path); resolved == checkout.Dir {
			path = resolved
		} else {
			path = filepath.Join(project.Resolve(filepath.Dir(path)), filepath.Base(path)) // the file itself may be a symlink
		}
		if paths[i], err = filepath.Rel(checkout.Dir, path); err != nil || typed[i] == "" || !filepath.IsLocal(paths[i]) {
			return nil, fmt.Errorf("%q is not a path in the checkout %s", typed[i], checkout.Dir)
		}
	}
	return paths, nil
}

// change begins a command that changes the user's repositories.
func (c *Client) change(ctx context.Context) (unlock func(), err error) {
	if err := c.ReadOnly(); err != nil {
		return nil, err
	}
	return c.Project.Lock(ctx)
}

// loadAll returns the runs that one of the store's lists names, with their tasks.
func (c *Client) loadAll(list func(*store.Store) ([]store.Head, error)) ([]*run.Run, error) {
	s, err := c.store()
	if err != nil {
		return nil, err
	}
	heads, err := list(s)
	if err != nil {
		return nil, err
	}
	runs := make([]*run.Run, len(heads))
	for i, h := range heads {
		if runs[i], err = s.Load(h.ID); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// branchesInUse maps each branch that an unfinished run has made to that run's name.
func (c *Client) branchesInUse() (map[string]string, error) {
	runs, err := c.loadAll((*store.Store).Unfinished)
	users := map[string]string{}
	for _, r := range runs {
		for _, t := range r.Tasks {
			if name := branch.Made(r, t); name != "" {
				users[name] = r.Name()
			}
		}
	}
	return users, err
}
