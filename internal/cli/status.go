package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) statusCommand() *cobra.Command {
	var watch bool
	return a.statusFlags(&cobra.Command{
		Use:   "status",
		Short: "List the queue, then the workflows in planning and the reviewed ones",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, _ []string) error {
			return a.show(ctx, c, watch, func() (any, func(*printer), error) {
				o, err := c.Status()
				return o, func(p *printer) { p.overview(o) }, err
			})
		}),
	}, &watch)
}

func (p *printer) overview(o api.Overview) {
	all := slices.Concat(o.Queue, o.Items, o.Planning, o.Reviewed)
	if len(all) == 0 {
		p.printf("There is no workflow yet. Write one in .codedag/dags, or have an agent do it.\n")
		p.hints(api.Hint{Text: "To plan one", Command: `cdg plan "GOAL"`})
		return
	}
	rows := make([]row, len(all))
	for i, w := range all {
		tokens, cost := words.Sum(words.Tokens, w.Usage, w.Coverage), words.Sum(words.Cost, w.Usage, w.Coverage)
		rows[i] = row{cmp.Or(w.Item, w.Workflow), fullState(w.Status), w.Reason, words.Tally(w.Counts), words.Elapsed(w.Status, w.Started, w.Ended), tokens, cost}
	}
	p.table([]string{"WORKFLOW", "STATUS", "REASON", "TASKS", "TIME", "TOKENS", "COST"}, rows)
	if slices.ContainsFunc(all, func(w api.Workflow) bool { return w.NeedsPerson || w.Counts[words.Asking] > 0 }) {
		p.printf("\n")
		p.hints(api.Hint{Text: "To see what waits for you", Command: "cdg inbox"})
	}
	p.engineDown(all...)
}

func (a *app) dagStatusCommand() *cobra.Command {
	var watch bool
	var flagged string
	cmd := &cobra.Command{
		Use:   "status [WF]",
		Short: "Show a workflow and its tasks",
		Example: `  cdg dag status feature --watch
  cdg dag status feature --json | jq '.tasks[] | select(.reason) | .id'`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			var w *api.Workflow
			name := cmp.Or(optional(args), flagged)
			return a.show(ctx, c, watch, func() (_ any, _ func(*printer), err error) {
				if w == nil || c.Superseded(w) || name == "" && w.Finished {
					w, err = c.Workflow(name)
				} else {
					_, err = c.Refresh(w)
				}
				return w, func(p *printer) { p.workflow(w) }, err
			})
		}),
	}
	a.workflowFlag(cmd, &flagged)
	cmd.ValidArgsFunction = firstOnly(a.completeWorkflows)
	return a.statusFlags(cmd, &watch)
}

func (p *printer) workflow(w *api.Workflow) {
	p.facts(words.WorkflowFacts(w), field{"Workflow", bold.of(w.Workflow)}, field{"Status", fullState(w.Status)}, field{"Reason", w.Reason})
	rows := make([]row, len(w.Tasks))
	for i, t := range w.Tasks {
		rows[i] = row{t.ID, t.Title, state(t.Status), words.Detail(&t), words.IDs(t.Dependencies), t.Agent, words.Elapsed(t.Status, t.Started, t.Ended), words.Spent(words.Tokens, t), words.Spent(words.Cost, t)}
	}
	p.printf("\n")
	p.table([]string{"ID", "TITLE", "STATUS", "DETAIL", "NEEDS", "AGENT", "TIME", "TOKENS", "COST"}, rows)
	p.stops(w)
	p.engineDown(*w)
}

func (a *app) inboxCommand() *cobra.Command {
	var watch bool
	return a.statusFlags(&cobra.Command{
		Use:   "inbox",
		Short: "List everything that waits for a person, each with its command",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, _ []string) error {
			return a.show(ctx, c, watch, func() (any, func(*printer), error) {
				inbox, err := c.Inbox()
				return inbox, func(p *printer) { p.inbox(inbox) }, err
			})
		}),
	}, &watch)
}

func (p *printer) inbox(inbox []api.Waiting) {
	if len(inbox) == 0 {
		p.printf("Nothing waits for you.\n")
	}
	for i, waiting := range inbox {
		if i > 0 {
			p.printf("\n")
		}
		if waiting.Item == "" && waiting.ID != 0 {
			p.printf("%s: ", waiting.Workflow)
		}
		p.stop(&api.Workflow{Workflow: waiting.Workflow, Item: waiting.Item}, &waiting.Task)
	}
}
