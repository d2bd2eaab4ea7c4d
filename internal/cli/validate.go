package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) validateCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "validate [WF...]",
		Short: "Report every problem in workflows, each with its place and its fix",
		Long: `Report every problem in workflows and their settings, each with its place and its fix.
It runs nothing. With no WF it reads them all. It exits 1 on an error, and 0 on warnings alone.`,
		Example:           "  cdg dag validate feature",
		ValidArgsFunction: a.completeWorkflows,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			results, err := c.Validate(ctx, args)
			if err == nil {
				err = a.report(results, func() { a.out.validations(results) })
			}
			if err == nil && slices.ContainsFunc(results, func(v api.Validation) bool { return !v.Valid }) {
				return exitError
			}
			return err
		}),
	})
}

func (p *printer) validations(results []api.Validation) {
	if len(results) == 0 {
		p.printf("There is no workflow in .codedag/dags.\n")
	}
	shown := map[api.Problem]bool{} // those of the settings come with every workflow
	for _, v := range results {
		for _, problem := range v.Problems {
			if !shown[problem] {
				shown[problem] = true
				p.problems([]api.Problem{problem})
			}
		}
		if v.Valid {
			p.printf("%s is %s (%s).\n", v.Workflow, green.of("valid"), words.Count(v.Tasks, "task"))
		} else {
			p.printf("%s is %s.\n", v.Workflow, red.of("invalid"))
		}
	}
}

func (a *app) graphCommand() *cobra.Command {
	format := "text"
	cmd := &cobra.Command{
		Use:   "graph [WF]",
		Short: "Draw a workflow's tasks and dependencies",
		Example: `  cdg dag graph feature
  cdg dag graph feature --format dot | dot -Tsvg > feature.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(_ context.Context, c *api.Client, args []string) error {
			graph, err := c.Graph(optional(args), format)
			if err != nil {
				return err
			}
			return a.report(map[string]string{"format": format, "graph": graph}, func() { a.out.printf("%s", graph) })
		}),
	}
	choiceFlag(cmd, &format, "format", "the `FORMAT`", "text", "mermaid", "dot")
	return a.jsonFlag(cmd)
}
