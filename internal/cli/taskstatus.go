package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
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
	p.facts(words.Facts(t), heading...)
	if len(t.Next) > 0 {
		p.printf("\n")
		p.hints(t.Next...)
	}
}
