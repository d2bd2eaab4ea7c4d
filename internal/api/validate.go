package api

import (
	"context"
	"errors"

	"cdg/internal/branch"
	"cdg/internal/document"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

// Problem is something wrong in a workflow or the settings, with its place and its fix.
type Problem = document.Problem

// InvalidError is the error of a command that met problems. It prints them all.
type InvalidError = document.InvalidError

// Validation is what was found in one workflow, and in the settings that apply to it.
type Validation struct {
	Workflow string    `json:"workflow"`
	File     string    `json:"file"`
	Valid    bool      `json:"valid"`
	Tasks    int       `json:"tasks,omitempty"`
	Problems []Problem `json:"problems"`
}

// Validate checks workflows, and runs nothing. With no name it checks them all.
func (c *Client) Validate(ctx context.Context, names []string) ([]Validation, error) {
	refs, err := c.files(names)
	if err != nil {
		return nil, err
	}
	results := []Validation{}
	for _, ref := range refs {
		plan, problems, err := c.plan(ref, c.options(ctx))
		if err != nil {
			return nil, err
		}
		v := Validation{Workflow: ref.Name, File: ref.File, Valid: plan != nil, Problems: append([]Problem{}, problems...)}
		if plan != nil {
			v.Tasks = len(plan.Tasks)
		}
		results = append(results, v)
	}
	return results, nil
}

// Graph draws a workflow's graph as text, mermaid or dot.
func (c *Client) Graph(name, format string) (string, error) {
	w, err := c.Workflow(name)
	if err != nil {
		return "", err
	}
	plan := &workflow.Plan{Name: w.Workflow}
	for _, t := range w.Tasks {
		spec := workflow.Task{ID: t.ID, Title: t.Title, Dependencies: t.Dependencies, Run: t.Run}
		spec.Agent.Name = t.Agent
		plan.Tasks = append(plan.Tasks, spec)
	}
	return workflow.Graph(plan, format)
}

func (c *Client) files(names []string) ([]workflow.Ref, error) {
	if len(names) == 0 {
		return workflow.List(c.Project.Dir())
	}
	refs, errs := make([]workflow.Ref, len(names)), make([]error, len(names))
	for i, name := range names {
		refs[i], errs[i] = workflow.Find(c.Project.Dir(), c.Cwd, name)
	}
	return refs, errors.Join(errs...)
}

// plan reads a workflow. The plan is nil if one of the problems is an error.
func (c *Client) plan(ref workflow.Ref, options workflow.Options) (*workflow.Plan, []Problem, error) {
	s, problems, err := settings.Load(c.Project.Dir())
	if _, invalid := errors.AsType[*InvalidError](err); invalid {
		return nil, problems, nil
	} else if err != nil {
		return nil, nil, err
	}
	plan, more := workflow.Load(ref, s, options)
	return plan, append(problems, more...), nil
}

// options also looks for the holders of each branchName. If it can't, the task is held when its turn comes.
func (c *Client) options(ctx context.Context) workflow.Options {
	return workflow.Options{Env: c.Env, BranchHolders: func(name string) []string {
		var clones []string
		if s, err := c.settings(); err == nil {
			replicas, _ := c.replicas(s)
			clones = clonesOf(replicas)
		}
		holders, _ := branch.Holders(ctx, c.Project, clones, c.Env, name)
		return holders
	}}
}
