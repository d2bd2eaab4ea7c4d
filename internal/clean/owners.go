package clean

import (
	"slices"

	"cdg/internal/branch"
	"cdg/internal/run"
)

// origin is a task as a snapshot's name tells it. With no task it is a run.
type origin struct {
	prefix, item string
	task         int
}

// owner is the task that a branch was made for.
type owner struct {
	*run.Run
	task *run.Task
}

func (o owner) named() bool { return o.task.Spec.BranchName != "" }

func (o owner) origin() origin {
	if o.Item != nil {
		return origin{prefix: o.Prefix, item: o.Item.ID}
	}
	return origin{prefix: o.Prefix, task: o.task.ID}
}

// owners says whose each branch is, and which runs are still needed.
type owners struct {
	// made has the latest owner of each name.
	made map[string]owner
	// open holds the runs that aren't finished, or whose results the next submission takes over. busy has them by origin.
	open map[*run.Run]bool
	busy map[origin]*run.Run
	// latest has each name's latest run.
	latest map[string]*run.Run
}

func findOwners(runs []*run.Run) owners {
	o := owners{map[string]owner{}, map[*run.Run]bool{}, map[origin]*run.Run{}, map[string]*run.Run{}}
	for _, r := range runs {
		o.latest[r.Name()] = r
	}
	for _, r := range runs {
		if !r.Summary.Finished || o.latest[r.Name()] == r && slices.ContainsFunc(r.Tasks, func(t *run.Task) bool { return t.Cleared }) {
			o.open[r], o.busy[owner{r, r.Whole()}.origin()] = true, r
		}
		for _, t := range r.Tasks {
			if name := branch.Made(r, t); name != "" && !o.open[o.made[name].Run] {
				o.made[name] = owner{r, t}
			}
		}
	}
	return o
}
