package run

import (
	"container/heap"
	"slices"

	"cdg/internal/agent"
)

// books is what is derived from a run's tasks. It is kept up to date change by change, so that an event costs the same
// in a graph of any size.
type books struct {
	counts  map[string]int // by Substatus or Result, without the workflow's own task
	running map[*Task]bool // with a job
	// moving counts the tasks that will get on without a person: those at work, and those that wait to try again.
	moving, retrying int
	undecided        int
	// owed counts the tasks that the workflow's verdict waits for.
	owed     int
	lanes    map[lane]*queue
	passes   map[string][]string // the commands that passed, by tree
	unfit    map[string]*Hold    // the replicas that were passed over
	usage    agent.Usage
	coverage Coverage
}

// entry is a task's place in its run's books.
type entry struct {
	run                  *Run
	upstream, downstream []*Task
	// chain is the length of the longest chain that starts with the task.
	chain int
	// waiting counts the upstream tasks that haven't been released. A task is released once it and all above it are decided.
	waiting  int
	released bool

	tally tally
	queue *queue
	index int
}

// tally is what a task adds to the books.
type tally struct {
	count                                   string
	slot, moving, retrying, undecided, owed int
	coverage                                Coverage
}

// link builds the graph. The workflow's own task is downstream of every other.
func (r *Run) link() {
	r.books = books{
		counts: map[string]int{}, running: map[*Task]bool{}, lanes: map[lane]*queue{},
		passes: map[string][]string{}, unfit: map[string]*Hold{},
	}
	for _, t := range r.Tasks {
		t.entry = entry{run: r}
		r.usage = r.usage.Plus(t.Work.Usage())
	}
	for _, t := range r.Tasks[1:] {
		for _, id := range t.Spec.Dependencies {
			up := r.Task(id)
			t.upstream, up.downstream = append(t.upstream, up), append(up.downstream, t)
		}
	}
	for _, t := range slices.Backward(r.sorted()) {
		for _, down := range t.downstream {
			t.chain = max(t.chain, down.chain)
		}
		t.chain++
	}
	r.recount()
}

// sorted returns the tasks, less the workflow's own, with each after all that it depends on.
func (r *Run) sorted() []*Task {
	order, left := []*Task{}, map[*Task]int{}
	for _, t := range r.Tasks[1:] {
		if left[t] = len(t.upstream); left[t] == 0 {
			order = append(order, t)
		}
	}
	for i := 0; i < len(order); i++ {
		for _, down := range order[i].downstream {
			if left[down]--; left[down] == 0 {
				order = append(order, down)
			}
		}
	}
	return order
}

// recount works out afresh which tasks wait for others.
func (r *Run) recount() {
	for _, t := range r.sorted() {
		t.waiting = 0
		for _, up := range t.upstream {
			t.waiting += number(!up.released)
		}
		t.released = t.waiting == 0 && t.State == Decided
	}
}

// release lets the tasks below a decided one go on.
func (s *step) release(t *Task) {
	for todo := []*Task{t}; len(todo) > 0; {
		t, todo = todo[0], todo[1:]
		if t.released || t.waiting > 0 || t.State != Decided {
			continue
		}
		t.released = true
		for _, down := range t.downstream {
			down.waiting--
			s.enter(down)
		}
		todo = append(todo, t.downstream...)
	}
}

// enter brings the books up to date with a task.
func (p *Project) enter(t *Task) {
	r := t.run
	retrying := t.State == Held && !t.Hold.RetryAt.IsZero()
	now := tally{
		slot:     number(t.State == Working && t.Asking == nil && t.needsSlot()),
		moving:   number(t.Job != nil && t.Asking == nil || retrying),
		retrying: number(retrying && t.Job == nil),
		coverage: t.Work.Coverage(),
	}
	if !t.whole() {
		now.count = t.Status().label()
		now.undecided = number(t.State != Decided || t.Job != nil && t.Job.Stage == Judge)
		now.owed = number(t.Verdict != nil || t.Job != nil && t.Job.Stage == Judge)
	}
	p.book(r, t.tally, -1)
	p.book(r, now, 1)
	t.tally = now
	include(r.running, t, t.Job != nil)
	include(p.retry, t, retrying)

	var want *queue
	if t.State == Blocked && t.Job == nil && t.waiting == 0 && !t.whole() {
		if want = r.lanes[t.lane()]; want == nil {
			want = &queue{}
			r.lanes[t.lane()] = want
		}
	}
	if want != t.queue {
		if t.queue != nil {
			heap.Remove(t.queue, t.index)
		}
		if t.queue = want; want != nil {
			heap.Push(want, t)
		}
	}
}

func (p *Project) book(r *Run, t tally, sign int) {
	if r.counts[t.count] += sign; r.counts[t.count] == 0 || t.count == "" {
		delete(r.counts, t.count)
	}
	p.slots[r.group()] += sign * t.slot
	r.moving += sign * t.moving
	r.retrying += sign * t.retrying
	r.undecided += sign * t.undecided
	r.owed += sign * t.owed
	r.coverage.Add(t.coverage, sign)
}

// remember notes the checks that a task passed, or that a person let it fail.
func (r *Run) remember(t *Task) {
	for _, c := range t.Work.Checks {
		if (c.Passed || t.Result == Accepted && !c.Skipped) && !slices.Contains(r.passes[t.Work.Checked], c.Run) {
			r.passes[t.Work.Checked] = append(r.passes[t.Work.Checked], c.Run)
		}
	}
}

func include(set map[*Task]bool, t *Task, in bool) {
	if in {
		set[t] = true
	} else {
		delete(set, t)
	}
}

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}

// lane groups the ready tasks that wait for the same things, so that the first of a lane can start if any can.
type lane struct {
	agent, clone    string
	workspace, slot bool
}

func (t *Task) lane() lane {
	l := lane{clone: t.Work.Clone, workspace: t.needsWorkspace(), slot: t.needsSlot()}
	if t.Next == Executor {
		l.agent = t.Spec.Agent.Name
	}
	return l
}

// needsSlot is false for the work that a person's verdict waits for.
func (t *Task) needsSlot() bool { return t.Verdict == nil && !t.whole() }

// queue is a heap of ready tasks.
type queue []*Task

// before puts work that has begun first, and then the longest remaining chain.
func (t *Task) before(u *Task) bool {
	if t.begun() != u.begun() {
		return t.begun()
	}
	return t.chain > u.chain || t.chain == u.chain && t.ID < u.ID
}

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].before((*q)[j]) }

func (q *queue) Swap(i, j int) {
	(*q)[i], (*q)[j] = (*q)[j], (*q)[i]
	(*q)[i].index, (*q)[j].index = i, j
}

func (q *queue) Push(x any) {
	t := x.(*Task)
	t.index = len(*q)
	*q = append(*q, t)
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
