package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/stage"
	"cdg/internal/workspace"
)

// SessionRequest opens a task's session in its agent's own interface.
type SessionRequest struct {
	Workflow string
	Task     int
	// Session is the task's present one if it is empty.
	Session string
	// Recover continues the task afterwards.
	Recover  bool
	OnRemark func(remark string)
}

// OpenSession gives this process's terminal to the agent, and keeps the engine out of the task's workspace until the
// person leaves. It returns the effect of the recover, if one was asked for.
func (c *Client) OpenSession(ctx context.Context, req SessionRequest) (*Effect, error) {
	if err := c.ReadOnly(); err != nil {
		return nil, err
	}
	// Ctrl-C is now meant for the agent.
	ctx = context.WithoutCancel(ctx)
	name, err := c.holdSession(ctx, req)
	if err != nil || !req.Recover {
		return nil, err
	}
	effect, err := c.Recover(ctx, RecoverRequest{Target: Target{Workflow: name, Tasks: &run.Selection{Only: []int{req.Task}}}})
	return &effect, err
}

// holdSession returns the workflow's name.
func (c *Client) holdSession(ctx context.Context, req SessionRequest) (string, error) {
	r, t, err := c.idleTask(req)
	if err != nil {
		return "", err
	}
	req.Workflow = r.Name()
	a, session := sessionOf(t, req.Session)
	switch {
	case a.Name == "":
		return "", fmt.Errorf("cannot open task %d: it has no agent", t.ID)
	case session == "" && agent.HasSession(a.Protocol):
		return "", fmt.Errorf("cannot open task %d: its agent hasn't started a session", t.ID)
	case req.Recover && t.State != run.Held && t.State != run.Paused && t.State != run.Killed:
		return "", fmt.Errorf("cannot recover task %d: only a killed, paused or held task can be; leave out --recover", t.ID)
	}
	if _, err := agent.Interactive(a, session, t.Workspace.Dir); err != nil {
		return "", err
	}
	dir := t.Workspace.Dir
	if dir == "" {
		return r.Name(), c.attachToResult(ctx, req, t, a, session)
	}
	lock, err := workspace.Lock(c.Project, dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return "", errors.Join(fmt.Errorf("cannot open task %d: another command has its workspace, %s", t.ID, dir), err)
	}
	// The engine records a job before it takes the lock.
	if _, t, err = c.idleTask(req); err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); err != nil || t.Workspace.Dir != dir {
		return "", fmt.Errorf("cannot open task %d: its workspace, %s, is gone\n  To see how it stands:  %s", t.ID, dir, addressee{r, t}.command("status"))
	}
	return r.Name(), c.attach(ctx, a, session, dir)
}

// idleTask returns the task unless the engine is at work in its workspace, or may be at any moment.
func (c *Client) idleTask(req SessionRequest) (*run.Run, *run.Task, error) {
	r, t, err := c.loadTask(req.Workflow, req.Task)
	if err != nil {
		return nil, nil, err
	}
	if t.Spec.RunOn != "" {
		return nil, nil, fmt.Errorf("cannot open task %d: its agent runs on a worker\n  To edit its files here:  %s", t.ID, addressee{r, t}.command("revise"))
	}
	if a := (addressee{r, t}); t.Job != nil || t.State == run.Working {
		return nil, nil, fmt.Errorf("cannot open task %d: it is running, and two agents must not share a workspace\n"+
			"  Let it finish its turn:  %s\n  Or stop it now:          %s", t.ID, a.command("pause"), a.command("kill"))
	}
	if t.Workspace.Kind == run.Shared && !r.Summary.Stuck && !r.Summary.Finished {
		return nil, nil, fmt.Errorf("cannot open task %d: other tasks are at work in the shared workspace\n  Pause them first:  %s", t.ID, command("dag pause", r.Name()))
	}
	return r, t, nil
}

// sessionOf returns the session to open, and the agent that has it: a fallback, a reporter or a conflict agent may.
func sessionOf(t *run.Task, given string) (catalog.Agent, string) {
	session := cmp.Or(given, t.Work.Session.ID)
	for _, attempt := range slices.Backward(t.Work.Attempts) {
		if attempt.Session == "" || session != "" && attempt.Session != session {
			continue
		}
		for _, a := range append([]catalog.Agent{t.Spec.Agent, t.Spec.ConflictAgent, t.Spec.Reporter}, t.Spec.Fallbacks...) {
			if a.Name == attempt.Agent {
				return a, attempt.Session
			}
		}
	}
	return t.Agent(), session
}

// attachToResult is for a task whose workspace may by now be another's.
func (c *Client) attachToResult(ctx context.Context, req SessionRequest, t *run.Task, a catalog.Agent, session string) error {
	scratch, err := os.MkdirTemp("", "cdg-view-")
	if err != nil {
		return err
	}
	dir := filepath.Join(project.Resolve(scratch), "checkout")
	commit, err := c.throwawayCheckout(ctx, cmp.Or(t.Work.Clone, c.Project.Root), cmp.Or(t.Work.Output, t.Work.Head, "HEAD"), dir)
	if err != nil {
		return errors.Join(fmt.Errorf("cannot open task %d: %w", t.ID, err), os.RemoveAll(scratch))
	}
	req.OnRemark(fmt.Sprintf("Task %d has no workspace now, so its session opens in a temporary checkout. Changes there don't reach the task.", t.ID))
	err = c.attach(ctx, a, session, dir)
	repo := git.Open(dir, c.Env)
	changes, unread := repo.Run(ctx, "status", "--porcelain", "--untracked-files=normal")
	commits, unlisted := repo.Run(ctx, "rev-list", "--max-count=1", "--all", "HEAD", "--not", commit)
	if changes != "" || commits != "" || unread != nil || unlisted != nil {
		req.OnRemark("What was changed is kept in " + dir)
		return err
	}
	return errors.Join(err, os.RemoveAll(scratch))
}

func (c *Client) attach(ctx context.Context, a catalog.Agent, session, dir string) error {
	args, err := agent.Interactive(a, session, dir)
	if err != nil {
		return err
	}
	exit, err := proc.Attach(ctx, proc.Command{Args: args, Dir: dir, Env: c.agentEnv(dir)})
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", a.Name, err)
	}
	// 130 is how a shell reports Ctrl-C, which is one way to leave.
	if exit != 0 && exit != 130 {
		return fmt.Errorf("%s exited with %d; the task stays as it is", a.Name, exit)
	}
	return nil
}

// agentEnv is the environment of an agent that runs in dir outside the engine.
func (c *Client) agentEnv(dir string) []string {
	return append(git.CleanEnv(c.Env), stage.ProjectEnv+"="+c.Project.Root, "PWD="+dir)
}
