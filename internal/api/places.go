package api

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

func (c *Client) fromRoot(path string) string { return pathFrom(c.Project.Root, path) }

func pathFrom(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return project.Resolve(path)
}

// replicas returns the registered replicas. One that shares the primary's objects is a worktree; any other is a clone.
func (c *Client) replicas(s *settings.Settings) ([]run.Workspace, error) {
	if len(s.ReplicaWorkdirs) == 0 {
		return nil, nil
	}
	primary, err := c.primary()
	if err != nil {
		return nil, err
	}
	var replicas []run.Workspace
	var errs []error
	for _, listed := range s.ReplicaWorkdirs {
		w := run.Workspace{Dir: c.fromRoot(listed), Kind: run.Clone}
		_, common, err := project.GitDir(w.Dir)
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot use the replica %s: %w\n  To change the list:  cdg init --replica-workdirs DIR", w.Dir, err))
			continue
		}
		if common == primary.CommonDir {
			w.Kind = run.Replica
		}
		replicas = append(replicas, w)
	}
	return replicas, errors.Join(errs...)
}

func clonesOf(replicas []run.Workspace) (dirs []string) {
	for _, w := range replicas {
		if w.Kind == run.Clone {
			dirs = append(dirs, w.Dir)
		}
	}
	return dirs
}

// setting says where a plan's tasks will run.
func (c *Client) setting(plan *workflow.Plan, s *settings.Settings) (run.Setting, error) {
	replicas, err := c.replicas(s)
	if err != nil {
		return run.Setting{}, err
	}
	setting := run.Setting{Plan: *plan, Pool: c.Project.Pool(), Clones: clonesOf(replicas), Notify: s.Notify}
	setting.MaxIdle, setting.IdleTimeout = s.Workspace.MaxIdle, s.Workspace.IdleTimeout
	if setting.Remote, err = c.remote(plan, s); err != nil {
		return setting, err
	}
	candidates := replicas
	if plan.Shared {
		candidates = append([]run.Workspace{{Dir: c.Project.Root}}, replicas...)
	}
	setting.Places = slices.DeleteFunc(slices.Clone(candidates), func(w run.Workspace) bool {
		return slices.ContainsFunc(plan.ExcludeWorkspaces, func(path string) bool { return c.fromRoot(path) == w.Dir })
	})
	if len(candidates) > 0 && len(setting.Places) == 0 {
		return setting, fmt.Errorf("cannot submit %s: its excludeWorkspaces leaves no workspace to run in", plan.Name)
	}
	if plan.Shared {
		setting.Places = []run.Workspace{{Dir: setting.Places[0].Dir, Kind: run.Shared}}
	}
	return setting, nil
}
