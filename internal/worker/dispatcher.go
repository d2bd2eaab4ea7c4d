package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"cdg/internal/gate"
	"cdg/internal/remote"
)

// dispatcher is the helper of one run.
type dispatcher struct {
	server Server
	key    string

	writing sync.Mutex
	out     *json.Encoder

	connecting sync.Mutex
	client     client.Client
	starts     gate.Gate

	mu     sync.Mutex
	jobs   map[string]*dispatched
	queues map[string]sighting
}

type dispatched struct {
	cancel context.CancelFunc
	mail   []remote.Mail
}

// sighting is why a queue's jobs waited when it was last looked at.
type sighting struct {
	at      time.Time
	waiting string
}

// Dispatch carries out an engine's commands for the run with that key, until they end. Its jobs go on without it.
func Dispatch(server Server, key string, in io.Reader, out io.Writer) error {
	d := &dispatcher{server: server, key: key, out: json.NewEncoder(out), jobs: map[string]*dispatched{}, queues: map[string]sighting{}}
	for commands := json.NewDecoder(in); ; {
		var c remote.Command
		if err := commands.Decode(&c); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read the engine's command: %w", err)
		}
		d.obey(c)
	}
}

func (d *dispatcher) obey(c remote.Command) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch job := d.jobs[c.Token]; {
	case c.Start != nil:
		wanted, cancel := context.WithCancel(context.Background())
		d.jobs[c.Token] = &dispatched{cancel: cancel}
		go func() {
			defer cancel()
			result := d.see(wanted, *c.Start)
			d.mu.Lock()
			delete(d.jobs, c.Token)
			d.mu.Unlock()
			d.tell(remote.Event{Token: c.Token, Result: &result})
		}()
	case job == nil:
	case c.Cancel:
		job.cancel()
	case c.Mail != nil:
		job.mail = append(job.mail, *c.Mail)
	}
}

func (d *dispatcher) tell(e remote.Event) {
	d.writing.Lock()
	defer d.writing.Unlock()
	_ = d.out.Encode(e) // without an engine, the input ends too
}

// report passes on a worker's call, and returns its mail.
func (d *dispatcher) report(token string, r remote.Report) ([]remote.Mail, error) {
	d.mu.Lock()
	job := d.jobs[token]
	if job == nil {
		d.mu.Unlock()
		return nil, errors.New("the engine hasn't taken up this job")
	}
	job.mail = slices.DeleteFunc(job.mail, func(m remote.Mail) bool { return slices.Contains(r.Got, m.ID) })
	mail := slices.Clone(job.mail[:min(len(job.mail), 1)])
	d.mu.Unlock()
	d.tell(remote.Event{Token: token, Report: &r})
	return mail, nil
}

func (d *dispatcher) connect() (client.Client, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	d.connecting.Lock()
	defer d.connecting.Unlock()
	if d.client != nil {
		return d.client, nil
	}
	c, err := d.server.dial(ctx)
	if err != nil {
		return nil, err
	}
	w := worker.New(c, runQueue(d.key), worker.Options{
		LocalActivityWorkerOnly: true, MaxConcurrentWorkflowTaskPollers: 8,
		// A query waits while the engine writes to its log.
		DeadlockDetectionTimeout: time.Minute,
		// So long Temporal waits for the helper of a dead engine before it turns to the next one.
		StickyScheduleToStartTimeout: time.Second,
	})
	w.RegisterWorkflowWithOptions(d.job, workflow.RegisterOptions{Name: jobWorkflow})
	if err := w.Start(); err != nil {
		c.Close()
		return nil, d.server.unreachable(err)
	}
	d.client = c
	return c, nil
}

// callLimit bounds one call to Temporal.
const callLimit = 10 * time.Second

// see starts a job or attaches to it, and sees it through any absence of Temporal. When wanted ends, it is cancelled.
func (d *dispatcher) see(wanted context.Context, t remote.Ticket) (result remote.Result) {
	for {
		err := d.await(wanted, t, &result)
		if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended && !temporal.IsCanceledError(err) {
			return remote.Result{Failure: err.Error()}
		} else if ended || err == nil {
			return result
		}
		if wanted.Err() != nil {
			return remote.Result{Failure: "a worker may still be at the job, whose result won't count: " + err.Error()}
		}
		d.tell(remote.Event{Token: t.Token, Waiting: err.Error()})
		pause(wanted, time.Second)
	}
}

func (d *dispatcher) await(wanted context.Context, t remote.Ticket, result *remote.Result) error {
	ctx, abandon := context.WithCancel(context.Background())
	defer abandon()
	c, err := d.connect()
	if err != nil {
		return err
	}
	// Jobs start one after another, so that workers get them in the engine's order, and get the first at once.
	release, err := d.starts.TakeFor(wanted, 50*time.Millisecond)
	if err != nil {
		release = func() {} // it must be attached to all the same, to be cancelled
	}
	call, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	// For an id that is running or has finished, the SDK returns that execution.
	execution, err := c.ExecuteWorkflow(call, client.StartWorkflowOptions{
		ID: t.Token, TaskQueue: runQueue(d.key), WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}, jobWorkflow, t)
	release()
	if err != nil {
		return d.server.unreachable(err)
	}
	defer context.AfterFunc(wanted, func() {
		call, cancel := context.WithTimeout(ctx, callLimit)
		defer cancel()
		err := c.CancelWorkflow(call, t.Token, "")
		if _, finished := errors.AsType[*serviceerror.NotFound](err); err != nil && !finished {
			abandon()
		}
	})()
	go func() {
		for told := "?"; pause(ctx, time.Second); {
			if waiting := d.look(c, t.Queue); waiting != told && ctx.Err() == nil {
				told = waiting
				d.tell(remote.Event{Token: t.Token, Waiting: waiting})
			}
		}
	}()
	if err := execution.Get(ctx, result); err != nil {
		return fmt.Errorf("the job %s in Temporal: %w", t.Token, err)
	}
	return nil
}

// look says why a queue's jobs can't move, if they can't. One look serves all of them for a while.
func (d *dispatcher) look(c client.Client, queue string) string {
	d.mu.Lock()
	last := d.queues[queue]
	due := time.Since(last.at) > 2*time.Second
	if due {
		d.queues[queue] = sighting{time.Now().Add(callLimit), last.waiting}
	}
	d.mu.Unlock()
	if !due {
		return last.waiting
	}
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	// A worker with no free slot doesn't poll for activities, but goes on polling for workflows. A poll lasts about a minute.
	described, err := c.DescribeTaskQueue(ctx, sharedQueue(queue), enums.TASK_QUEUE_TYPE_WORKFLOW)
	recent := func(p *taskqueue.PollerInfo) bool { return time.Since(p.GetLastAccessTime().AsTime()) < 90*time.Second }
	waiting := ""
	if err != nil {
		waiting = d.server.unreachable(err).Error()
	} else if !slices.ContainsFunc(described.GetPollers(), recent) {
		waiting = "no worker serves the queue " + queue
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queues[queue] = sighting{time.Now(), waiting}
	return waiting
}
