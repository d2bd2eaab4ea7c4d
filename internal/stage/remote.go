package stage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"cdg/internal/agent"
	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// Dispatcher is a Host that can have a job done by a worker.
type Dispatcher interface {
	// Dispatch returns the worker's outcome, whose Work.Checkpoint is then in repo. The worker's calls reach host.
	Dispatch(stop context.Context, repo *git.Repo, order run.Order, host Host) (run.Outcome, error)
}

// remote reports whether the job's agents and checks run on a worker. Then a missing workspace excuses no stage.
func (j *job) remote() bool { return j.Spec.RunOn != "" }

// listener is the Host of a job that has gone out. It takes from a worker's progress only what is the worker's to say.
type listener struct {
	Host
	job *job
}

// Save implements Host.
func (r listener) Save(theirs run.Work) error {
	r.job.hear(theirs)
	return r.job.save()
}

func (j *job) hear(theirs run.Work) {
	w := &j.Work
	if w.Waiting = theirs.Waiting; theirs.Worker == "" {
		return
	}
	w.Worker, w.Session = theirs.Worker, theirs.Session
	// What a lost worker spent since its last checkpoint is known only here.
	for _, a := range theirs.Attempts {
		if i := slices.IndexFunc(w.Attempts, func(b run.Attempt) bool { return a.Started.Equal(b.Started) }); i < 0 {
			j.endAttempts()
			w.Attempts = append(w.Attempts, a)
		} else if w.Attempts[i].Ended.IsZero() {
			w.Attempts[i] = a
		}
	}
}

func (j *job) endAttempts() {
	for i := range j.Work.Attempts {
		if a := &j.Work.Attempts[i]; a.Ended.IsZero() {
			a.Ended, a.Ending, a.Unheard = time.Now(), agent.Interrupted, true // its engine or its worker died
		}
	}
}

// sendOut has a worker do the job. It returns the worker's account of the work, and why the job didn't succeed.
func (j *job) sendOut() (run.Work, error) {
	dispatcher, ok := j.host.(Dispatcher)
	if !ok || j.Setting.Remote.Git == "" {
		return run.Work{}, hold(run.RemoteFailed, "the task has runOn, and its run was submitted with no remote in the settings")
	}
	out, err := dispatcher.Dispatch(j.stop, j.repo, j.export(), listener{j.host, j})
	j.hear(out.Work)
	j.endAttempts()
	if out.Work.WorkerDir != "" {
		j.Work.WorkerDir = out.Work.WorkerDir
	}
	if err := j.rescueEdits(); err != nil {
		return run.Work{}, err
	}
	// What an executor returns is shown next in any case.
	if j.reading != nil && j.Job.Stage != run.Executor {
		if err := j.show(j.current(), false); err != nil {
			return run.Work{}, err
		}
	}
	switch {
	case out.Hold != nil:
		return out.Work, out.Hold
	case (err != nil || out.Interrupted) && j.stop.Err() != nil:
		if err != nil && !errors.Is(err, context.Canceled) {
			j.logf("While stopping: %v", err)
		}
		return out.Work, j.stop.Err()
	case err != nil:
		return out.Work, hold(run.RemoteFailed, "%v", err)
	case out.Interrupted:
		return out.Work, hold(run.RemoteFailed, "the job %s was cancelled in Temporal", j.Job.Token)
	}
	return out.Work, nil
}

// export is the order as a worker gets it, with nothing that belongs to this machine.
func (j *job) export() run.Order {
	s, w := &j.Setting, &j.Work
	o := run.Order{
		Ref: j.Ref, Job: j.Job, Again: j.Again, Spec: j.Spec, Agent: j.Agent, Prompt: j.Prompt, FollowUp: j.FollowUp,
		Setting: run.Setting{Key: s.Key, Plan: s.Plan, Start: s.Start, Unattended: s.Unattended, Remote: s.Remote},
		Work: run.Work{
			Baseline: w.Baseline, Head: w.Head, Tree: w.Tree, Checkpoint: w.Checkpoint, Changed: w.Changed, Files: w.Files,
			Session: w.Session, Attempts: slices.Clone(w.Attempts), Message: w.Message, Denials: w.Denials, Checks: w.Checks,
			Worker: w.Worker, WorkerDir: w.WorkerDir,
		},
	}
	o.Spec.Hooks = false // they are installed here, so they run here
	for _, c := range j.Spec.Checks {
		if j.passed(w.Tree, c.Run) {
			o.Passed = append(o.Passed, c.Run)
		}
	}
	return o
}

// executeRemotely makes what comes back from a worker the task's work, however the job ended.
func (j *job) executeRemotely() error {
	w := &j.Work
	w.Output, w.Report = "", ""
	theirs, failure := j.sendOut()
	if theirs.Checkpoint == "" {
		return cmp.Or[error](failure, hold(run.RemoteFailed, "the worker %s returned no work", w.Worker))
	}
	v, err := j.returned(theirs)
	if err != nil {
		return err
	}
	if w.Message, w.Denials = theirs.Message, theirs.Denials; theirs.Executed != "" {
		w.Executed = j.Job.Token
	} else if failure == nil {
		failure = hold(run.RemoteFailed, "the worker %s returned no word of success", w.Worker)
	}
	return cmp.Or(j.show(v, false), failure)
}

// rescueEdits keeps what a person did in the task's workspace here while the worker was at work.
func (j *job) rescueEdits() error {
	if j.ws == nil {
		return nil
	}
	if _, err := workspace.Open(j.commits.Primary, j.ws.Repo, j.Workspace); errors.Is(err, workspace.ErrGone) {
		j.ws = nil
		j.noticeLoss()
		return nil
	}
	if j.ws.Touched(); !j.entered() {
		return nil
	}
	r, err := j.ws.Peek(j.ctx)
	if err != nil || r.Tree == j.Work.Tree && r.Head == j.Work.Head {
		return err
	}
	commit, err := j.checkpoint(j.ws.Repo, r.Head, r.Tree)
	if err != nil {
		return err
	}
	if j.reading = &r; j.attached() {
		j.Work.Tip = r.Head // their commits are kept too, so the branch may leave them
	}
	j.remark("Edits in %s while the worker was at work aren't part of its result. They are kept as the commit %s", j.ws.Dir, git.Short(commit))
	return nil
}

// returned works out a version from the commit that came back, and takes the worker's word for none of it.
func (j *job) returned(theirs run.Work) (version, error) {
	v := j.current()
	c, err := j.repo.ReadCommit(theirs.Checkpoint)
	if err != nil {
		return v, err
	}
	if v.head, v.tree = theirs.Checkpoint, c.Tree; slices.Equal(c.Parents, []string{theirs.Head}) {
		v.head = theirs.Head
	}
	if v.head == j.Work.Head {
		return v, nil
	}
	if descends, err := j.repo.Contains(j.ctx, v.head, v.Commit); !descends {
		return v, cmp.Or[error](err, hold(run.RemoteFailed, "the worker %s returned %s, which isn't on the task's baseline", j.Work.Worker, git.Short(v.head)))
	}
	return v, nil
}

// checkRemotely returns a worker's result for each of the project's checks.
func (j *job) checkRemotely() ([]run.CheckResult, error) {
	theirs, err := j.sendOut()
	complete := theirs.Checked == j.Work.Tree && len(theirs.Checks) == len(j.Spec.Checks)
	if h, held := errors.AsType[*run.Hold](err); err != nil && (!held || h.Reason != run.CheckFailed || !complete) {
		return nil, err
	}
	if !complete {
		return nil, hold(run.RemoteFailed, "the worker %s didn't check this work", j.Work.Worker)
	}
	for _, c := range theirs.Checks {
		if c.Passed {
			j.memory.passes.Store(j.Work.Tree+c.Run, true)
		}
	}
	return theirs.Checks, nil
}

func (j *job) reportRemotely() error {
	theirs, err := j.sendOut()
	if err == nil {
		j.Work.Report = theirs.Report
	}
	return err
}
