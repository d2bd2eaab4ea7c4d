package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Project is the state of a project's unfinished runs.
type Project struct {
	runs   []*Run // in submission order
	slots  map[string]int
	owners map[string]*Task // by workspace folder
	pools  map[string]*pool
	// limits holds the time until which each agent may not start.
	limits map[string]time.Time
	retry  map[*Task]bool
	wake   time.Time
}

// NewProject returns a project with no run.
func NewProject() *Project {
	return &Project{
		slots: map[string]int{}, owners: map[string]*Task{}, pools: map[string]*pool{},
		limits: map[string]time.Time{}, retry: map[*Task]bool{},
	}
}

// Runs returns the runs, in submission order.
func (p *Project) Runs() []*Run { return p.runs }

// Run returns the run with that id, or nil.
func (p *Project) Run(id int64) *Run {
	if i, ok := p.position(id); ok {
		return p.runs[i]
	}
	return nil
}

func (p *Project) position(id int64) (int, bool) {
	return slices.BinarySearchFunc(p.runs, id, func(r *Run, id int64) int { return cmp.Compare(r.ID, id) })
}

// Load adds a stored run. A finished one stays only if the next event reopens it.
func (p *Project) Load(r *Run) {
	i, _ := p.position(r.ID)
	p.runs = slices.Insert(p.runs, i, r)
	r.link()
	for _, t := range r.Tasks {
		if t.Workspace.Dir != "" && t.Workspace.Kind != Shared {
			p.owners[t.Workspace.Dir] = t
		}
		if t.Hold != nil && t.State == Held {
			p.limit(t.Hold)
		}
		r.remember(t)
		p.enter(t)
	}
}

// Event is something that happened, or that a person asks for.
type Event interface{ apply(s *step) error }

// step is the handling of one event.
type step struct {
	*Project
	Changes
	now time.Time
	// read holds the workspaces whose job ended in this very event.
	read  map[string]bool
	dirty map[any]bool
}

// Decide applies an event, and starts whatever can then start. If it returns an error, nothing has changed.
func (p *Project) Decide(now time.Time, e Event) (Changes, error) {
	s := &step{Project: p, now: now, read: map[string]bool{}, dirty: map[any]bool{}}
	err := e.apply(s)
	if err == nil {
		s.schedule()
	}
	p.DropFinished()
	return s.Changes, err
}

// Claimed reports whether a task has the workspace in that folder.
func (p *Project) Claimed(dir string) bool { return p.owners[dir] != nil }

// DropFinished forgets the finished runs.
func (p *Project) DropFinished() { p.runs = slices.DeleteFunc(p.runs, (*Run).Finished) }

// changed must follow every change of a task.
func (s *step) changed(t *Task) {
	s.enter(t)
	if !s.dirty[t] {
		s.dirty[t] = true
		s.Tasks = append(s.Tasks, t)
	}
	s.changedRun(t.run)
}

func (s *step) changedRun(r *Run) {
	if !s.dirty[r] {
		s.dirty[r] = true
		s.Changes.Runs = append(s.Changes.Runs, r)
	}
}

func (s *step) do(e Effect) { s.Effects = append(s.Effects, e) }

func (s *step) log(t *Task, format string, args ...any) {
	s.do(Log{t.Ref(), fmt.Sprintf(format, args...)})
}

func (s *step) find(ref Ref) (*Task, error) {
	if r := s.Run(ref.Run); r != nil {
		if t := r.Task(ref.Task); t != nil {
			return t, nil
		}
		return nil, fmt.Errorf("workflow %s has no task %d", r.Name(), ref.Task)
	}
	return nil, fmt.Errorf("run %d is not under way", ref.Run)
}

// Ref names the task. The task must be in a Project.
func (t *Task) Ref() Ref { return Ref{t.run.ID, t.ID} }

// label names the task in a message.
func (t *Task) label() string {
	switch {
	case t.run.Item != nil:
		return "item " + t.run.Item.ID
	case t.whole():
		return "workflow " + t.run.Name()
	}
	return fmt.Sprintf("task %d", t.ID)
}
