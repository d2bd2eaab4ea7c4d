package stage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// Worker is the Host of a job that has come from another machine.
type Worker interface {
	// Pace is the time between two checkpoints of a working agent's files.
	Pace() time.Duration
	// Checkpoint is given each of them: a commit of the tree on top of head.
	Checkpoint(commit, head string)
}

// visit does one stage in a workspace that it enters for the purpose, and leaves that ready for any other task. Entering
// removes the ignored files at protected paths, which the guard can't see in a commit, so that they reach no later stage.
func (j *job) visit(worker Worker) error {
	w := &j.Work
	j.memory = &Memory{}
	w.Branch, w.Tip = "cdg/job/"+j.Job.Token, w.Head
	branch := git.Heads + w.Branch
	if err := j.acquire(); err != nil {
		return err
	}
	// It enters at the checkpoint, whose .gitignore is the one that says which files may stay.
	if err := j.repo.UpdateRefs(git.RefUpdate{Ref: branch, New: w.Checkpoint, Force: true}); err != nil {
		return err
	}
	err := j.enter(w.Branch, w.Checkpoint, w.Tree)
	if err == nil && w.Head != w.Checkpoint {
		err = j.repo.UpdateRefs(git.RefUpdate{Ref: branch, New: w.Head, Force: true})
		j.ws.Leave(w.Head)
	}
	if err == nil {
		j.logf("Working on %s, in %s", w.Worker, j.ws.Dir)
		err = j.setUp(w.Tree)
	}
	if err == nil {
		err = j.visitStage(worker)
	}
	updates := []git.RefUpdate{{Ref: branch, Force: true}}
	if j.entered() {
		updates = append(updates, j.ws.Detach(w.Checkpoint))
	}
	// If that fails, the next tenant finds changes, and keeps them on a ref.
	if j.repo.UpdateRefs(updates...) == nil && j.entered() {
		j.ws.Leave(w.Checkpoint)
	}
	return err
}

func (j *job) visitStage(worker Worker) error {
	switch j.Job.Stage {
	case run.Checks:
		return j.check()
	case run.Reporter:
		return j.report()
	case run.Executor:
		ctx, stop := context.WithCancel(j.ctx)
		var watcher sync.WaitGroup
		head, message := j.Work.Head, j.message()
		watcher.Go(func() { j.watchFiles(ctx, worker, head, message) })
		defer watcher.Wait()
		defer stop()
		return cmp.Or(j.execute(), j.listAside())
	}
	return errors.New("a worker doesn't do the stage " + string(j.Job.Stage))
}

// listAside sends along the commits that the agent left off the work, as by a reset. One with a file that copy or setup
// made stays on the worker.
func (j *job) listAside() error {
	for _, commit := range slices.Compact(sorted(j.kept)) {
		stays, err := j.repo.Contains(j.ctx, j.Work.Checkpoint, commit)
		if !stays && err == nil {
			stays, err = j.ws.HoldsMade(func() ([]string, error) { return j.repo.Touched(j.ctx, j.Work.Baseline, commit) })
		}
		if err != nil {
			return err
		}
		if !stays {
			j.outcome.Aside = append(j.outcome.Aside, commit)
		}
	}
	return nil
}

// watchFiles runs beside the agent, so it has a view of its own of the workspace. One look may fail, as files come and go.
func (j *job) watchFiles(ctx context.Context, worker Worker, head, message string) {
	var tree, commit string
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(worker.Pace()):
		}
		ws, err := workspace.Open(j.commits.Primary, j.repo, j.Workspace)
		if err != nil {
			continue
		}
		r, err := ws.Peek(ctx)
		if err == nil && r.Tree != tree {
			commit, err = j.repo.Commit(ctx, git.NewCommit{Tree: r.Tree, Parents: []string{head}, Message: message, Anonymous: true})
		}
		if tree = ""; err == nil {
			tree = r.Tree
			worker.Checkpoint(commit, head)
		}
	}
}
