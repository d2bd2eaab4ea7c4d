// Package worker is all that links Temporal: the worker that does jobs, and the helper through which an engine hands them out.
//
// A job is one Temporal workflow with one activity. The workflow's code runs in the helper, so a query of it is a call to
// the engine that leaves nothing in Temporal's history. That is how logs and questions travel.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"cdg/internal/remote"
)

// The names under which Temporal knows the workflow, its activity and its query.
const (
	jobWorkflow   = "cdg-job"
	stageActivity = "cdg-stage"
	reportQuery   = "report"
)

func sharedQueue(queue string) string    { return "cdg/" + queue }
func ownQueue(queue, name string) string { return "cdg/" + queue + "@" + name }
func runQueue(key string) string         { return "cdg-run/" + key }

// Server says which Temporal to use. What is empty, and TLS and keys, come from Temporal's variables and its configuration file.
type Server struct{ Address, Namespace string }

func (s Server) dial(ctx context.Context) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read Temporal's configuration: %w", err)
	}
	options.HostPort = s.Address
	if s.Namespace != "" {
		options.Namespace = s.Namespace
	}
	options.Logger = sdklog.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, s.unreachable(err)
	}
	return c, nil
}

func (s Server) unreachable(err error) error {
	return fmt.Errorf("cannot use Temporal at %s: %w", s.Address, err)
}

// preferFor is how long a job waits for the worker that last had its task.
const preferFor = 2 * time.Second

// job offers a ticket to the preferred worker, and then to any. The activity's second argument counts the attempts before its own.
func (d *dispatcher) job(ctx workflow.Context, t remote.Ticket) (result remote.Result, err error) {
	if err := workflow.SetQueryHandler(ctx, reportQuery, func(r remote.Report) ([]remote.Mail, error) { return d.report(t.Token, r) }); err != nil {
		return result, err
	}
	anyone := workflow.ActivityOptions{
		TaskQueue: sharedQueue(t.Queue), HeartbeatTimeout: t.LostAfter, WaitForCancellation: true,
		// A stage has timeouts of its own, which stand still while a person is asked.
		StartToCloseTimeout: 365 * 24 * time.Hour,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 1},
	}
	earlier := 0
	if t.Prefer != "" {
		preferred := anyone
		preferred.TaskQueue, preferred.ScheduleToStartTimeout = ownQueue(t.Queue, t.Prefer), preferFor
		preferred.RetryPolicy = &temporal.RetryPolicy{MaximumAttempts: 1}
		if workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, preferred), stageActivity, t, earlier).Get(ctx, &result) == nil {
			return result, nil
		}
		earlier++
	}
	if ctx.Err() == nil {
		err = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, anyone), stageActivity, t, earlier).Get(ctx, &result)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return result, err
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
