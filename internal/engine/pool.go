package engine

import (
	"context"
	"log"
	"slices"
	"time"

	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// trimPool removes the idle workspaces that the pool needn't keep, now that a run has ended. Any that holds work stays.
// While other runs are at work it removes none, since they may be about to take them.
func (e *engine) trimPool(ended *run.Run) {
	if len(ended.Places) > 0 || slices.ContainsFunc(e.state.Runs(), func(r *run.Run) bool { return !r.Summary.Stuck }) {
		return
	}
	setting, env := ended.Setting, proc.Marked(e.runs[ended.ID].environment(), e.token)
	claimed := func(dir string) bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		return e.state.Claimed(dir)
	}
	e.aside(func() {
		repo := git.Open(e.project.Root, env)
		defer repo.Close()
		primary, err := repo.Worktree(e.project.Root)
		if err != nil {
			return // the project is gone
		}
		folders, _ := workspace.List(setting.Pool)
		idle := slices.DeleteFunc(folders, func(f workspace.Pooled) bool { return claimed(f.Dir) })
		for _, dir := range workspace.Surplus(idle, setting.MaxIdle, setting.IdleTimeout, time.Now()) {
			_, err := workspace.RemoveIdle(context.Background(), e.project, primary, dir, false, func() (bool, error) { return claimed(dir), nil })
			if err != nil {
				log.Print(err)
			}
		}
	})
}
