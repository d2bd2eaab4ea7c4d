package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cdg/internal/api"
	"cdg/internal/run"
)

func (s server) addWorkflowTools() {
	add(s, sdk.Tool{
		Name: "validate", Annotations: reads(),
		Description: "Check workflow files under .codedag/dags, and run nothing. Each problem has its line and its fix.",
	}, validate)
	add(s, sdk.Tool{
		Name: "submit", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)},
		Description: "Validate and queue workflows, all or none, and return at once. This starts agents and commands, which spend the user's money. The run outlives this session.",
	}, submit)
	add(s, sdk.Tool{
		Name: "status", Annotations: reads(),
		Description: "With no input, list the workflows. With a workflow or an item, show its run and its tasks: state, reason, open request, tokens, cost and next commands. With a task too, add that task's checks, attempts and report.",
	}, status)
	add(s, sdk.Tool{
		Name: "logs", Annotations: reads(),
		Description: "Read the end of a log: what the agents said, ran and edited.",
	}, logs)
	add(s, sdk.Tool{
		Name: "diff", Annotations: reads(),
		Description: "Read the changes of a workflow, a task or an item as a patch. A long patch loses its middle: list its files with stat, and ask for some paths.",
	}, diff)
}

type validateInput struct {
	Workflows []string `json:"workflows,omitempty" jsonschema:"Names or paths. Left out, all are checked."`
	paging
}

func validate(ctx context.Context, c *api.Client, in validateInput) (any, error) {
	all, err := c.Validate(ctx, in.Workflows)
	answer := struct {
		Valid     bool             `json:"valid"`
		Workflows []api.Validation `json:"workflows"`
		rest
	}{Valid: !slices.ContainsFunc(all, func(v api.Validation) bool { return !v.Valid })}
	answer.Workflows, answer.rest = page(all, in.paging)
	return answer, err
}

type submitInput struct {
	Workflows          []string `json:"workflows" jsonschema:"Names or paths."`
	Parallel           bool     `json:"parallel,omitempty" jsonschema:"Start at once, outside the queue."`
	IncludeUncommitted bool     `json:"includeUncommitted,omitempty" jsonschema:"Let the tasks see the checkout's uncommitted changes."`
	Unattended         bool     `json:"unattended,omitempty" jsonschema:"Deny at once whatever an agent asks permission for."`
}

func submit(ctx context.Context, c *api.Client, in submitInput) (any, error) {
	return c.Submit(ctx, api.SubmitRequest{Workflows: in.Workflows, Parallel: in.Parallel, IncludeUncommitted: in.IncludeUncommitted, Unattended: in.Unattended})
}

// subject names a run, or one of its tasks.
type subject struct {
	Workflow string `json:"workflow,omitempty" jsonschema:"A workflow's name. Left out, it is the head of the queue, or else the latest run."`
	Task     *int   `json:"task,omitempty" jsonschema:"The id of one of its tasks."`
	Item     string `json:"item,omitempty" jsonschema:"The id of a register item that has run, in place of a workflow."`
}

func (s subject) name() (string, error) {
	switch {
	case s.Item == "":
		return s.Workflow, nil
	case s.Workflow != "":
		return "", errors.New("name a workflow or an item, not both")
	}
	return api.ItemWorkflow(s.Item)
}

// maxWait is below the minute that clients give a call.
const maxWait = 50

type statusInput struct {
	subject
	WaitSeconds uint `json:"waitSeconds,omitempty" jsonschema:"First wait up to this long, at most 50, for the run to end or to need a person."`
	paging
}

func status(ctx context.Context, c *api.Client, in statusInput) (any, error) {
	if in.subject == (subject{}) && in.WaitSeconds == 0 {
		return overview(c, in.paging)
	}
	name, err := in.name()
	if err != nil {
		return nil, err
	}
	w, err := c.Workflow(name)
	if err == nil {
		err = settle(ctx, c, w, time.Duration(min(in.WaitSeconds, maxWait))*time.Second)
	}
	if err != nil {
		return nil, err
	}
	if in.Task != nil {
		_, tasks, err := c.Tasks(w.Workflow, run.Selection{Only: []int{*in.Task}})
		if err != nil {
			return nil, err
		}
		return tasks[0], nil
	}
	for i := range w.Tasks {
		t := &w.Tasks[i]
		t.Checks, t.Attempts, t.Report = nil, nil, ""
	}
	answer := struct {
		*api.Workflow
		rest
	}{Workflow: w}
	w.Tasks, answer.rest = page(w.Tasks, in.paging)
	return answer, nil
}

// settle keeps a view up to date until its run stands still. Unlike api.Client.Wait, it starts no engine.
func settle(ctx context.Context, c *api.Client, w *api.Workflow, limit time.Duration) error {
	still := func() bool { return w.Phase == run.Planning || w.Finished || w.NeedsPerson || w.EngineDown }
	if limit == 0 || still() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for range c.Watch(ctx) {
		if _, err := c.Refresh(w); err != nil || still() {
			return err
		}
	}
	return nil
}

func overview(c *api.Client, from paging) (any, error) {
	o, err := c.Status()
	var answer struct {
		Workflows []api.Workflow `json:"workflows"`
		rest
	}
	answer.Workflows, answer.rest = page(append(o.Queue, slices.Concat(o.Items, o.Planning, o.Reviewed)...), from)
	return answer, err
}

type logsInput struct {
	subject
	Lines uint16 `json:"lines,omitempty" jsonschema:"How many of the last lines. The default is 100."`
}

func logs(ctx context.Context, c *api.Client, in logsInput) (any, error) {
	name, err := in.name()
	if err != nil {
		return nil, err
	}
	text := newExcerpt()
	err = c.Logs(ctx, api.LogRequest{Workflow: name, Task: in.Task, Last: cmp.Or(int(in.Lines), 100)}, text)
	return cmp.Or(text.String(), "The log is empty."), err
}

type diffInput struct {
	subject
	Paths []string `json:"paths,omitempty" jsonschema:"Only these files and folders, from the repository's root."`
	Stat  bool     `json:"stat,omitempty" jsonschema:"List the files and their line counts, in place of the patch."`
	paging
}

func diff(ctx context.Context, c *api.Client, in diffInput) (any, error) {
	name, err := in.name()
	if err != nil {
		return nil, err
	}
	req := api.DiffRequest{Workflow: name, Paths: in.Paths}
	if in.Task != nil {
		req.Task = *in.Task
	}
	if in.Stat {
		var answer struct {
			api.Diff
			rest
		}
		answer.Diff, err = c.Diff(ctx, req)
		answer.Files, answer.rest = page(answer.Files, in.paging)
		return answer, err
	}
	patch := newExcerpt()
	remarks, err := c.Patch(ctx, req, patch)
	return strings.Join(append(remarks, cmp.Or(patch.String(), "No changes.")), "\n"), err
}
