package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/run"
)

func submitFlags(cmd *cobra.Command, req *api.SubmitRequest) {
	cmd.Flags().BoolVar(&req.Parallel, "parallel", false, "start at once, outside the queue")
	cmd.Flags().BoolVar(&req.IncludeUncommitted, "include-uncommitted", false, "start from a commit of your uncommitted changes; the checkout stays as it is")
	unattendedFlag(cmd, &req.Unattended)
	choiceFlag(cmd, &req.TaskAutoAccepted, "task-auto-accepted", "`WHEN` a task is accepted by itself", "always", "done", "none")
	choiceFlag(cmd, &req.DagAutoAccepted, "dag-auto-accepted", "`WHEN` the workflow is accepted by itself", "always", "done", "none")
}

func unattendedFlag(cmd *cobra.Command, unattended *bool) {
	cmd.Flags().BoolVar(unattended, "unattended", false, "deny at once whatever an agent asks permission for")
}

func noWaitFlag(cmd *cobra.Command, noWait *bool) {
	cmd.Flags().BoolVar(noWait, "no-wait", false, "exit 3 at a usage limit, instead of waiting for it to lift")
}

func (a *app) submitCommand() *cobra.Command {
	var req api.SubmitRequest
	var attach, noWait bool
	cmd := &cobra.Command{
		Use:   "submit WF...",
		Short: "Validate workflows and queue them, all or none",
		Long: `Validate workflows and queue them, all or none, and return. They run in order, one at a time,
and go on when the terminal closes. A reviewed workflow needs  cdg dag review clear  first.`,
		Example: `  cdg dag submit api docs
  cdg dag submit feature --task-auto-accepted none --attach`,
		ValidArgsFunction: a.completeWorkflows,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			req.Workflows = args
			submitted, err := a.submit(ctx, c, req)
			if err != nil {
				return err
			}
			if attach && a.canShowDashboard() && !noWait {
				return a.dashboard(ctx, c, submitted.Workflows[0])
			} else if attach {
				return a.follow(ctx, c, noWait, submitted.Workflows...)
			}
			return a.report(submitted, func() {
				for _, name := range submitted.Workflows {
					a.out.printf("Submitted %s.\n", name)
				}
				a.err.hints(hint("To watch", "cdg run", submitted.Workflows[0]))
			})
		}),
	}
	submitFlags(cmd, &req)
	cmd.Flags().BoolVar(&attach, "attach", false, "then open the dashboard or, with no terminal, wait as cdg run does")
	cmd.Flags().BoolP("yes", "y", false, "ask nothing (submit has no question)")
	noWaitFlag(cmd, &noWait)
	return a.jsonFlag(cmd)
}

func (a *app) submit(ctx context.Context, c *api.Client, req api.SubmitRequest) (api.Submitted, error) {
	submitted, err := c.Submit(ctx, req)
	if already, ok := errors.AsType[*api.AlreadySubmittedError](err); ok {
		h := hint("To watch it", "cdg run", already.Name)
		return submitted, fmt.Errorf("%w\n  %s:  %s", err, h.Text, h.Command)
	}
	if err == nil {
		a.err.problems(submitted.Problems)
		a.remark(submitted.Remarks...)
	}
	return submitted, err
}

// runOptions are the flags of cdg run.
type runOptions struct {
	api.SubmitRequest
	yes, noWait bool
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
	cmd := &cobra.Command{
		Use:   "run WF",
		Short: "Run a workflow, and show its progress until it ends or needs you",
		Long: `Submit a workflow, and show its progress until it ends or only a person can move it.
If it is submitted already, attach to it. If it has been reviewed, ask before running it again.

On a terminal, what an agent asks is put to you there. Ctrl-C detaches, and the run goes on.
Progress goes to standard error, and the result to standard output.`,
		Example: `  cdg run feature
  cdg run feature -y --unattended --json > result.json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			return a.runWorkflow(ctx, c, args[0], options)
		}),
	}
	submitFlags(cmd, &options.SubmitRequest)
	cmd.Flags().BoolVarP(&options.yes, "yes", "y", false, "run a reviewed workflow again without asking")
	noWaitFlag(cmd, &options.noWait)
	return a.jsonFlag(cmd)
}

// runWorkflow is cdg run.
func (a *app) runWorkflow(ctx context.Context, c *api.Client, name string, o runOptions) error {
	w, err := c.Workflow(name)
	if err != nil {
		return err
	}
	if w.Finished && w.Phase == run.Reviewed {
		if err := a.clearToRunAgain(ctx, c, w, o.yes); err != nil {
			return err
		}
	}
	attach := !w.Finished && w.Phase != run.Planning
	if !attach {
		o.Workflows = []string{name}
		_, err := a.submit(ctx, c, o.SubmitRequest)
		if _, attach = errors.AsType[*api.AlreadySubmittedError](err); err != nil && !attach {
			return err
		}
	}
	if attach {
		a.err.printf("%s is submitted already; attaching.\n", w.Workflow)
		if o.Parallel || o.IncludeUncommitted || o.Unattended || o.TaskAutoAccepted+o.DagAutoAccepted != "" {
			a.err.printf("It keeps the flags that it was submitted with.\n")
		}
	}
	return a.follow(ctx, c, o.noWait, w.Workflow)
}

func (a *app) clearToRunAgain(ctx context.Context, c *api.Client, w *api.Workflow, yes bool) error {
	if !yes {
		if err := a.confirm(ctx, fmt.Sprintf("%s has run, and is %s; its branches will stay.", w.Workflow, w.Result), "Run it again?"); err != nil {
			return err
		}
	}
	return c.ClearToRunAgain(ctx, w.Workflow)
}

func (a *app) waitCommand() *cobra.Command {
	var noWait bool
	cmd := &cobra.Command{
		Use:   "wait [WF]",
		Short: "Wait in silence until a workflow ends or needs a person",
		Long: `Wait in silence until a workflow ends or only a person can move it. The exit code says which:
0 accepted, 3 waits for a person, 4 cancelled or deferred. It starts the engine if none is running.`,
		Example:           "  cdg dag submit feature && cdg dag wait feature && cdg dag merge feature",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			ending, views, err := c.Wait(ctx, api.WaitRequest{Workflows: []string{optional(args)}, NoWait: noWait})
			if err == nil {
				err = a.report(views[0], func() {})
			}
			return ended(ending, err)
		}),
	}
	noWaitFlag(cmd, &noWait)
	return a.jsonFlag(cmd)
}

// ended turns the end of a wait into a command's error, which is nil for a run that was accepted.
func ended(ending api.Ending, err error) error {
	if err != nil || ending == api.Accepted {
		return err
	}
	return exitCode(ending)
}
