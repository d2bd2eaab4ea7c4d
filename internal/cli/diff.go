package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) taskDiffCommand() *cobra.Command {
	var workflow string
	cmd := a.diffCommand(&cobra.Command{
		Use:     "diff ID",
		Short:   "Show a task's own changes, also while it runs",
		Example: "  cdg task diff 2 -w feature --stat",
	}, cobra.ExactArgs(1), func(req *api.DiffRequest, arg string) (err error) {
		req.Workflow = workflow
		req.Task, err = taskID(arg)
		return err
	})
	a.workflowFlag(cmd, &workflow)
	return cmd
}

func (a *app) dagDiffCommand() *cobra.Command {
	return a.diffCommand(&cobra.Command{
		Use:               "diff [WF]",
		Short:             "Show a workflow's result, or what has been accepted so far",
		Example:           "  cdg dag diff feature -- src",
		ValidArgsFunction: firstOnly(a.completeWorkflows),
	}, cobra.MaximumNArgs(1), func(req *api.DiffRequest, arg string) error {
		req.Workflow = arg
		return nil
	})
}

func (a *app) execDiffCommand() *cobra.Command {
	return a.diffCommand(&cobra.Command{
		Use:               "diff ID",
		Short:             "Show an item's own changes, also while it runs",
		Example:           "  cdg exec diff PJR-7K2M",
		ValidArgsFunction: firstOnly(a.completeRunningItems),
	}, cobra.ExactArgs(1), func(req *api.DiffRequest, arg string) (err error) {
		req.Task = 1
		req.Workflow, err = api.ItemWorkflow(arg)
		return err
	})
}

func (a *app) diffCommand(cmd *cobra.Command, names cobra.PositionalArgs, aim func(req *api.DiffRequest, arg string) error) *cobra.Command {
	var stat bool
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files, with the lines added and removed")
	a.withPaths(cmd, names, func(ctx context.Context, c *api.Client, arg string, paths []string) error {
		req := api.DiffRequest{Paths: paths}
		if err := aim(&req, arg); err != nil {
			return err
		}
		if !stat && !a.json {
			return a.patch(ctx, c, req)
		}
		diff, err := c.Diff(ctx, req)
		if err != nil {
			return err
		}
		return a.report(diff, func() {
			a.remark(diff.Remarks...)
			a.out.files(diff.Files)
		})
	})
	return a.jsonFlag(cmd)
}

// withPaths gives a command "-- PATH..." after its one argument. run gets the paths from the checkout's root.
func (a *app) withPaths(cmd *cobra.Command, names cobra.PositionalArgs, run func(ctx context.Context, c *api.Client, arg string, paths []string) error) {
	split := func(args []string) (before, after []string) {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			return args[:dash], args[dash:]
		}
		return args, nil
	}
	cmd.Use += " [-- PATH...]"
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		before, _ := split(args)
		return names(cmd, before)
	}
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, args []string) (err error) {
		before, paths := split(args)
		if len(paths) > 0 {
			if paths, err = c.FromCheckoutRoot(paths); err != nil {
				return err
			}
		}
		return run(ctx, c, optional(before), paths)
	})
}

func (a *app) patch(ctx context.Context, c *api.Client, req api.DiffRequest) error {
	var remarks []string
	var err error
	if isTerminal(a.Out) {
		shown := newPatchView(a.out)
		remarks, err = c.Patch(ctx, req, shown)
		shown.flush()
	} else {
		req.Binary = true
		remarks, err = c.Patch(ctx, req, a.out)
	}
	a.remark(remarks...)
	return err
}

// files prints changed files with their counts, and the totals.
func (p *printer) files(files []api.FileDiff) {
	var rows []row
	added, removed := 0, 0
	for _, f := range files {
		r := row{f.Change, f.Path, green.of(fmt.Sprintf("+%d", f.Added)), red.of(fmt.Sprintf("-%d", f.Removed))}
		if f.OldPath != "" {
			r[1] = f.OldPath + " → " + f.Path
		}
		if f.Binary {
			r[2], r[3] = dim.of("binary"), ""
		}
		rows, added, removed = append(rows, r), added+f.Added, removed+f.Removed
	}
	if p.table(nil, rows); len(files) > 0 {
		p.printf("%s changed, +%d -%d\n", words.Count(len(files), "file"), added, removed)
	}
}
