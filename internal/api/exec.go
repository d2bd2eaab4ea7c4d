package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"cdg/internal/engine"
	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/register"
	"cdg/internal/run"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

// ExecRequest runs register items, or resumes them.
type ExecRequest struct {
	IDs []string `json:"ids"`
	// Project picks one of SpecDojo's projects.
	Project string `json:"project,omitempty"`
	// Parallel is how many run at once: 1 if it is not set.
	Parallel   int    `json:"parallel,omitempty"`
	By         string `json:"by,omitempty"`
	DryRun     bool   `json:"dryRun,omitempty"`
	Unattended bool   `json:"unattended,omitempty"`

	Resume bool `json:"resume,omitempty"`
	Resumption
	// RestoreWorkspace makes a workspace that is gone again, from the checkpoint.
	RestoreWorkspace bool `json:"restoreWorkspace,omitempty"`
	// ForceRestart saves the old work as a snapshot, and starts again at the target's tip.
	ForceRestart bool `json:"forceRestart,omitempty"`
}

// Execution is what Exec did, or would do, for one item.
type Execution struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Workflow is the name to wait for.
	Workflow string `json:"workflow"`
	// Action is "run", "resume" or "restart", and Stage where it goes on.
	Action  string    `json:"action"`
	Stage   run.Stage `json:"stage"`
	Agent   string    `json:"agent"`
	Branch  string    `json:"branch"`
	Target  string    `json:"target"`
	Prompt  string    `json:"prompt"`
	Remarks []string  `json:"remarks,omitempty"`

	item    register.Item
	spec    workflow.Task
	stopped *run.Run
}

func (req ExecRequest) validate() error {
	resuming := req.ResumeFrom != "" || len(req.Notes) > 0 || req.AllowProtected || req.OnConflict != "" || req.RestoreWorkspace
	switch {
	case len(req.IDs) == 0:
		return errors.New("name an item:  cdg exec run --register ID")
	case req.Parallel < 0:
		return errors.New("--parallel takes a number above 0")
	case req.ForceRestart && (req.Resume || resuming):
		return errors.New("--force-restart starts over, so it doesn't go with --resume, --resume-from or their options")
	case req.ResumeFrom != "" && !req.Resume:
		return errors.New("--resume-from needs --resume")
	case resuming && !req.Resume:
		return errors.New("--resume-note, --on-conflict, --allow-protected and --restore-workspace need --resume")
	}
	return req.resume(true).Validate()
}

// Exec starts or resumes items, and returns. If one of them is refused before anything has begun, none starts. A sync that
// conflicts comes to light later: that item stays as it was, and the error comes with the executions of the others.
func (c *Client) Exec(ctx context.Context, req ExecRequest) ([]Execution, error) {
	if err := req.validate(); err != nil {
		return nil, err
	}
	s, err := c.settings()
	if err != nil {
		return nil, err
	}
	var executions []Execution
	var plans []*workflow.Plan
	seen := map[string]bool{}
	for _, id := range req.IDs {
		e, err := c.execution(ctx, req, s, id)
		if err != nil {
			return nil, err
		}
		if !seen[e.ID] {
			seen[e.ID] = true
			executions = append(executions, e)
			plans = append(plans, &workflow.Plan{Name: "exec", MaxConcurrency: cmp.Or(req.Parallel, 1), Tasks: []workflow.Task{e.spec}})
		}
	}
	if req.DryRun {
		return executions, nil
	}
	if err := c.ReadOnly(); err != nil {
		return nil, err
	}
	if err := c.tryCommits(ctx, plans); err != nil {
		return nil, err
	}
	group, orphaned := proc.NewToken(), engine.Pid(c.Project) == 0
	var submissions []engine.Submission
	var begun []Execution
	var refusals []error
	for i, e := range executions {
		if e.stopped != nil {
			receipt, err := c.do(ctx, req.command(e, group, orphaned && e.stopped.Tasks[1].Job != nil))
			if e.Remarks = receipt.Remarks; err != nil {
				refusals = append(refusals, fmt.Errorf("%s stays as it was: %w", e.ID, err))
				continue
			}
		} else {
			setting, err := c.setting(plans[i], s)
			if err != nil {
				return nil, err
			}
			setting.Item, setting.Unattended = &run.Item{ID: e.ID, Path: e.item.Path, Target: e.Target}, req.Unattended
			submissions = append(submissions, engine.Submission{Setting: setting, Tasks: plans[i].Tasks, Group: group})
		}
		begun = append(begun, e)
	}
	if len(submissions) > 0 {
		if _, err := c.do(ctx, engine.Command{Submit: submissions}); err != nil {
			return nil, err
		}
	}
	return begun, errors.Join(refusals...)
}

func (req ExecRequest) command(e Execution, group string, orphaned bool) engine.Command {
	target := run.Target{Run: e.stopped.ID, Tasks: &run.Selection{Only: []int{1}}}
	files := &run.Reread{Tasks: []workflow.Task{{}, e.spec}, Notify: e.stopped.Notify, Group: group, Slots: cmp.Or(req.Parallel, 1)}
	if req.ForceRestart {
		return engine.Command{Review: &run.Review{Targets: []run.Target{target}, Verdict: run.Verdict{Action: run.Rework}, Files: files}}
	}
	return engine.Command{Recover: &run.Recover{Target: target, Resume: req.resume(true), Files: files, Orphaned: orphaned}}
}

// execution works out what the request means for one item, and refuses what can't be.
func (c *Client) execution(ctx context.Context, req ExecRequest, s *settings.Settings, id string) (Execution, error) {
	id, err := register.ParseID(id)
	if err != nil {
		return Execution{}, err
	}
	e := Execution{ID: id, Workflow: run.ItemName(id), Action: "run", Stage: run.Prepare, Branch: "exec/" + id}
	last, err := c.lastRun(e.Workflow)
	if err != nil {
		return e, err
	}
	agentName := req.By
	if last != nil && !last.Summary.Finished {
		e.stopped, e.Target, agentName = last, last.Item.Target, cmp.Or(req.By, last.Tasks[1].Spec.Agent.Name)
	} else if e.Target, err = c.target(ctx, s); err != nil {
		return e, err
	}
	if e.item, err = c.itemOnTarget(ctx, s, req.Project, e.Target, id); err != nil {
		return e, err
	}
	if err := c.refuseExec(req, e, last); err != nil {
		return e, err
	}
	if e.spec, err = workflow.Single(e.item.Title, e.item.Body, agentName, s, workflow.Options{Env: c.Env}); err != nil {
		return e, err
	}
	e.Title, e.Agent, e.Prompt = e.item.Title, e.spec.Agent.Name, e.spec.Prompt
	if req.Resume {
		e.Action, e.Stage = "resume", cmp.Or(run.Stage(req.ResumeFrom), last.Tasks[1].Next)
	} else if e.stopped != nil {
		e.Action = "restart"
	}
	return e, nil
}

func (c *Client) refuseExec(req ExecRequest, e Execution, last *run.Run) error {
	start := "cdg exec run --register " + e.ID
	var t *run.Task
	if e.stopped != nil {
		t = e.stopped.Tasks[1]
	}
	switch {
	case e.item.Status.Final():
		return fmt.Errorf("cannot run %s: it is %s, which is final\n  To work on it again:  cdg register reopen %[1]s", e.ID, e.item.Status)
	case t != nil && (t.State == run.Working || t.State == run.Blocked) && (engine.Pid(c.Project) != 0 || !req.Resume):
		return fmt.Errorf("cannot run %[1]s: it is running\n  To watch it:  cdg exec status %[1]s\n  To stop it:   cdg exec kill %[1]s", e.ID)
	case t != nil && !req.Resume && !req.ForceRestart:
		return fmt.Errorf("cannot run %s: it has a stopped run. Choose one:\n  Go on where it stopped:  %[2]s --resume\n"+
			"  Go back to the agent:    %[2]s --resume --resume-from executor\n  Start over:              %[2]s --force-restart", e.ID, start)
	case t != nil && req.Resume && !req.RestoreWorkspace && c.isGone(t.Work.Dir):
		return fmt.Errorf("cannot resume %s: its workspace %s is gone\n  To make it again from the checkpoint:  %s --resume --restore-workspace", e.ID, t.Work.Dir, start)
	case t != nil:
		return nil
	case last != nil && last.Summary.Result.Wanted() && (req.Resume || req.ForceRestart || e.item.Status == register.Review):
		return fmt.Errorf("cannot run %s: it has landed on %s\n  To run it again:  cdg register start %[1]s  and  %[3]s", e.ID, last.Item.Target, start)
	case req.Resume || req.ForceRestart:
		return fmt.Errorf("cannot go on with %s: it never ran, or its run was given up\n  To run it:  %s", e.ID, start)
	}
	return nil
}

func (c *Client) isGone(workspace string) bool {
	_, err := c.repo.Worktree(workspace)
	return workspace != "" && err != nil
}

func (c *Client) lastRun(name string) (*run.Run, error) {
	s, err := c.store()
	if err != nil {
		return nil, err
	}
	id, err := s.Find(name)
	if id == 0 {
		return nil, err
	}
	return s.Load(id)
}

// target is the branch that an item lands on.
func (c *Client) target(ctx context.Context, s *settings.Settings) (string, error) {
	primary, err := c.primary()
	if err != nil {
		return "", err
	}
	target := s.Register.Target
	if target == "" {
		if target, err = primary.Branch(ctx); err != nil {
			return "", err
		}
	}
	if target == "" {
		return "", errors.New("cannot run an item: no branch is checked out for it to land on\n  Switch to one, or set register.target in .codedag/settings.jsonc")
	}
	tip, err := c.repo.Resolve(git.Heads + target)
	if err == nil && tip == "" {
		err = fmt.Errorf("cannot run an item: its target, %s, is not a branch with a commit on it", target)
	}
	return target, err
}

// itemOnTarget reads the copy of an item that counts: the one on disk where the target is checked out, else the target's,
// else the primary's.
func (c *Client) itemOnTarget(ctx context.Context, s *settings.Settings, project, target, id string) (register.Item, error) {
	loc, err := register.Dir(c.Project.Root, s.Register.Dir, project)
	if err != nil {
		return register.Item{}, err
	}
	checkout, err := c.repo.CheckedOut(ctx, git.Heads+target)
	if err != nil {
		return register.Item{}, err
	}
	if checkout != nil {
		item, err := register.Find(checkout.Dir, loc, id)
		if _, missing := errors.AsType[*register.NotFoundError](err); !missing {
			return item, err
		}
	}
	tree, err := c.repo.TreeOf(git.Heads + target)
	if err != nil {
		return register.Item{}, err
	}
	files, err := c.repo.ReadFolder(tree, loc.Dir)
	if err != nil {
		return register.Item{}, err
	}
	var paths []string
	for name := range files {
		paths = append(paths, path.Join(loc.Dir, name))
	}
	file, err := register.Pick(loc, paths, id)
	if _, missing := errors.AsType[*register.NotFoundError](err); missing {
		return register.Find(c.Project.Root, loc, id)
	} else if err != nil {
		return register.Item{}, err
	}
	raw, err := c.repo.Read(files[path.Base(file)].ID)
	if err != nil {
		return register.Item{}, err
	}
	return register.Parse(file, raw)
}
