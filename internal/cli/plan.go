package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) planCommand() *cobra.Command {
	var req api.PlanRequest
	cmd := &cobra.Command{
		Use:   "plan [GOAL]",
		Short: "Have an agent read the repository and write a workflow",
		Long: `Have an agent read the repository and write a workflow for a goal. It reads a throwaway checkout of HEAD, so it
doesn't see uncommitted changes. Problems in its workflow go back to it, up to three times.

The workflow is saved in .codedag/dags, never over another, and nothing is started.`,
		Example: `  cdg plan "Add full-text search to the API"
  cdg plan --from issue.md -o search --agent claude`,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			req.Goal, req.OnText = strings.Join(args, " "), func(text string) { a.err.block(2, text) }
			planned, err := c.Plan(ctx, req)
			if err != nil {
				return err
			}
			a.err.problems(planned.Problems)
			defer a.remark(planned.Remarks...)
			return a.report(planned, func() {
				a.out.printf("Wrote %s (%s; tokens %s, cost %s).\n\n%s\n", planned.Path, words.Count(len(planned.Tasks), "task"),
					words.Tokens(planned.Usage), words.Cost(planned.Usage), planned.Graph)
				a.out.hints(hint("Read the file, then run it", "cdg run", planned.Workflow))
			})
		}),
	}
	cmd.Flags().StringVar(&req.From, "from", "", "read the goal, or more about it, from `FILE`")
	cmd.Flags().StringVarP(&req.Name, "output", "o", "", "the workflow's `NAME`; by default the goal's first words")
	cmd.Flags().StringVar(&req.Agent, "agent", "", "the `AGENT` that plans, in place of the default one")
	return a.jsonFlag(cmd)
}
