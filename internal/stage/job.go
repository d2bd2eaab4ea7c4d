package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"cdg/internal/committer"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/protect"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// job is one order being carried out. It changes its Order.Work, which goes back with the outcome.
type job struct {
	*Runner
	run.Order
	host    Host
	landing landing
	// memory is that of the run. A worker serves many runs, and remembers nothing between jobs.
	memory *Memory
	// stop ends when the job is interrupted. ctx never does.
	stop, ctx context.Context
	outcome   run.Outcome
	// passedOn is the tree that Order.Passed speaks of.
	passedOn string

	commits *committer.Committer
	rules   protect.Rules
	// ws is the workspace, once it is open. It shows the work only if entered says so.
	ws   *workspace.Workspace
	lock *flock.Flock
	// reading is the workspace's state, while that differs from what Work says.
	reading *workspace.Reading
	// dropped is the tree that the workspace held when it was last settled.
	dropped string
	// kept lists the commits that the job has put on private refs.
	kept []string
	// examined is its state as a person left it, if the job has looked.
	examined *workspace.Reading
}

var errNeedsWorkspace = errors.New("a workspace is needed")

func (j *job) do() (err error) {
	if j.commits, err = j.committer(j.ctx, &j.Spec); err != nil {
		return err
	}
	j.rules = protect.New(j.project.IsSpecDojo(), j.Spec.Protect, j.Spec.AllowProtected)
	switch j.Job.Stage {
	case run.Begin:
		return j.begin()
	case run.Announce:
		return j.landing.stopped(j)
	}
	if err := j.open(); err != nil {
		return err
	}
	if worker, ok := j.host.(Worker); ok {
		return j.visit(worker)
	}
	switch j.Job.Stage {
	case run.Prepare:
		return j.prepare()
	case run.Sync:
		return j.sync()
	case run.Judge:
		return j.judge()
	case run.Release:
		return j.release()
	}
	if err := j.ready(); err != nil {
		return err
	}
	switch j.Job.Stage {
	case run.Executor:
		return j.execute()
	case run.Guard:
		return j.guard()
	case run.Checks:
		return j.check()
	case run.Reporter:
		return j.report()
	}
	return j.integrate()
}

// open locks and opens the job's workspace, if it has one and that exists.
func (j *job) open() (err error) {
	place := j.Workspace
	if place.Dir == "" {
		return nil
	}
	if place.Kind != run.Shared {
		if err := j.takeLock(); err != nil {
			return err
		}
	}
	repo := j.repo
	if place.Kind == run.Clone || place.Kind == run.Shared {
		repo = j.repoAt(place.Dir)
	}
	j.ws, err = workspace.Open(j.commits.Primary, repo, place)
	if errors.Is(err, workspace.ErrGone) && place.Kind != run.Shared {
		return nil
	}
	if err == nil && j.Handover {
		j.mu.Lock()
		j.ws.Inherit(j.workspaces[place.Dir])
		j.mu.Unlock()
	}
	return err
}

func (j *job) takeLock() (err error) {
	if j.lock, err = workspace.Lock(j.project, j.Workspace.Dir); err != nil {
		return err
	}
	if locked, err := j.lock.TryLock(); locked || err != nil {
		return err
	}
	if j.Job.Stage == run.Judge || j.Job.Stage == run.Sync {
		return errors.New("its workspace is open in  cdg task view")
	}
	j.logf("Waiting for %s, which another command has open", j.Workspace.Dir)
	j.Handover = false
	_, err = j.lock.TryLockContext(j.stop, 100*time.Millisecond)
	return err
}

func (j *job) close() {
	if j.ws != nil && j.ws.SetAside != "" {
		j.remark("Ignored files that were new in %s, and can't stay there, were moved to %s", j.ws.Dir, j.ws.SetAside)
	}
	// Where tasks share a workspace at the same time, no scan outlasts its job.
	if j.ws != nil && (!j.shared() || j.Setting.Plan.MaxConcurrency == 1) {
		j.mu.Lock()
		j.workspaces[j.ws.Dir] = j.ws
		j.mu.Unlock()
	}
	if j.lock != nil {
		_ = j.lock.Close()
	}
}

// ready makes sure, for a stage after prepare, that the workspace is still there and shows the work.
func (j *job) ready() error {
	if j.Workspace.Dir != "" && j.ws == nil {
		j.Inputs, j.Sync = nil, nil
		return j.prepare()
	}
	return j.settle()
}

func (j *job) release() error {
	if j.ws == nil {
		return nil
	}
	if j.Midway && j.entered() {
		if err := j.commitAll(); err != nil {
			return err
		}
		// From here on the files are the user's, and a repeat of this job must not take them for the work.
		j.Work.Dir = ""
		if err := j.save(); err != nil {
			return err
		}
	}
	return j.ws.Return(j.ctx, j.furnishing())
}

// commitAll puts whatever the workspace holds on the task's branch.
func (j *job) commitAll() error {
	if err := j.abandonConflict(); err != nil {
		return err
	}
	if err := j.settle(); err != nil {
		return err
	}
	v, err := j.examine()
	if err == nil {
		v, err = j.seal(v, j.message())
	}
	if err != nil {
		return err
	}
	return j.show(v, false)
}

func (j *job) whole() bool { return j.Task == 0 }

func (j *job) shared() bool { return j.Setting.Plan.Shared }

// entered reports whether the workspace's files are this task's.
func (j *job) entered() bool { return j.ws != nil && j.Work.Dir == j.ws.Dir }

// home is the repository that has the task's branch.
func (j *job) home() *git.Repo { return j.repoAt(j.Work.Clone) }

// objects is the repository in which the work is compared and merged. Every checkpoint of a clone is brought there.
func (j *job) objects() *git.Repo {
	if j.shared() && j.ws != nil {
		return j.ws.Repo
	}
	return j.repo
}

func (j *job) furnishing() workspace.Furnishing {
	return workspace.Furnishing{
		Copy: j.Spec.Copy, Setup: j.Spec.Setup, SetupInputs: j.Spec.SetupInputs,
		Rules: protect.New(j.project.IsSpecDojo(), j.Spec.Protect, nil),
	}
}

func (j *job) save() error { return j.host.Save(j.Work) }

// logf is for cdg's own lines. If the log can't be written, the next output of an agent or a check stops the task.
func (j *job) logf(format string, args ...any) { _ = j.host.Log(fmt.Sprintf(format, args...)) }

func (j *job) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(j.Work.Remarks, text) {
		j.Work.Remarks = append(j.Work.Remarks, text)
		j.logf("%s", text)
	}
}

func hold(reason run.Reason, format string, args ...any) *run.Hold {
	return &run.Hold{Reason: reason, Diagnostic: fmt.Sprintf(format, args...)}
}

func listed(paths []string) string { return plain.Line(strings.Join(paths, ", "), 1000) }
