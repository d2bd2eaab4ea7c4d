package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

func (a *app) taskStatusCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show tasks in full: cause, workspace, checks, time, tokens and cost",
		Long: `Show tasks in full: cause, workspace, checks, time, tokens and cost.
The JSON is an object for one ID, and an array for several or for a selector.`,
		Example: `  cdg task status 2 -w feature
  cdg task status --upto 4 --json`,
	}
	picked := a.pick(cmd, onTasks)
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
		target, err := picked.target(args)
		if err != nil {
			return err
		}
		return a.show(ctx, c, watch, func() (any, func(*printer), error) {
			w, tasks, err := c.Tasks(target.Workflow, *target.Tasks)
			var data any = tasks
			if len(args) == 1 && len(target.Tasks.Only) == 1 {
				data = oneOrMany(tasks)
			}
			return data, func(p *printer) {
				for i, t := range tasks {
					if i > 0 {
						p.printf("\n")
					}
					p.task(&t, field{"Task", bold.of(fmt.Sprintf("%d %s", t.ID, t.Title))}, field{"Workflow", w.Workflow}, field{"Status", fullState(t.Status)})
				}
				p.engineDown(*w)
			}, err
		})
	})
	return a.statusFlags(cmd, &watch)
}

// task prints all that is known of a task, after the fields that name it.
func (p *printer) task(t *api.Task, heading ...field) {
	var checks, attempts []string
	for _, c := range t.Checks {
		checks = append(checks, c.ID+": "+checkOutcome(c))
		if c.Failed() && c.Summary != "" {
			checks = append(checks, "    "+strings.ReplaceAll(ends(c.Summary), "\n", "\n    "))
		}
	}
	for _, at := range t.Attempts {
		line := strings.TrimSpace(fmt.Sprintf("%s %s %s", moment(at.Started), at.Stage, at.Agent))
		if !at.Ended.IsZero() {
			line += fmt.Sprintf(": %s after %s", at.Ending, duration(at.Ended.Sub(at.Started)))
		}
		if at.Agent != "" {
			line += fmt.Sprintf(", tokens %s, cost %s", tokens(at.Usage), cost(at.Usage))
		}
		attempts = append(attempts, line)
	}
	lines := func(list []string) string { return strings.Join(list, "\n") }
	p.fields(append(heading,
		field{"Description", t.Description},
		field{"Stage", t.Stage},
		field{"Reason", t.Reason},
		field{"Diagnostic", t.Diagnostic},
		field{"Next Try", moment(t.RetryAt)},
		field{"Request", requestText(t.Request)},
		field{"Dependencies", joinIDs(t.Dependencies)},
		field{"Agent", t.Agent},
		field{"Session", t.Session},
		field{"Command", t.Run},
		field{"Workspace", t.Workspace},
		field{"Clone", t.Clone},
		field{"Branch", t.Branch},
		field{"Base Commit", t.BaseCommit},
		field{"Commit", t.Commit},
		field{"Snapshots", lines(t.Snapshots)},
		field{"Conflicts", lines(t.Conflicts)},
		field{"Protected", lines(t.Protected)},
		field{"Checks", lines(checks)},
		field{"Started", moment(t.Started)},
		field{"Time", elapsed(t.Status, t.Started, t.Ended)},
		field{"Tokens", spent(tokens, *t)},
		field{"Cost", spent(cost, *t)},
		field{"Attempts", lines(attempts)},
		field{"Note", t.Note},
		field{"Overrides", lines(t.Overrides)},
		field{"Remarks", lines(t.Remarks)},
		field{"Report", t.Report},
	)...)
	if len(t.Next) > 0 {
		p.printf("\n")
		p.hints(t.Next...)
	}
}
