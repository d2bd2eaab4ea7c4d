package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/run"
	"cdg/internal/words"
)

// reviewCommands returns the verdicts, and review, which has them again with clear.
func (a *app) reviewCommands(s scope, actions ...run.Action) []*cobra.Command {
	review := &cobra.Command{Use: "review", Short: "Give a verdict, or clear one"}
	var commands []*cobra.Command
	for _, action := range actions {
		commands = append(commands, a.verdictCommand(s, action))
		review.AddCommand(sameAs(string(s)+" "+string(action), a.verdictCommand(s, action), string(action)))
	}
	review.AddCommand(a.clearCommand(s))
	return append(commands, review)
}

func exampleFlags(s scope, action run.Action) string {
	if s == onWorkflow && action == run.Defer {
		action = run.Cancel
	}
	return map[run.Action]string{
		run.Cancel: " --downstream proceed", run.Defer: " --code commit",
		run.RequestChanges: ` -m "Cover the empty case too"`, run.Rework: ` -m "Use the existing parser"`,
	}[action]
}

func (a *app) verdictCommand(s scope, action run.Action) *cobra.Command {
	req := api.ReviewRequest{Action: action}
	long, example := words.Verdict(action, s == onWorkflow), exampleFlags(s, action)
	short, _, _ := strings.Cut(long, ".")
	cmd := &cobra.Command{Use: string(action), Short: short, Long: long}
	a.judgeCommand(cmd, s, func(ctx context.Context, c *api.Client, workflows []string, tasks *run.Selection) ([]api.Effect, error) {
		req.Workflows, req.Tasks = workflows, tasks
		return a.review(ctx, c, req)
	})
	cmd.Example = "  cdg task " + string(action) + " 2 -w feature" + example
	if s == onWorkflow {
		cmd.Example = "  cdg dag " + string(action) + " feature" + example
	}
	flags, codes := cmd.Flags(), action.Codes(s == onWorkflow)
	choiceFlag(cmd, &req.Code, "code", "`WHAT` becomes of the changes, the default first", codes...)
	if action.Final() {
		choiceFlag(cmd, &req.Downstream, "downstream", "`WHAT` becomes of the dependants", action.Downstreams()...)
	}
	flags.StringVarP(&req.Message, "message", "m", "", "`TEXT` for the note, the agent or the commit")
	flags.BoolVarP(&req.Kill, "kill", "k", false, "first kill a task that is running")
	flags.BoolVarP(&req.Pause, "pause", "p", false, "first pause a task that is running (at most 60 s)")
	flags.BoolVarP(&req.Yes, "yes", "y", false, "agree to skip decided tasks, and to accept unstarted ones that a selector picks")
	if action == run.Accept {
		flags.BoolVar(&req.SkipChecks, "skip-checks", false, "accept in spite of failed checks; this is recorded")
		flags.BoolVar(&req.AllowProtected, "allow-protected", false, "accept changes to protected files; this is recorded")
	}
	if slices.Contains(codes, run.Discard) {
		flags.BoolVar(&req.Purge, "purge", false, "with --code discard, keep nothing for cdg undo")
	}
	return cmd
}

// review gives a verdict. On a terminal it asks what the request leaves open; elsewhere that is the error.
func (a *app) review(ctx context.Context, c *api.Client, req api.ReviewRequest) ([]api.Effect, error) {
	for {
		effects, err := c.Review(ctx, req)
		question, ok := errors.AsType[*api.Question](err)
		if !ok || !a.canAsk() {
			return effects, err
		}
		var choice string
		switch question.Flag {
		case "yes":
			err = a.confirm(ctx, question.Text, "Go on?")
		case "kill":
			choice, err = a.choose(ctx, question.Text+" How should it be stopped?", question.Choices...)
		default:
			choice, err = a.choose(ctx, question.Text, question.Choices...)
		}
		req = req.Answered(question, choice)
		if errors.Is(err, io.EOF) {
			return nil, errDeclined
		} else if err != nil {
			return nil, err
		}
	}
}

func (a *app) clearCommand(s scope) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "clear",
		Short:   "Return reviewed workflows to planning, and keep their branches",
		Example: "  cdg dag review clear feature",
	}
	if s == onTasks {
		cmd.Short = "Return tasks of a reviewed workflow to planning"
		cmd.Long = cmd.Short + ".\nThe next submit runs only those, on the same base, with the others' results."
		cmd.Example = "  cdg task review clear --downfrom 3 -w feature"
	}
	return a.judgeCommand(cmd, s, func(ctx context.Context, c *api.Client, workflows []string, tasks *run.Selection) ([]api.Effect, error) {
		return c.Clear(ctx, workflows, tasks)
	})
}

// judgeCommand finishes a command that takes several workflows, or tasks of one.
func (a *app) judgeCommand(cmd *cobra.Command, s scope, judge func(context.Context, *api.Client, []string, *run.Selection) ([]api.Effect, error)) *cobra.Command {
	picked := a.pick(cmd, s)
	if s == onWorkflow {
		cmd.Use, cmd.Args, cmd.ValidArgsFunction = cmd.Name()+" [WF...]", nil, a.completeWorkflows
	}
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
		target, err := picked.target(args)
		if err != nil {
			return err
		}
		if s == onTasks {
			args = []string{target.Workflow}
		}
		effects, err := judge(ctx, c, args, target.Tasks)
		if err != nil {
			return err
		}
		return a.reportEffects(s, effects...)
	})
	return a.jsonFlag(cmd)
}
