package api

import (
	"context"
	"fmt"

	"cdg/internal/agent"
	"cdg/internal/document"
	"cdg/internal/engine"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// Target is what a command acts on: some tasks of a workflow or, with none, the workflow. With no name, it is the head of the queue.
type Target struct {
	Workflow string         `json:"workflow,omitempty"`
	Tasks    *run.Selection `json:"tasks,omitempty"`
}

// Effect is what a command did.
type Effect struct {
	// Workflow is as it stands after the command, and Tasks are those that the command was applied to.
	Workflow *Workflow `json:"workflow"`
	Tasks    []int     `json:"tasks"`
	Remarks  []string  `json:"remarks,omitempty"`
}

// Question is a refusal that an answer from the person lifts: ask, fill in the request, and call again.
type Question = run.Question

// control gives the engine a command about a target.
func (c *Client) control(ctx context.Context, g Target, build func(found, run.Target) (engine.Command, error)) (Effect, error) {
	f, err := c.findRun(g.Workflow, false)
	if err != nil {
		return Effect{}, err
	}
	command, err := build(f, run.Target{Run: f.runID, Tasks: g.Tasks})
	if err != nil {
		return Effect{}, err
	}
	receipt, err := c.do(ctx, command)
	if err != nil {
		return Effect{}, err
	}
	effect, err := c.effect(f, receipt)
	effect.Remarks = receipt.Remarks
	return effect, err
}

func (c *Client) effect(f found, receipt engine.Receipt) (Effect, error) {
	effect := Effect{Workflow: &Workflow{Workflow: f.name, runID: f.runID}, Tasks: []int{}}
	for _, ref := range receipt.Tasks {
		if ref.Run == f.runID && ref.Task != 0 {
			effect.Tasks = append(effect.Tasks, ref.Task)
		}
	}
	_, err := c.Refresh(effect.Workflow)
	return effect, err
}

// Pause lets running agents finish their turn, and starts nothing more.
func (c *Client) Pause(ctx context.Context, g Target) (Effect, error) {
	return c.control(ctx, g, func(_ found, g run.Target) (engine.Command, error) {
		return engine.Command{Pause: &run.Pause{Target: g}}, nil
	})
}

// Unpause puts paused tasks back where they were.
func (c *Client) Unpause(ctx context.Context, g Target) (Effect, error) {
	return c.control(ctx, g, func(_ found, g run.Target) (engine.Command, error) {
		return engine.Command{Unpause: &run.Unpause{Target: g}}, nil
	})
}

// Kill ends agents and all that they started, and returns once their work is kept.
func (c *Client) Kill(ctx context.Context, g Target) (Effect, error) {
	return c.control(ctx, g, func(_ found, g run.Target) (engine.Command, error) {
		return engine.Command{Kill: &run.Kill{Target: g}}, nil
	})
}

// Resumption is how stopped work goes on.
type Resumption struct {
	// ResumeFrom is empty for the stage where it stopped, or "executor".
	ResumeFrom     string   `json:"resumeFrom,omitempty"`
	Notes          []string `json:"notes,omitempty"`
	AllowProtected bool     `json:"allowProtected,omitempty"`
	// OnConflict is "target" or "agent": what to do if the sync conflicts. With neither, the command is refused.
	OnConflict string `json:"onConflict,omitempty"`
}

func (r Resumption) resume(sync bool) run.Resume {
	resume := run.Resume{From: run.Stage(r.ResumeFrom), Notes: r.Notes, AllowProtected: r.AllowProtected}
	if sync || r.OnConflict != "" {
		resume.Sync = &run.SyncOptions{OnConflict: r.OnConflict}
	}
	return resume
}

// RecoverRequest continues killed, paused and held tasks.
type RecoverRequest struct {
	Target
	Resumption
	// Sync first merges the present tip of the branch that the run started from.
	Sync bool `json:"sync,omitempty"`
	// Adopt and Rebuild are the ways on from an integration branch that someone else moved.
	Adopt   bool `json:"adopt,omitempty"`
	Rebuild bool `json:"rebuild,omitempty"`
}

// Recover continues stopped tasks as their files now describe them. It also starts an engine for a run that has lost its own.
func (c *Client) Recover(ctx context.Context, req RecoverRequest) (Effect, error) {
	if id, ok := itemOf(req.Workflow); ok {
		if _, err := c.Exec(ctx, ExecRequest{IDs: []string{id}, Resume: true, Resumption: req.Resumption}); err != nil {
			return Effect{}, err
		}
		w, err := c.Workflow(req.Workflow)
		return Effect{Workflow: w, Tasks: []int{1}}, err
	}
	orphaned := engine.Pid(c.Project) == 0
	return c.control(ctx, req.Target, func(f found, g run.Target) (engine.Command, error) {
		files, err := c.reread(f)
		event := &run.Recover{Target: g, Resume: req.resume(req.Sync), Files: files, Adopt: req.Adopt, Rebuild: req.Rebuild, Orphaned: orphaned}
		return engine.Command{Recover: event}, err
	})
}

// reread returns a workflow as its files now describe it, or nil if its file is gone.
func (c *Client) reread(f found) (*run.Reread, error) {
	if f.file == nil {
		return nil, nil
	}
	plan, problems, err := c.plan(*f.file, workflow.Options{Env: c.Env})
	if err != nil {
		return nil, err
	}
	if plan == nil {
		return nil, document.Err(problems)
	}
	s, err := c.settings()
	if err != nil {
		return nil, err
	}
	return &run.Reread{Tasks: append([]workflow.Task{plan.Integration}, plan.Tasks...), Plan: *plan, Notify: s.Notify}, nil
}

// RespondRequest replies to the request that a task's agent waits on.
type RespondRequest struct {
	Workflow string `json:"workflow,omitempty"`
	Task     int    `json:"task"`
	// Action is "approve", "deny" or "answer". Text is the answer, or a word to go with the other two.
	Action string `json:"action"`
	Text   string `json:"text,omitempty"`
	// Always approves that same request for the rest of the run.
	Always bool `json:"always,omitempty"`
	// Detail is that of the request that the person saw. If it is set and the task now asks something else, the reply is refused.
	Detail string `json:"detail,omitempty"`
}

// Respond approves, denies or answers. The agent goes on in the same turn.
func (c *Client) Respond(ctx context.Context, req RespondRequest) (Effect, error) {
	return c.control(ctx, Target{Workflow: req.Workflow}, func(f found, _ run.Target) (engine.Command, error) {
		if req.Action != "approve" && req.Action != "deny" && req.Action != "answer" {
			return engine.Command{}, fmt.Errorf("the reply is approve, deny or answer, not %q", req.Action)
		}
		return engine.Command{Respond: &run.Respond{
			Ref: run.Ref{Run: f.runID, Task: req.Task}, Answer: agent.Answer{Allow: req.Action != "deny", Text: req.Text},
			Answering: req.Action == "answer", Always: req.Always, Detail: req.Detail,
		}}, nil
	})
}

// Send gives a running agent a word from a person.
func (c *Client) Send(ctx context.Context, workflow string, task int, text string) (Effect, error) {
	return c.control(ctx, Target{Workflow: workflow}, func(f found, _ run.Target) (engine.Command, error) {
		return engine.Command{Send: &engine.Message{Ref: run.Ref{Run: f.runID, Task: task}, Text: text}}, nil
	})
}
