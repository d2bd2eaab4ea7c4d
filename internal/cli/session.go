package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

func (a *app) taskViewCommand() *cobra.Command {
	var req api.SessionRequest
	cmd := &cobra.Command{
		Use:   "view ID",
		Short: "Open a task's session in the agent's own interface",
		Long: `Open a task's session in the agent's own interface, in the task's workspace. It is refused while the task runs,
and the task can't go on until you leave. What you change there becomes part of its work.

A task that has given its workspace back opens in a temporary checkout of its result.`,
		Example: "  cdg task view 2 -w feature --recover",
		Args:    cobra.ExactArgs(1),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) (err error) {
			if req.Task, err = taskID(args[0]); err != nil {
				return err
			}
			req.OnRemark = func(remark string) { a.remark(remark) }
			effect, err := c.OpenSession(ctx, req)
			if err != nil || effect == nil {
				return err
			}
			return a.reportEffects(onTasks, *effect)
		}),
	}
	a.workflowFlag(cmd, &req.Workflow)
	cmd.Flags().StringVar(&req.Session, "session-id", "", "open this `SESSION` in place of the task's present one")
	cmd.Flags().BoolVar(&req.Recover, "recover", false, "continue the task when you leave")
	return cmd
}
