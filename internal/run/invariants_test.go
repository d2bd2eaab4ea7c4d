package run

import (
	"fmt"
	"maps"
	"slices"
)

// checkStored fails unless the store has the run as it is: every change was reported, and a refusal made none.
func (w *world) checkStored(r *Run) {
	same := func(what any, stored string, v any) {
		if now := w.encode(v); now != stored {
			w.Fatalf("a change of %v is not in Changes:\nstored %s\nnow    %s", what, stored, now)
		}
	}
	same(r.ID, w.runs[r.ID], r)
	for _, t := range r.Tasks {
		same(t.Ref(), w.tasks[t.Ref()], t)
		same(t.Ref(), w.specs[t.Ref()], t.Spec)
		if _, running := w.jobs[t.Ref()]; running && t.Job == nil || t.State == Working && t.Job == nil {
			w.Fatalf("%v is %s, and has lost its job", t.Ref(), t.State)
		}
	}
}

// checkStart fails if a task starts before everything above it is decided, or without a slot.
func (w *world) checkStart(o Order) {
	if o.Job.Stage != Prepare || o.Again {
		return
	}
	r := w.project.Run(o.Run)
	t, above := r.Task(o.Task), r.Tasks[1:]
	if !t.whole() {
		above = inOrder(r.reach([]int{t.ID}, func(t *Task) []*Task { return t.upstream }))
	}
	for _, up := range above {
		if up.State != Decided {
			w.Fatalf("%v starts while task %d is %s", o.Ref, up.ID, up.State)
		}
	}
	// A task that goes on after an approval takes its slot back even if that is one too many, so only a start is checked.
	working := 0
	for _, t := range r.Tasks {
		working += number(t.State == Working && t.Asking == nil && t.needsSlot())
	}
	if limit := r.Plan.MaxConcurrency; t.needsSlot() && limit > 0 && working > limit {
		w.Fatalf("%v starts as one of %d, with %d slots", o.Ref, working, limit)
	}
}

// checkPlaces fails if two tasks have one workspace, or a task that is over has any.
func (w *world) checkPlaces() {
	owners := map[string]*Task{}
	for _, r := range w.project.Runs() {
		for _, t := range r.Tasks {
			dir := t.Workspace.Dir
			switch {
			case dir == "" || t.Workspace.Kind == Shared:
				continue
			case owners[dir] != nil:
				w.Fatalf("%v and %v both have %s", owners[dir].Ref(), t.Ref(), dir)
			case t.State == Decided && t.Job == nil:
				w.Fatalf("%v is decided, and keeps %s", t.Ref(), dir)
			}
			owners[dir] = t
		}
	}
	if !maps.Equal(owners, w.project.owners) {
		w.Fatalf("the tasks have %v, and the books say %v", owners, w.project.owners)
	}
}

// checkResults fails unless a finished run's result is made of all the results that are accepted now, and of no other.
func (w *world) checkResults(r *Run) {
	if !r.Finished() {
		return
	}
	accepted := map[string]*Task{}
	for _, t := range r.Tasks {
		if t.State != Decided {
			w.Fatalf("run %d is finished, and task %d is %s", r.ID, t.ID, t.State)
		}
		if t.Result.Wanted() && t.Work.Output != "" {
			accepted[t.Work.Output] = t
		}
	}
	if r.Delivered() == "" {
		return
	}
	included := map[*Task]bool{}
	for todo := []string{r.Delivered()}; len(todo) > 0; todo = todo[1:] {
		t, ok := accepted[todo[0]]
		if !ok {
			w.Fatalf("run %d holds %s, which is no accepted result", r.ID, todo[0])
		}
		included[t], todo = true, append(todo, t.Work.Inputs...)
	}
	if len(included) != len(accepted) {
		w.Fatalf("run %d holds %d of %d accepted results", r.ID, len(included), len(accepted))
	}
}

// checkBooks fails unless the books that were kept change by change are those that Load works out.
func (w *world) checkBooks() {
	if kept, rebuilt := ledger(w.project), ledger(w.reloaded()); !slices.Equal(kept, rebuilt) {
		w.Fatalf("the books differ:\nkept    %q\nrebuilt %q", kept, rebuilt)
	}
}

func ledger(p *Project) (lines []string) {
	slots := maps.Clone(p.slots)
	maps.DeleteFunc(slots, func(_ string, n int) bool { return n == 0 })
	lines = append(lines, fmt.Sprint("slots ", slots))
	for _, r := range p.runs {
		lines = append(lines, fmt.Sprint("run ", r.ID, r.counts, r.Summary.Counts, r.moving, r.retrying, r.undecided, r.owed))
		if r.Summary.Status != r.status() {
			lines = append(lines, fmt.Sprintf("the summary is out of date: %p", r))
		}
		for _, t := range r.Tasks {
			line := fmt.Sprint("task ", t.ID, t.waiting, t.released, t.tally, r.running[t], p.retry[t])
			for l, q := range r.lanes {
				if i := slices.Index(*q, t); i >= 0 {
					line += fmt.Sprint(l, i == t.index, i == 0)
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}
