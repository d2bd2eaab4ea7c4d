package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/tui"
	"cdg/internal/words"
)

func (a *app) uiCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ui [WF]",
		Short: "See and review runs in a terminal dashboard",
		Long: `Show the queue, a workflow's graph as it runs, and each task's log, diff, checks and report.
Every verdict, approval, pause, kill and recover is a key, and ? lists them. Runs go on when you quit.`,
		Example:           "  cdg ui\n  cdg ui feature",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			if !a.canShowDashboard() {
				return errors.New("cannot show the dashboard: it needs a terminal\n  To watch without one:  cdg status --watch")
			}
			return a.dashboard(ctx, c, optional(args))
		}),
	}
}

func (a *app) canShowDashboard() bool { return isTerminal(a.In) && a.out.terminal != nil && !a.json }

func (a *app) dashboard(ctx context.Context, c *api.Client, workflow string) error {
	err := tui.Run(ctx, c, tui.Options{Workflow: workflow, In: a.In, Out: a.out.terminal, Env: a.Env, Coloured: a.out.coloured})
	if err != nil {
		return err
	}
	o, err := c.Status()
	for _, w := range slices.Concat(o.Queue, o.Items) {
		a.err.printf("%s is %s.\n", words.Name(&w), state(w.Status))
	}
	if len(o.Queue)+len(o.Items) > 0 {
		a.err.hints(api.Hint{Text: "Runs go on. To come back", Command: "cdg ui"})
	}
	return cmp.Or(ctx.Err(), err)
}
