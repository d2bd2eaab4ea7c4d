package engine

import (
	"context"
	"log"
	"slices"
	"time"

	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/remote"
	"cdg/internal/run"
	"cdg/internal/stage"
)

// Dispatch implements stage.Dispatcher.
func (j *job) Dispatch(stop context.Context, repo *git.Repo, order run.Order, host stage.Host) (run.Outcome, error) {
	e := j.engine
	e.mu.Lock()
	l := e.runs[order.Run]
	env := proc.Marked(l.environment(), e.token)
	e.mu.Unlock()
	return (&remote.Job{Link: &l.link, Env: env, Repo: repo, Order: order, Host: host, Stop: stop, Leaving: e.leaving}).Do()
}

// cleanRemote removes the refs that are left on the Git remote of a run that has ended.
func (e *engine) cleanRemote(ended *run.Run) {
	if ended.Remote.Git == "" || !slices.ContainsFunc(ended.Tasks, func(t *run.Task) bool { return t.Spec.RunOn != "" || t.Work.Worker != "" }) {
		return
	}
	url, env := ended.Remote.Git, proc.Marked(e.runs[ended.ID].environment(), e.token)
	finished := func(key string) bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		id, _ := e.store.Finished(key) // after a failure, the refs stay for the next try
		return id != 0
	}
	e.aside(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if err := remote.Clean(ctx, git.Open(e.project.Root, env), url, finished); err != nil {
			log.Print(err)
		}
	})
}
