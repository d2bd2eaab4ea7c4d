package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

func (a *app) doctorCommand() *cobra.Command {
	var reset bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check Git, the agents and the project",
		Long: `Check Git and the agents and, in a project, its repository, settings, workflows, state, engine and workspaces.
Each problem comes with its fix. It exits 1 on a failure, and 0 on warnings alone.

--reset-state moves a damaged state file aside, and lists the branches that hold work. It deletes nothing,
but the record of runs starts empty, so an unfinished run can't be continued.`,
		Example: "  cdg doctor\n  cdg doctor --reset-state",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if reset {
				return a.withClient(a.resetState)(cmd, args)
			}
			checkup := api.Doctor(cmd.Context(), a.Dir, a.Env)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if err := a.report(checkup, func() { a.out.findings(checkup.Findings) }); err != nil || checkup.OK {
				return err
			}
			return exitError
		},
	}
	cmd.Flags().BoolVar(&reset, "reset-state", false, "move a damaged state file aside")
	return a.jsonFlag(cmd)
}

func (p *printer) findings(findings []api.Finding) {
	const levelWidth, checkWidth = len("warning  "), len("repository  ")
	tints := map[api.Level]colour{api.LevelOK: green, api.LevelWarning: yellow, api.LevelFailure: red}
	for _, f := range findings {
		first, rest, _ := strings.Cut(f.Message, "\n")
		p.printf("%s%*s%-*s%s\n", tints[f.Level].of(string(f.Level)), levelWidth-len(f.Level), "", checkWidth, f.Check, first)
		if p.block(levelWidth+checkWidth, rest); f.Fix != "" {
			p.block(levelWidth+checkWidth, "  fix: "+f.Fix)
		}
	}
}

func (a *app) resetState(ctx context.Context, c *api.Client, _ []string) error {
	reset, err := c.ResetState(ctx)
	if err != nil {
		return err
	}
	return a.report(reset, func() {
		a.out.printf("The damaged state is kept as:\n")
		a.out.block(2, strings.Join(reset.Moved, "\n"))
		if len(reset.Work) == 0 {
			a.out.printf("No branch has commits that HEAD lacks.\n")
		} else {
			a.out.printf("These have commits that HEAD lacks:\n")
			a.out.keptRefs(reset.Work)
		}
		a.out.printf("The workspaces in %s are as they were. Every workflow is in planning again.\n", reset.Pool)
	})
}
