package run

import (
	"errors"
	"fmt"
	"slices"
)

// Selection picks tasks, by id or by their place in the graph.
type Selection struct {
	Only     []int `json:"only,omitempty"`
	Upto     []int `json:"upto,omitempty"`     // with their ancestors
	Above    []int `json:"above,omitempty"`    // their ancestors alone
	Downfrom []int `json:"downfrom,omitempty"` // with their descendants
	Below    []int `json:"below,omitempty"`    // their descendants alone
	Through  []int `json:"through,omitempty"`  // both ways
}

// Select returns the ids that a selection picks from a stored run.
func (sel Selection) Select(r *Run) ([]int, error) {
	r.link()
	tasks, err := sel.resolve(r)
	ids := make([]int, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	return ids, err
}

func (sel Selection) resolve(r *Run) ([]*Task, error) {
	for _, id := range slices.Concat(sel.Only, sel.Upto, sel.Above, sel.Downfrom, sel.Below, sel.Through) {
		if id == 0 || r.Task(id) == nil {
			return nil, fmt.Errorf("workflow %s has no task %d", r.Name(), id)
		}
	}
	given := func(lists ...[]int) int {
		return len(slices.DeleteFunc(lists, func(ids []int) bool { return len(ids) == 0 }))
	}
	up, down, other := given(sel.Upto, sel.Above), given(sel.Downfrom, sel.Below), given(sel.Only, sel.Through)
	if up+down+other == 0 {
		return nil, errors.New("name a task by its id, or with a selector such as --upto")
	}
	if up > 1 || down > 1 || other > 0 && up+down+other > 1 {
		return nil, errors.New("these selectors can't be mixed: only one of --downfrom and --below goes with one of --upto and --above")
	}
	ancestors := r.reach(slices.Concat(sel.Upto, sel.Above, sel.Through), func(t *Task) []*Task { return t.upstream })
	descendants := r.reach(slices.Concat(sel.Downfrom, sel.Below, sel.Through), func(t *Task) []*Task { return t.downstream })
	for _, id := range slices.Concat(sel.Only, sel.Through, sel.Upto) {
		ancestors[r.Task(id)] = true
	}
	for _, id := range sel.Downfrom {
		descendants[r.Task(id)] = true
	}
	return slices.DeleteFunc(slices.Clone(r.Tasks[1:]), func(t *Task) bool {
		if up+down == 2 {
			return !ancestors[t] || !descendants[t]
		}
		return !ancestors[t] && !descendants[t]
	}), nil
}

// reach returns the tasks that are one or more steps away from those ids.
func (r *Run) reach(ids []int, next func(*Task) []*Task) map[*Task]bool {
	found := map[*Task]bool{}
	var todo []*Task
	for _, id := range ids {
		todo = append(todo, next(r.Task(id))...)
	}
	for ; len(todo) > 0; todo = todo[1:] {
		if !found[todo[0]] {
			found[todo[0]] = true
			todo = append(todo, next(todo[0])...)
		}
	}
	return found
}

func (t *Task) dependants() []*Task {
	return inOrder(t.run.reach([]int{t.ID}, func(t *Task) []*Task { return t.downstream }))
}

// Target is what a command acts on: some tasks of a run or, with none, the workflow.
type Target struct {
	Run   int64      `json:"run"`
	Tasks *Selection `json:"tasks,omitempty"`
}

// named reports whether a person named this very task, so that passing over it would be a surprise.
func (g Target) named(t *Task) bool { return g.Tasks != nil && slices.Contains(g.Tasks.Only, t.ID) }

// Resolve returns the tasks. For a workflow those are all of them, with its own first.
func (g Target) Resolve(p *Project) ([]*Task, error) {
	r := p.Run(g.Run)
	if r == nil {
		return nil, fmt.Errorf("run %d is not under way", g.Run)
	}
	if g.Tasks == nil {
		return r.Tasks, nil
	}
	return g.Tasks.resolve(r)
}
