package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) demoCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "demo [DIR]",
		Short: "Run a small workflow in a scratch project, with no agent and no key",
		Long: `Make a scratch project, and run a workflow of four tasks in it. Two run side by side, and a check catches the
mistake of one. A shell script stands in for the agent; the engine, the branches and the checks are real.

It needs only Git and sh, and writes only in DIR, which must be new or empty. By default that is a temporary folder.`,
		Example:           "  cdg demo",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			demo, err := api.NewDemo(cmd.Context(), a.Dir, a.Env, optional(args))
			if err != nil {
				return err
			}
			defer demo.Close()
			return a.runDemo(cmd.Context(), demo)
		},
	})
}

func (a *app) runDemo(ctx context.Context, demo *api.Demo) error {
	graph, err := demo.Graph(demo.Workflow, "text")
	if err != nil {
		return err
	}
	a.err.printf("The scratch project is %s. A script stands in for the agent.\n\n%s\n", demo.Project.Root, graph)
	if _, err := a.submit(ctx, demo.Client, api.SubmitRequest{Workflows: []string{demo.Workflow}}); err != nil {
		return err
	}
	ending, views, err := a.wait(ctx, demo.Client, api.WaitRequest{Workflows: []string{demo.Workflow}})
	if err != nil {
		return err
	}
	w := views[0]
	shown := struct {
		Dir string `json:"dir"`
		*api.Workflow
	}{demo.Project.Root, w}
	if ending != api.Accepted {
		return ended(ending, a.report(shown, func() { a.out.outcome(w) }))
	}
	result, err := demo.Result(ctx, w)
	if err != nil {
		return err
	}
	w.Next = demo.Next()
	return a.report(shown, func() {
		a.out.printf("\nThe workflow is %s. The checkout is as it was, and the result is on %s:\n\n", state(w.Status), bold.of(w.IntegrationBranch))
		a.out.block(2, result)
		for _, t := range w.Tasks {
			if len(t.Attempts) > 1 {
				a.out.printf("\n%s took %s: cdg ran the tests itself, and handed the failure back to the agent.\n", words.Subject(w, &t), words.Count(len(t.Attempts), "attempt"))
			}
		}
		a.out.printf("\nTry next:\n\n")
		for _, h := range w.Next {
			a.out.printf("  %s\n", bold.of(h.Command))
		}
		a.out.printf("\nAll of the demo is in %s. To start in a repository of your own, run  cdg init  there.\n", demo.Dir)
	})
}
