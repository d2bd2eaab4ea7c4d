package tui

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/words"
)

func (o order) verdict() tea.Cmd {
	action := run.Action(o.needs)
	d := o.dialog(words.Verdict(action, o.t.ID == 0))
	if state := words.State(o.t.Status); state != words.Done || o.t.Reason != "" {
		d.body.lines = append(prose(words.Yellow, "", "It is "+state+". "+plain.Line(cause(o.w, o.t), 300)), d.body.lines...)
	}
	message := d.ask("Message")
	code := d.offer(!o.w.Shared, "Code", action.Codes(o.t.ID == 0)...)
	downstream := d.offer(true, "Downstream", append([]string{"default"}, action.Downstreams()...)...)
	skip := d.offer(action == run.Accept && o.t.Reason != "", "Skip checks", "no", "yes")
	protected := d.offer(action == run.Accept && len(o.t.Protected) > 0, "Protected", "refuse", "allow")
	return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
		return o.review(api.ReviewRequest{
			Workflows: []string{o.w.Workflow}, Tasks: o.target().Tasks, Action: action, Message: message.value(), Code: code.given(),
			Downstream: downstream.given(), SkipChecks: skip.given() != "", AllowProtected: protected.given() != "",
		})(ctx, c)
	})
}

// review gives a verdict. What that leaves open is asked, and the verdict given again.
func (o order) review(req api.ReviewRequest) call {
	return func(ctx context.Context, c *api.Client) (outcome, error) {
		effects, err := c.Review(ctx, req)
		if err == nil {
			return o.report(effects[0], nil)
		}
		q, ok := errors.AsType[*api.Question](err)
		if !ok {
			return outcome{}, err
		}
		d := o.dialog(q.Text)
		answer := d.offer(true, map[string]string{"kill": "Stop it", "downstream": "Downstream"}[q.Flag], q.Choices...)
		return outcome{}, question{err, func() tea.Cmd {
			return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
				return o.review(req.Answered(q, append(q.Choices, "")[answer.picked]))(ctx, c)
			})
		}}
	}
}

func (o order) respond() tea.Cmd {
	request := o.t.Request
	d := o.dialog("It " + words.Asks(request) + ":")
	for _, l := range prose(words.Bold, "  ", words.Request(request)) {
		l.exact = !request.Question
		d.body.lines = append(d.body.lines, l)
	}
	text := d.ask(map[string]string{"approve": "Message", "deny": "Reason", "answer": "Answer"}[o.needs])
	always := d.offer(o.needs == "approve", "Always", "no", "yes")
	return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
		req := api.RespondRequest{Workflow: o.w.Workflow, Task: o.t.ID, Action: o.needs, Text: text.value(), Always: always.given() != "", Detail: request.Detail}
		if o.needs == "answer" {
			req.Text = words.Answer(request, req.Text)
		}
		return o.report(c.Respond(ctx, req))
	})
}

func (o order) message() tea.Cmd {
	d := o.dialog("The agent gets it while it works.")
	text := d.ask("Message")
	return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
		return o.report(c.Send(ctx, o.w.Workflow, o.t.ID, text.value()))
	})
}

func (o order) control(command func(*api.Client, context.Context, api.Target) (api.Effect, error)) call {
	return func(ctx context.Context, c *api.Client) (outcome, error) {
		return o.report(command(c, ctx, o.target()))
	}
}

func (o order) pause() tea.Cmd { return o.perform(nil, o.control((*api.Client).Pause)) }

func (o order) unpause() tea.Cmd { return o.perform(nil, o.control((*api.Client).Unpause)) }

func (o order) kill() tea.Cmd {
	return o.confirm(o.dialog("End the agent and all that it started, now. The work and the session are kept for recover."), o.control((*api.Client).Kill))
}

func (o order) recover() tea.Cmd {
	req, how := api.RecoverRequest{Target: o.target()}, "Go on at the stage where it stopped."
	if o.key == "R" {
		req.ResumeFrom, how = string(run.Executor), "Go back to the agent, in the same session and with the work so far."
	}
	d := o.dialog(how + "\n\n" + cause(o.w, o.t))
	note := d.ask("Note")
	protected := d.offer(len(o.t.Protected) > 0, "Protected", "refuse", "allow")
	moved := d.offer(o.t.Reason == string(run.Drifted), "Moved tip", "refuse", "adopt", "rebuild")
	sync := d.offer(o.w.Item == "" && !o.w.Shared, "Sync", "no", "yes")
	conflict := d.offer(!o.w.Shared, "On conflict", "refuse", "agent", "target")
	return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
		if req.Notes = nil; note.value() != "" {
			req.Notes = []string{note.value()}
		}
		req.AllowProtected, req.Sync, req.OnConflict = protected.given() != "", sync.given() != "", conflict.given()
		req.Adopt, req.Rebuild = moved.given() == "adopt", moved.given() == "rebuild"
		return o.report(c.Recover(ctx, req))
	})
}

func (o order) submit() tea.Cmd {
	if o.w.Item != "" {
		return o.confirm(o.dialog("Run it through an agent, and land the result."), func(ctx context.Context, c *api.Client) (outcome, error) {
			_, err := c.Exec(ctx, api.ExecRequest{IDs: []string{o.w.Item}})
			return outcome{said: "Started " + o.w.Item}, err
		})
	}
	o.t = &api.Task{}
	again := o.w.Phase == run.Reviewed
	d := o.dialog("Queue it. The run goes on when you quit.")
	if again {
		d = o.dialog(fmt.Sprintf("It has run, and is %s. Run it again? Its branches will stay.", o.w.Result))
	}
	parallel := d.offer(true, "Start", "in turn", "at once")
	accepted := d.offer(true, "Auto-accept", "default", "none", "done", "always")
	uncommitted := d.offer(true, "Uncommitted", "leave out", "include")
	return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
		if again {
			if err := c.ClearToRunAgain(ctx, o.w.Workflow); err != nil {
				return outcome{}, err
			}
			again = false
		}
		submitted, err := c.Submit(ctx, api.SubmitRequest{
			Workflows: []string{o.w.Workflow}, Parallel: parallel.given() != "", TaskAutoAccepted: accepted.given(), IncludeUncommitted: uncommitted.given() != "",
		})
		for _, problem := range submitted.Problems {
			submitted.Remarks = append(submitted.Remarks, problem.String())
		}
		return outcome{"Submitted " + o.w.Workflow, submitted.Remarks}, err
	})
}

func (o order) merge() tea.Cmd {
	d := o.dialog("Land " + o.w.IntegrationBranch + " on the branch that you have checked out.  cdg undo  takes it back.")
	message := d.ask("Message")
	squash := d.offer(true, "Squash", "no", "yes")
	return o.confirm(d, func(ctx context.Context, c *api.Client) (outcome, error) {
		l, err := c.Merge(ctx, api.MergeRequest{Workflow: o.w.Workflow, Squash: squash.given() != "", Message: message.value()})
		return outcome{fmt.Sprintf("%s is on %s: %s changed.", l.Workflow, l.Into, words.Count(len(l.Files), "file")), l.Remarks}, err
	})
}
