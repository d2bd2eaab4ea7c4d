package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/run"
	"cdg/internal/words"
)

func projectFlag(cmd *cobra.Command, project *string) {
	cmd.Flags().StringVar(project, "project", "", "the `ID` of a SpecDojo project other than the current one")
}

func (a *app) execRunCommand() *cobra.Command {
	var req api.ExecRequest
	var noWait bool
	cmd := &cobra.Command{
		Use:   "run --register ID...",
		Short: "Run items, or resume them, and wait until they land or need you",
		Long: `Run each item's text as a prompt on a branch exec/ID, check the result, and land it on the target.
It waits as cdg run does, with the same exit codes.

An item that has stopped needs --resume, which first merges the target into its workspace,
or --force-restart.`,
		Example: `  cdg exec run --register PJR-7K2M PJR-A3F9 --parallel 2
  cdg exec run --register PJR-7K2M --resume
  cdg exec run --register PJR-7K2M --resume --resume-from executor --resume-note "Keep the old flag"`,
		ValidArgsFunction: a.completeRunningItems,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			req.IDs = strings.FieldsFunc(strings.Join(slices.Concat(req.IDs, args), ","), func(r rune) bool { return r == ',' || r == ' ' })
			executions, refusal := c.Exec(ctx, req)
			if len(executions) == 0 {
				return refusal
			}
			if req.DryRun {
				return a.report(oneOrMany(executions), func() { a.out.executions(executions) })
			}
			if refusal != nil {
				a.complain(refusal)
			}
			err := a.followItems(ctx, c, req.Project, noWait, executions)
			if code, _ := errors.AsType[exitCode](err); refusal != nil && (err == nil || code == exitNeedsPerson || code == exitSetAside) {
				return exitError
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&req.IDs, "register", nil, "the items: one `ID` or several, apart or with commas")
	flags.IntVar(&req.Parallel, "parallel", 1, "run `N` items at once")
	flags.StringVar(&req.By, "by", "", "the `AGENT`, instead of the default one")
	flags.BoolVar(&req.DryRun, "dry-run", false, "print what would run, and change nothing")
	flags.Bool("worktree", false, "changes nothing: an item always runs in a workspace of its own")
	flags.BoolVar(&req.Resume, "resume", false, "go on where it stopped")
	flags.BoolVar(&req.RestoreWorkspace, "restore-workspace", false, "make a workspace that is gone again, from the checkpoint")
	flags.BoolVar(&req.ForceRestart, "force-restart", false, "save the old work as a snapshot, and start over at the target's tip")
	resumeFlags(cmd, &req.Resumption)
	unattendedFlag(cmd, &req.Unattended)
	projectFlag(cmd, &req.Project)
	noWaitFlag(cmd, &noWait)
	_ = cmd.RegisterFlagCompletionFunc("register", a.completeRunningItems)
	return a.jsonFlag(cmd)
}

func (p *printer) executions(executions []api.Execution) {
	for i, e := range executions {
		if i > 0 {
			p.printf("\n")
		}
		p.fields(
			field{"Would " + e.Action, bold.of(e.ID + " " + e.Title)}, field{"Stage", e.Stage}, field{"Agent", e.Agent},
			field{"Branch", e.Branch}, field{"Target", e.Target}, field{"Prompt", e.Prompt},
		)
	}
}

func (a *app) followItems(ctx context.Context, c *api.Client, project string, noWait bool, executions []api.Execution) error {
	var ids, workflows []string
	for _, e := range executions {
		ids, workflows = append(ids, e.ID), append(workflows, e.Workflow)
		a.remark(e.Remarks...)
	}
	ending, views, err := a.wait(ctx, c, api.WaitRequest{Workflows: workflows, NoWait: noWait})
	var items []api.ItemRun
	if err == nil && a.json {
		items, err = c.ItemRuns(ctx, project, ids...)
	}
	if err != nil {
		return err
	}
	return ended(ending, a.report(oneOrMany(items), func() { a.out.outcomes(views) }))
}

func (a *app) execStatusCommand() *cobra.Command {
	var watch bool
	var project string
	cmd := &cobra.Command{
		Use:   "status [ID]",
		Short: "Show an item's run, or list all the items that have run",
		Long: `Show an item's run, or list all the items that have run.
The JSON is an object for an ID, and otherwise an array. Its status is the item's own, such as waiting
or review; the run's state is in phase, runStatus, substatus and result.`,
		Example:           "  cdg exec status PJR-7K2M --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeRunningItems),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			return a.show(ctx, c, watch, func() (any, func(*printer), error) {
				items, err := c.ItemRuns(ctx, project, args...)
				if err != nil || len(args) == 0 {
					return items, func(p *printer) { p.itemRuns(items) }, err
				}
				return items[0], func(p *printer) { p.itemRun(items[0]) }, nil
			})
		}),
	}
	projectFlag(cmd, &project)
	return a.statusFlags(cmd, &watch)
}

func (p *printer) itemRuns(items []api.ItemRun) {
	if len(items) == 0 {
		p.printf("No item has run yet.\n")
		p.hints(api.Hint{Text: "To run one", Command: "cdg exec run --register ID"})
	}
	rows, runs := make([]row, len(items)), make([]api.Workflow, len(items))
	for i, item := range items {
		t := item.Task
		rows[i], runs[i] = row{item.ID, t.Title, item.Status, state(t.Status), words.Detail(&t), item.Target, words.Spent(words.Tokens, t), words.Spent(words.Cost, t)}, *item.Run
	}
	p.table([]string{"ID", "TITLE", "STATUS", "RUN", "DETAIL", "TARGET", "TOKENS", "COST"}, rows)
	p.engineDown(runs...)
}

func (p *printer) itemRun(item api.ItemRun) {
	p.task(&item.Task,
		field{"Item", bold.of(item.ID + " " + item.Title)}, field{"Status", item.Status}, field{"Problem", item.Problem},
		field{"Run", fullState(item.Task.Status)}, field{"Target", item.Target},
	)
	p.engineDown(*item.Run)
}

func (a *app) execKillCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:               "kill ID",
		Short:             "End an item's agent now, and keep its work for --resume",
		Example:           "  cdg exec kill PJR-7K2M",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: firstOnly(a.completeRunningItems),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			workflow, err := api.ItemWorkflow(args[0])
			if err != nil {
				return err
			}
			effect, err := c.Kill(ctx, api.Target{Workflow: workflow, Tasks: &run.Selection{Only: []int{1}}})
			if err != nil {
				return err
			}
			return a.reportEffects(onTasks, effect)
		}),
	})
}
