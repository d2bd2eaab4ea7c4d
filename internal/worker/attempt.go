package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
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
}

var (
	errKilled = errors.New("the job was cancelled")
	errLost   = errors.New("the job has gone to another worker")
)

// deliverFor is how long finished work waits for a Git remote that is away.
const deliverFor = 2 * time.Minute

// declined has Temporal offer the job again.
func declined(why string) error {
	return temporal.NewApplicationErrorWithOptions(why, "declined", temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
}

// do is the activity. Its error asks for another attempt, and a Result's Failure for a person.
func (m *machine) do(ctx context.Context, t remote.Ticket, earlier int) (remote.Result, error) {
	select {
	case m.slots <- struct{}{}:
		defer func() { <-m.slots }()
	case <-time.After(time.Second):
		return remote.Result{}, declined(m.Name + " has no free slot")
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
	switch cause := context.Cause(a.stop); {
	case err == nil:
		return result, nil
	case errors.Is(err, errKilled):
		return remote.Result{}, nil
	case cause != nil && !errors.Is(cause, errKilled):
		log.Printf("%s: given up: %v", t.Token, cause)
		return remote.Result{}, declined(cause.Error())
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
	if lost {
		a.end(errLost)
	} else if temporal.IsCanceledError(err) {
		a.end(errKilled)
	}
	return !lost
}

func (a *attempt) run(ctx context.Context) (result remote.Result, err error) {
	t := a.ticket
	if a.clone, err = a.cloneFor(ctx, t); err != nil {
		return result, err
	}
	if err := t.Fetch(a.stop, a.clone.repo, t.Refs()); err != nil {
		return result, cmp.Or(context.Cause(a.stop), err)
	}
	latest, err := remote.Latest(ctx, a.clone.repo, t.Refs())
	if err != nil {
		return result, err
	}
	parcel, err := remote.Read(a.clone.repo, t.Order)
	if err != nil || parcel.Order == nil {
		return result, errors.Join(errors.New("the job has no order that this worker can read"), err)
	}
	order := *parcel.Order
	if latest.Commit != "" {
		// A final parcel is from an attempt whose end Temporal never heard of.
		if parcel, err = remote.Read(a.clone.repo, latest.Commit); err != nil || parcel.Final {
			return latest, err
		}
		order, a.number = order.Succeeding(parcel.Outcome.Work), max(a.number, latest.Attempt+1)
	}
	log.Printf("%s: %s of task %d of %s, attempt %d", t.Token, order.Job.Stage, order.Task, order.Setting.Name(), a.number)
	// The processes get a mark of their own, since an engine on this machine ends those with its job's.
	order.Job.Token, order.Again, order.Spec.RunOn = proc.NewToken(), false, ""
	order.Setting.Pool, order.Work.Worker = a.clone.pool, a.Name

	h := newHost(a, order)
	if latest.Commit != "" {
		_ = h.Log("The worker " + parcel.Outcome.Work.Worker + " was lost, so " + a.Name + " goes on from its last checkpoint")
	}
	outcome := a.stage(order, h)
	lines := h.close()
	// What the worker's own stop cut short is a checkpoint for the next.
	final := !outcome.Interrupted || errors.Is(context.Cause(a.stop), errKilled)
	if !final {
		outcome.Work.Executed = ""
	}
	parcel = remote.Parcel{Outcome: outcome, Final: final, Lines: lines}
	commit, err := a.deliver(ctx, parcel)
	for began := time.Now(); err != nil && time.Since(began) < deliverFor && pause(a.stop, 5*time.Second); {
		commit, err = a.deliver(ctx, parcel)
	}
	if err != nil {
		return result, fmt.Errorf("%w; the work is %s in %s", err, outcome.Work.Checkpoint, a.clone.project.Root)
	}
	go func() {
		if err := a.clone.forget(context.Background(), commit, t.Refs(), order.Setting.TaskRefs(order.Task)); err != nil {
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
	commit, err := p.Write(ctx, a.clone.repo)
	if err != nil {
		return "", err
	}
	if !<-counts {
		return "", errLost
	}
	return commit, a.ticket.Push(ctx, a.clone.repo, commit, a.ticket.AttemptRef(a.number))
}
