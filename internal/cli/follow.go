package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"cdg/internal/api"
	"cdg/internal/words"
)

// frameTime is how often live progress is drawn.
const frameTime = 100 * time.Millisecond

// follow waits for submitted workflows with progress, and ends with the result or what holds it up.
func (a *app) follow(ctx context.Context, c *api.Client, noWait bool, workflows ...string) error {
	ending, views, err := a.wait(ctx, c, api.WaitRequest{Workflows: workflows, NoWait: noWait})
	if err != nil {
		return err
	}
	return ended(ending, a.report(oneOrMany(views), func() { a.out.outcomes(views) }))
}

// wait is api's, with progress on standard error and agents' requests put to the person.
func (a *app) wait(ctx context.Context, c *api.Client, req api.WaitRequest) (api.Ending, []*api.Workflow, error) {
	shown := newProgress(a.err, len(req.Workflows) > 1)
	req.OnChange, req.Approvals = shown.update, a.canAsk()
	ending, views, err := a.attend(ctx, c, req, shown)
	if errors.Is(err, io.EOF) && req.Approvals {
		req.Approvals = false // the person closed the input, which answers nothing
		ending, views, err = a.attend(ctx, c, req, shown)
	}
	shown.hide()
	if ctx.Err() != nil && err != nil {
		a.err.printf("Detached. The run goes on.\n")
		for _, w := range views[:min(len(views), 1)] {
			a.err.hints(comebacks(w)...)
		}
		return 0, nil, exitInterrupted
	}
	for _, w := range views {
		for _, t := range words.AllTasks(w) {
			for _, remark := range t.Remarks {
				a.err.printf("%s: %s\n", words.Subject(w, &t), remark)
			}
		}
	}
	return ending, views, err
}

func comebacks(w *api.Workflow) []api.Hint {
	if w.Item != "" {
		return []api.Hint{hint("To see it", "cdg exec status", w.Item), hint("To stop it", "cdg exec kill", w.Item)}
	}
	return []api.Hint{hint("To attach again", "cdg run", w.Workflow), hint("To stop it", "cdg dag kill", w.Workflow)}
}

// attend draws and asks until the wait is over.
func (a *app) attend(ctx context.Context, c *api.Client, req api.WaitRequest, shown *progress) (ending api.Ending, views []*api.Workflow, err error) {
	waiting, stop := context.WithCancel(ctx)
	over := make(chan struct{})
	go func() {
		defer close(over)
		defer stop()
		ending, views, err = c.Wait(waiting, req)
	}()
	var clock <-chan time.Time
	if a.err.terminal != nil {
		clock = time.Tick(frameTime)
	}
	var failure error
	for waiting.Err() == nil && failure == nil {
		select {
		case <-waiting.Done():
		case <-clock:
			shown.draw()
		case <-shown.changed:
			if clock == nil {
				shown.draw()
			}
		}
		if open := shown.nextRequest(); open != nil && req.Approvals {
			shown.hide()
			failure = a.askInline(waiting, c, open)
		}
	}
	stop()
	<-over
	return ending, views, cmp.Or(failure, err)
}
