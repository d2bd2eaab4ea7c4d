package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

// talkCommand finishes a command that takes a task's id, and any words after it as one text.
func (a *app) talkCommand(cmd *cobra.Command, req *api.RespondRequest, said string, say func(context.Context, *api.Client) (api.Effect, error)) *cobra.Command {
	a.workflowFlag(cmd, &req.Workflow)
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, args []string) (err error) {
		if req.Task, err = taskID(args[0]); err != nil {
			return err
		}
		if len(args) > 1 {
			req.Text = strings.Join(args[1:], " ")
		}
		effect, err := say(ctx, c)
		if err != nil {
			return err
		}
		a.remark(effect.Remarks...)
		return a.report(effect, func() {
			a.out.printf("%s: %s.\n", words.Subject(effect.Workflow, effect.Workflow.Task(req.Task)), said)
		})
	})
	return a.jsonFlag(cmd)
}

func (a *app) respondCommand(cmd *cobra.Command, req *api.RespondRequest, said string) *cobra.Command {
	req.Action = cmd.Name()
	return a.talkCommand(cmd, req, said, func(ctx context.Context, c *api.Client) (api.Effect, error) { return c.Respond(ctx, *req) })
}

func (a *app) approveCommand() *cobra.Command {
	var req api.RespondRequest
	cmd := &cobra.Command{
		Use:     "approve ID",
		Short:   "Allow what a task's agent asks to do",
		Long:    "Allow what a task's agent asks to do. It goes on in the same turn.  cdg inbox  shows the exact request.",
		Example: "  cdg task approve 2 -w feature --always",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVarP(&req.Text, "message", "m", "", "`TEXT` for the agent")
	cmd.Flags().BoolVar(&req.Always, "always", false, "allow this same request for the rest of the run")
	return a.respondCommand(cmd, &req, "approved")
}

func (a *app) denyCommand() *cobra.Command {
	var req api.RespondRequest
	cmd := &cobra.Command{
		Use:     "deny ID",
		Short:   "Refuse what a task's agent asks to do",
		Example: `  cdg task deny 2 -w feature -m "Use the vendored copy"`,
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVarP(&req.Text, "message", "m", "", "`TEXT` that tells the agent why")
	return a.respondCommand(cmd, &req, "denied")
}

func (a *app) answerCommand() *cobra.Command {
	return a.respondCommand(&cobra.Command{
		Use:     "answer ID TEXT",
		Short:   "Answer the question of a task's agent",
		Example: `  cdg task answer 2 "PostgreSQL" -w feature`,
		Args:    cobra.MinimumNArgs(2),
	}, &api.RespondRequest{}, "answered")
}

func (a *app) sendCommand() *cobra.Command {
	var req api.RespondRequest
	return a.talkCommand(&cobra.Command{
		Use:     "send ID TEXT",
		Short:   "Say something to a task's agent while it works",
		Example: `  cdg task send 2 "Leave the public API as it is" -w feature`,
		Args:    cobra.MinimumNArgs(2),
	}, &req, "sent", func(ctx context.Context, c *api.Client) (api.Effect, error) {
		return c.Send(ctx, req.Workflow, req.Task, req.Text)
	})
}

// askInline puts an agent's request to the person, and passes the reply on. Its error is that of the terminal.
func (a *app) askInline(ctx context.Context, c *api.Client, open *openRequest) error {
	asking, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(open.gone, stop)()
	a.dropTypedAhead()
	a.err.printf("\n")
	a.err.request(open.of, &open.task)
	reply, err := a.readReply(asking, open)
	switch {
	case err == nil:
		if _, err := c.Respond(ctx, reply); err != nil && ctx.Err() == nil {
			a.complain(err)
		}
	case open.gone.Err() != nil:
		a.err.printf("It no longer waits for this.\n")
	case ctx.Err() == nil:
		return err
	}
	return nil
}

func (a *app) readReply(ctx context.Context, open *openRequest) (reply api.RespondRequest, err error) {
	request := open.task.Request
	reply = api.RespondRequest{Workflow: open.of.Workflow, Task: open.task.ID, Detail: request.Detail, Action: "answer"}
	if request.Question {
		for reply.Text == "" && err == nil {
			reply.Text, err = a.readLine(ctx, "Your answer:")
		}
		reply.Text = words.Answer(request, reply.Text)
		return reply, err
	}
	choice, err := a.choose(ctx, "Allow it?", "yes", "no", "always")
	reply.Action, reply.Always = "approve", choice == "always"
	if choice == "no" {
		reply.Action = "deny"
		reply.Text, err = a.readLine(ctx, "Tell it why, or just press Enter:")
	}
	return reply, err
}
