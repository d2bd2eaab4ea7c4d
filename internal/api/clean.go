package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cdg/internal/clean"
	"cdg/internal/engine"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/snapshot"
	"cdg/internal/store"
	"cdg/internal/workflow"
	"cdg/internal/workspace"
)

// CleanRequest removes what finished runs have left: those of some workflows and items, or all.
type CleanRequest struct {
	Workflows []string `json:"workflows,omitempty"`
	DryRun    bool     `json:"dryRun,omitempty"`
	// Force also removes what Cleaned.Kept would list with NeedsForce.
	Force bool `json:"force,omitempty"`
	Logs  bool `json:"logs,omitempty"`
}

// Leftover is a branch, a workspace, a log or private refs, which a clean removes or keeps.
type Leftover = clean.Entry

// Cleaned is what Clean did, or would do.
type Cleaned struct {
	Removed []Leftover `json:"removed"`
	Kept    []Leftover `json:"kept"`
	// Undoable is set if refs were removed, which Undo can bring back.
	Undoable bool     `json:"undoable,omitempty"`
	Remarks  []string `json:"remarks,omitempty"`
}

// Clean removes finished runs' merged branches and the idle workspaces. With an error it still returns what it removed.
func (c *Client) Clean(ctx context.Context, req CleanRequest) (Cleaned, error) {
	if !req.DryRun {
		unlock, err := c.change(ctx)
		if err != nil {
			return Cleaned{}, err
		}
		defer unlock()
	}
	repos, err := c.repositories()
	if err != nil {
		return Cleaned{}, err
	}
	defer repos.close()
	scope := clean.Scope{Repos: repos.all, Mirror: c.Project.Mirror(), Force: req.Force, Now: time.Now()}
	if scope.Names, err = c.ownerNames(ctx, repos, req.Workflows); err != nil {
		return Cleaned{}, err
	}
	if scope.Runs, err = c.loadAll((*store.Store).All); err != nil {
		return Cleaned{}, err
	}
	plan, err := clean.Make(ctx, scope)
	if err == nil && !req.DryRun {
		err = plan.Apply(ctx, req.Command())
	}
	if err != nil {
		return Cleaned{}, fmt.Errorf("cannot clean: %w", err)
	}
	done := Cleaned{plan.Removed, plan.Kept, len(plan.Removed) > 0 && !req.DryRun, repos.remarks}
	err = c.cleanWorkspaces(ctx, req, &done)
	if req.Logs {
		err = errors.Join(err, c.cleanLogs(req, scope, &done))
	}
	return done, err
}

// Command is the command line that removes the same refs.
func (req CleanRequest) Command() string {
	words := []string{"cdg clean"}
	for _, name := range req.Workflows {
		words = append(words, plain.ShellQuote(name))
	}
	if req.Force {
		words = append(words, "--force")
	}
	return strings.Join(words, " ")
}

func (c *Client) ownerNames(ctx context.Context, repos repositories, typed []string) (names []string, err error) {
	if len(typed) == 0 {
		return nil, nil
	}
	snapshots, err := snapshot.List(ctx, repos.work)
	if err != nil {
		return nil, err
	}
	for _, word := range typed {
		name, err := c.ownerName(word, snapshots)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

func (c *Client) cleanWorkspaces(ctx context.Context, req CleanRequest, done *Cleaned) error {
	pool, err := workspace.List(c.Project.Pool())
	if err != nil {
		return err
	}
	primary, err := c.primary()
	if err != nil {
		return err
	}
	var errs []error
	for _, folder := range pool {
		claimed := func() (bool, error) {
			runs, err := c.loadAll((*store.Store).Unfinished)
			return slices.ContainsFunc(runs, func(r *run.Run) bool {
				return slices.ContainsFunc(r.Tasks, func(t *run.Task) bool { return t.Workspace.Dir == folder.Dir })
			}), err
		}
		l := Leftover{Kind: clean.Workspace, Name: folder.Dir}
		switch l.Reason, err = workspace.RemoveIdle(ctx, c.Project, primary, folder.Dir, req.DryRun, claimed); {
		case err != nil:
			errs = append(errs, err)
		case l.Reason != "":
			done.Kept = append(done.Kept, l)
		default:
			done.Removed = append(done.Removed, l)
		}
	}
	return errors.Join(errs...)
}

func (c *Client) cleanLogs(req CleanRequest, scope clean.Scope, done *Cleaned) error {
	named, writers := map[string]bool{}, map[string]*run.Run{}
	for _, r := range scope.Runs {
		log := engine.LogFile(c.Project, &r.Setting)
		if named[log] = named[log] || slices.Contains(scope.Names, r.Name()); !r.Summary.Finished {
			writers[log] = r
		}
	}
	for _, name := range scope.Names {
		if ref, err := workflow.Find(c.Project.Dir(), c.Cwd, name); err == nil {
			named[c.Project.LogFile(ref.File)] = true
		}
	}
	return filepath.WalkDir(filepath.Join(c.Project.Local(), "logs"), func(path string, d fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || d.IsDir() || filepath.Ext(path) != ".log" || len(scope.Names) > 0 && !named[path]:
			return err
		case writers[path] != nil:
			done.Kept = append(done.Kept, Leftover{Kind: clean.Log, Name: path, Reason: writers[path].Name() + " hasn't finished"})
			return nil
		case !req.DryRun:
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		done.Removed = append(done.Removed, Leftover{Kind: clean.Log, Name: path})
		return nil
	})
}
