package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/run"
	"cdg/internal/stage"
)

// Job is one order on its way to a worker and back.
type Job struct {
	Link *Link
	// Env is the helper's, for Temporal's own configuration. It goes no further.
	Env   []string
	Repo  *git.Repo
	Order run.Order
	Host  stage.Host
	// Stop cancels the job. Leaving only lets go of it, for the next engine to attach to.
	Stop, Leaving context.Context

	ticket Ticket
	// attempt is the latest that has been heard from, and logged counts its entries in the log.
	attempt, logged int
	progress        run.Work
	asking          *asking
}

// helperTries is how often a job starts a helper that then dies.
const helperTries = 3

// Do returns the job's outcome or, with an error, the last checkpoint that there is.
func (j *Job) Do() (run.Outcome, error) {
	o := &j.Order
	j.ticket = Ticket{
		Token: o.Job.Token, Key: o.Setting.Key, Queue: o.Spec.RunOn, Prefer: o.Work.Worker,
		Git: o.Setting.Remote.Git, LostAfter: o.Setting.Remote.LostAfter, LFS: j.Repo.LFSFilter(),
	}
	// A job that may be under way must not be given up for a passing fault.
	if err := j.insist(o.Again, j.post); err != nil {
		return run.Outcome{}, err
	}
	result, err := j.follow()
	for tries := 1; errors.Is(err, errHelperGone) && tries < helperTries; tries++ {
		result, err = j.follow()
	}
	if j.Leaving.Err() != nil {
		return run.Outcome{}, j.Leaving.Err()
	}
	if result.Failure != "" {
		err = errors.New(result.Failure)
	}
	var outcome run.Outcome
	failure := j.insist(result.Commit != "", func() (err error) {
		outcome, err = j.collect(result)
		return err
	})
	return outcome, cmp.Or(err, failure)
}

func (j *Job) post() error {
	ctx := j.Stop
	if j.Order.Again {
		ctx = j.Leaving // even a killed job must be attached to, to be cancelled
	}
	order, err := Parcel{Order: &j.Order}.Pack(ctx, j.Repo)
	if err != nil {
		return err
	}
	j.ticket.Order = order.Commit
	if err := j.Repo.UpdateRefs(git.RefUpdate{Ref: j.here() + outstanding, New: order.Commit, Force: true}); err != nil {
		return err
	}
	return j.Link.courier.Push(ctx, j.Repo, j.ticket, order, j.orderRef())
}

// here is the prefix of the job's refs in this repository.
func (j *Job) here() string { return j.Order.Setting.TaskRefs(j.Order.Task) + j.ticket.Token + "/" }

// outstanding names the one of them that holds the order, until what the job made has been collected.
const outstanding = "outstanding"

func (j *Job) orderRef() string { return j.ticket.Refs() + "order-" + j.ticket.Order }

// insist repeats a transfer, if so asked, until Git does it or the job is stopped.
func (j *Job) insist(repeat bool, transfer func() error) error {
	for {
		err := transfer()
		if _, fromGit := errors.AsType[*git.Error](err); !fromGit || !repeat {
			return err
		}
		_ = j.wait(err.Error())
		select {
		case <-j.Stop.Done():
			return err
		case <-time.After(5 * time.Second):
		}
	}
}

var errHelperGone = errors.New(Program + " has stopped; see .codedag/local/engine.log")

// follow passes on what the worker and the person say, until the job has ended.
func (j *Job) follow() (Result, error) {
	token := j.ticket.Token
	h, events, leave, err := j.Link.listen(&j.Order.Setting, j.Env, token)
	if err != nil {
		return Result{}, err
	}
	defer leave()
	defer j.withdraw()
	h.send(Command{Token: token, Start: &j.ticket})
	for stop := j.Stop.Done(); ; {
		select {
		case <-j.Leaving.Done():
			return Result{}, j.Leaving.Err()
		case <-h.gone:
			return Result{}, errHelperGone
		case <-stop:
			if stop = nil; j.Leaving.Err() == nil {
				h.send(Command{Token: token, Cancel: true})
			}
		case text := <-j.Host.Messages():
			h.send(Command{Token: token, Mail: &Mail{ID: proc.NewToken(), Text: text}})
		case event := <-events:
			var failure error
			switch {
			case event.Result != nil:
				return *event.Result, err
			case event.Report != nil:
				failure = j.hear(h, *event.Report)
			default:
				failure = j.wait(event.Waiting)
			}
			// As here, an agent whose words can't be logged is stopped.
			if failure != nil && err == nil && j.Leaving.Err() == nil {
				err = failure
				h.send(Command{Token: token, Cancel: true})
			}
		}
	}
}

// collect takes the parcel that the result names or, with none, the last checkpoint.
func (j *Job) collect(result Result) (run.Outcome, error) {
	named := result.Commit != ""
	ctx, cancel := j.ticket.Grace(j.Leaving, j.Stop)
	defer cancel()
	err := j.Link.courier.fetchAttempts(ctx, j.Repo, j.ticket, j.here())
	if err == nil && !named {
		result, err = Latest(ctx, j.Repo, j.here())
	}
	if err != nil {
		return run.Outcome{}, fmt.Errorf("%w; what the worker has pushed is there, under %s", err, j.ticket.Refs())
	}
	if result.Commit == "" {
		return run.Outcome{Interrupted: true}, nil
	}
	parcel, err := Read(j.Repo, result.Commit)
	if err != nil {
		return run.Outcome{}, fmt.Errorf("%v", err) //nolint:errorlint // another fetch wouldn't mend it
	}
	if parcel.LFS {
		// Only those that the job made: this machine may do without others.
		fetch := func() error { return j.Repo.FetchNewLFS(ctx, j.ticket.Git, j.ticket.Order, result.Commit) }
		if err := transfer(ctx, "fetch Git LFS files from "+j.ticket.Git, fetch); err != nil {
			return run.Outcome{}, err
		}
	}
	if named {
		if err := j.Repo.UpdateRefs(git.RefUpdate{Ref: j.here() + outstanding, Force: true}); err != nil {
			return run.Outcome{}, err
		}
		j.Link.courier.drop(j.orderRef())
		j.Link.courier.drop(j.ticket.AttemptRef(result.Attempt))
	} else {
		parcel.Outcome.Hold, parcel.Outcome.Interrupted, parcel.Outcome.Work.Executed = nil, true, ""
	}
	return parcel.Outcome, j.log(result.Attempt, parcel.Lines)
}
