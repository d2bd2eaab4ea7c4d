package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"cdg/internal/proc"
	"cdg/internal/remote"
	"cdg/internal/run"
)

// attempt is one worker's try at a job.
type attempt struct {
	*machine
	ticket remote.Ticket
	number int
	// task is Temporal's token for the attempt.
	task  []byte
	clone *clone
	// stop ends with errKilled or errLost, or when the worker stops.
	stop context.Context
	end  context.CancelCauseFunc
	// heard says that Temporal has answered the latest heartbeat.
	heard atomic.Bool
}

var (
	errKilled = errors.New("the job was cancelled")
	errLost   = errors.New("the job has gone to another worker")
)

// deliverFor is how long finished work waits for a Git remote that is away.
const deliverFor = 2 * time.Minute

// declined has Temporal offer the job again after a while.
func declined(why string, after time.Duration) error {
	return temporal.NewApplicationErrorWithOptions(why, "declined", temporal.ApplicationErrorOptions{
		Category: temporal.ApplicationErrorCategoryBenign, NextRetryDelay: after,
	})
}

// unableError is a failure of this worker before it has begun a job, which another may well be able to do.
type unableError struct{ error }

// do is the activity. Its error asks for another attempt, and a Result's Failure for a person.
func (m *machine) do(ctx context.Context, t remote.Ticket, earlier int) (remote.Result, error) {
	select {
	case m.slots <- struct{}{}:
		defer func() { <-m.slots }()
	case <-time.After(time.Second):
		return remote.Result{}, declined(m.Name+" has no free slot", time.Second)
	}
	info := activity.GetInfo(ctx)
	a := &attempt{machine: m, ticket: t, number: earlier + int(info.Attempt), task: info.TaskToken}
	a.stop, a.end = context.WithCancelCause(m.serving)
	defer a.end(nil)
	// The SDK's own heartbeats end an activity when Temporal is away for a moment, and an agent should outlast that.
	ctx, done := context.WithCancel(context.Background())
	defer done()
	go func() {
		for pause(ctx, time.Second) && a.beat() {
		}
	}()
	result, err := a.run(ctx)
	// The SDK gives up on reporting an end after 10 s, and the job would then wait until its worker counts as lost.
	for !a.heard.Load() && pause(m.serving, 100*time.Millisecond) {
	}
	_, unable := errors.AsType[unableError](err)
	switch cause := context.Cause(a.stop); {
	case err == nil:
		return result, nil
	case errors.Is(err, errKilled):
		return remote.Result{}, nil
	case cause != nil && !errors.Is(cause, errKilled):
		log.Printf("%s: given up: %v", t.Token, err)
		return remote.Result{}, declined(cause.Error(), time.Second)
	case cause == nil && unable:
		log.Printf("%s: turned down: %v", t.Token, err)
		why := fmt.Sprintf("the worker %s: %.2000s", m.Name, err)
		_, _ = a.call(ctx, remote.Report{Attempt: a.number, Unable: why}) // if the engine misses it, the next try tells it
		return remote.Result{}, declined(why, 5*time.Second)
	}
	log.Printf("%s: %v", t.Token, err)
	return remote.Result{Failure: fmt.Sprintf("on the worker %s: %.2000s", m.Name, err)}, nil
}

// beat tells Temporal that the attempt lives, and reports whether it may still count.
func (a *attempt) beat() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	err := a.client.RecordActivityHeartbeat(ctx, a.task)
	_, lost := errors.AsType[*serviceerror.NotFound](err)
	a.heard.Store(err == nil || lost || temporal.IsCanceledError(err))
	if lost {
		a.end(errLost)
	} else if temporal.IsCanceledError(err) {
		a.end(errKilled)
	}
	return !lost
}

// call gives the engine a report, and returns its mail.
func (a *attempt) call(ctx context.Context, r remote.Report) (mail []remote.Mail, err error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	reply, err := a.client.QueryWorkflow(ctx, a.ticket.Token, "", reportQuery, r)
	if err != nil {
		return nil, err
	}
	err = reply.Get(&mail)
	return mail, err
}

// receive returns the job's order and, if an earlier attempt has pushed anything, the latest of that.
func (a *attempt) receive(ctx context.Context) (order run.Order, latest remote.Result, parcel remote.Parcel, err error) {
	t := a.ticket
	if a.clone, err = a.cloneFor(ctx, t); err != nil {
		return
	}
	if err = a.clone.courier.Fetch(a.stop, a.clone.repo, t); err != nil {
		return
	}
	if parcel, err = remote.Read(a.clone.repo, t.Order); err != nil || parcel.Order == nil {
		return order, latest, parcel, cmp.Or(err, errors.New("the job has no order"))
	}
	order = *parcel.Order
	if latest, err = remote.Latest(ctx, a.clone.repo, t.Refs()); err == nil && latest.Commit != "" {
		parcel, err = remote.Read(a.clone.repo, latest.Commit)
		order = order.Succeeding(parcel.Outcome.Work)
	}
	if err == nil && parcel.LFS {
		err = a.clone.fetchLFS(a.stop, t, order.Work.Checkpoint)
	}
	return order, latest, parcel, err
}

func (a *attempt) run(ctx context.Context) (result remote.Result, err error) {
	t := a.ticket
	order, latest, parcel, err := a.receive(ctx)
	if err != nil {
		return result, cmp.Or[error](context.Cause(a.stop), unableError{err})
	}
	if parcel.Final {
		return latest, nil // from an attempt whose end Temporal never heard of
	}
	a.number = max(a.number, latest.Attempt+1)
	log.Printf("%s: %s of task %d of %s, attempt %d", t.Token, order.Job.Stage, order.Task, order.Setting.Name(), a.number)
	// The processes get a mark of their own, since an engine on this machine ends those with its job's.
	order.Job.Token, order.Again, order.Spec.RunOn = proc.NewToken(), false, ""
	// So do its private refs, since an earlier job of the task may have left work that was never pushed.
	order.Setting.Key, order.Setting.Pool, order.Work.Worker = order.Job.Token, a.clone.pool, a.Name

	h := newHost(a, order)
	if latest.Commit != "" {
		_ = h.Log("The worker " + parcel.Outcome.Work.Worker + " has stopped, so " + a.Name + " goes on from its last checkpoint")
	}
	outcome := a.stage(order, h)
	lines := h.close()
	// What the worker's own stop cut short is a checkpoint for the next.
	final := !outcome.Interrupted || errors.Is(context.Cause(a.stop), errKilled)
	if !final {
		outcome.Work.Executed = ""
	}
	parcel = remote.Parcel{Outcome: outcome, Final: final, Lines: lines}
	ctx, cancel := t.Grace(ctx, a.stop)
	defer cancel()
	commit, err := a.deliver(ctx, parcel)
	for began := time.Now(); err != nil && time.Since(began) < deliverFor && pause(a.stop, 5*time.Second); {
		commit, err = a.deliver(ctx, parcel)
	}
	if err != nil {
		return result, fmt.Errorf("%w\n  Meanwhile the work is %s in %s", err, outcome.Work.Checkpoint, a.clone.project.Root)
	}
	go func() {
		if err := a.clone.forget(context.Background(), t, &order, commit); err != nil {
			log.Print(err)
		}
	}()
	if !final {
		return result, context.Cause(a.stop)
	}
	return remote.Result{Attempt: a.number, Commit: commit}, nil
}

// stage does the job in the first workspace that can be used. One that can't stays taken, and is left as it is.
func (a *attempt) stage(order run.Order, h *host) run.Outcome {
	for {
		dir := a.clone.take(order.Work.WorkerDir)
		order.Workspace, order.Work.WorkerDir = run.Workspace{Dir: dir, Kind: run.Pooled}, dir
		outcome := a.clone.runner.Do(a.stop, order, h)
		if !outcome.Unfit {
			a.clone.give(dir)
			outcome.Work = portable(outcome.Work)
			return outcome
		}
		log.Print(outcome.Hold.Diagnostic)
	}
}

// portable leaves out what holds only in one workspace.
func portable(w run.Work) run.Work {
	w.Dir, w.Unsettled, w.Given, w.Tampered = "", false, nil, nil
	return w
}

// deliver pushes a parcel to the attempt's own ref. An attempt that is known to be lost leaves the remote alone.
func (a *attempt) deliver(ctx context.Context, p remote.Parcel) (string, error) {
	counts := make(chan bool, 1)
	go func() { counts <- a.beat() }()
	packed, err := p.Pack(ctx, a.clone.repo)
	if err != nil {
		return "", err
	}
	if !<-counts {
		return "", errLost
	}
	return packed.Commit, a.clone.courier.Push(ctx, a.clone.repo, a.ticket, packed, a.ticket.AttemptRef(a.number))
}
