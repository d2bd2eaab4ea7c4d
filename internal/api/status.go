package api

import (
	"context"
	"io"
	"slices"

	"cdg/internal/document"
	"cdg/internal/engine"
	"cdg/internal/logfile"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// Overview lists a project's workflows, without their tasks.
type Overview struct {
	EnginePid int `json:"enginePid,omitempty"`
	// Queue holds the unfinished workflows in submission order, and Reviewed the finished ones, the latest first.
	Queue    []Workflow `json:"queue"`
	Planning []Workflow `json:"planning"`
	Reviewed []Workflow `json:"reviewed"`
	// Items holds the unfinished runs of register items.
	Items []Workflow `json:"items,omitempty"`
}

// Status returns the overview.
func (c *Client) Status() (Overview, error) {
	o := Overview{EnginePid: engine.Pid(c.Project), Queue: []Workflow{}, Planning: []Workflow{}, Reviewed: []Workflow{}}
	s, err := c.store()
	if err != nil {
		return o, err
	}
	heads, err := s.Latest()
	if err != nil {
		return o, err
	}
	refs, err := workflow.List(c.Project.Dir())
	files := make(map[string]string, len(refs))
	for _, ref := range refs {
		files[ref.Name] = ref.File
	}
	for _, h := range heads {
		w := Workflow{Workflow: h.Name, File: files[h.Name]}
		switch w.summarize(h.Summary, o.EnginePid); {
		case w.Item != "" && !w.Finished:
			o.Items = append(o.Items, w)
		case w.Item != "" || w.Phase == run.Planning:
			continue
		case w.Finished:
			o.Reviewed = append(o.Reviewed, w)
		default:
			o.Queue = append(o.Queue, w)
		}
		delete(files, h.Name)
	}
	slices.Reverse(o.Reviewed)
	for _, ref := range refs {
		if files[ref.Name] != "" {
			o.Planning = append(o.Planning, Workflow{Workflow: ref.Name, File: ref.File, Status: run.Status{Phase: run.Planning}})
		}
	}
	return o, err
}

// Workflow returns a workflow with its tasks. One in planning is read from its file.
func (c *Client) Workflow(name string) (*Workflow, error) {
	f, err := c.find(name, true)
	if err != nil {
		return nil, err
	}
	w := &Workflow{Workflow: f.name, runID: f.runID}
	if f.runID != 0 {
		if _, err := c.Refresh(w); err != nil {
			return nil, err
		}
		partlyCleared := slices.ContainsFunc(w.Tasks, func(t Task) bool { return t.Phase == run.Planning })
		if w.Phase != run.Planning || partlyCleared || f.file == nil {
			return w, nil
		}
	}
	plan, problems, err := c.plan(*f.file, workflow.Options{Env: c.Env})
	if plan == nil {
		if err == nil {
			err = document.Err(problems)
		}
		return nil, err
	}
	w = &Workflow{Workflow: f.name, File: plan.File, Shared: plan.Shared, Status: run.Status{Phase: run.Planning}, Actions: []string{"submit"}}
	for i := range plan.Tasks {
		w.Tasks = append(w.Tasks, plannedTask(&plan.Tasks[i]))
	}
	return w, nil
}

// Refresh brings the view of a run up to date, at a cost that depends on what has changed, and returns the tasks that have.
// It stays with that run: to see a later submission of the workflow, call Workflow again when Superseded says so.
func (c *Client) Refresh(w *Workflow) (changed []Task, err error) {
	s, err := c.store()
	if err != nil || w.runID == 0 {
		return nil, err
	}
	r, err := s.Since(w.runID, w.rev)
	if err == nil && w.rev != 0 && (r.Closed() != w.closed || r.Rev != w.rev && (w.limited || len(r.Summary.Limits) > 0)) {
		r, err = s.Since(w.runID, 0) // every task's actions have changed, or which of them a usage limit holds back
	}
	if err != nil {
		return nil, err
	}
	w.rev = r.Rev
	return w.update(r.Run, engine.Pid(c.Project)), nil
}

// Superseded reports whether the view no longer shows the workflow's present run, or has none to refresh.
func (c *Client) Superseded(w *Workflow) bool {
	s, err := c.store()
	if err != nil {
		return true
	}
	id, err := s.Find(w.Workflow)
	return err != nil || id != w.runID || w.Phase == run.Planning
}

// Tasks returns some tasks of a workflow, and the workflow.
func (c *Client) Tasks(name string, selection run.Selection) (*Workflow, []Task, error) {
	w, err := c.Workflow(name)
	if err != nil {
		return nil, nil, err
	}
	graph := &run.Run{Setting: run.Setting{Plan: workflow.Plan{Name: w.Workflow}}, Tasks: []*run.Task{{Spec: &workflow.Task{}}}}
	for _, t := range w.Tasks {
		graph.Tasks = append(graph.Tasks, &run.Task{ID: t.ID, Spec: &workflow.Task{Dependencies: t.Dependencies}})
	}
	ids, err := selection.Select(graph)
	tasks := make([]Task, len(ids))
	for i, id := range ids {
		tasks[i] = *w.Task(id)
	}
	return w, tasks, err
}

// Watch reports that something may have changed: once at the start, and then after each change, until ctx ends.
// It starts no engine.
func (c *Client) Watch(ctx context.Context) <-chan struct{} { return engine.Watch(ctx, c.Project) }

// LogRequest selects lines of a workflow's log.
type LogRequest struct {
	Workflow string `json:"workflow,omitempty"`
	// Task, if set, keeps that task's lines of the latest run.
	Task *int `json:"task,omitempty"`
	// Last, if above 0, keeps that many of the last lines. Follow goes on with new ones until the context ends.
	Last   int  `json:"last,omitempty"`
	Follow bool `json:"follow,omitempty"`
}

// Logs writes lines of a log to w.
func (c *Client) Logs(ctx context.Context, req LogRequest, w io.Writer) error {
	query := logfile.Query{Task: req.Task, Last: req.Last, Follow: req.Follow}
	f, err := c.find(req.Workflow, true)
	if err != nil {
		return err
	}
	if f.runID == 0 && req.Task == nil {
		return logfile.Read(ctx, c.Project.LogFile(f.file.File), query, w)
	}
	id := 0
	if req.Task != nil {
		id = *req.Task
	}
	r, t, err := c.loadTask(f.name, id)
	if err != nil {
		return err
	}
	query.Open = t.State != run.Decided || t.Job != nil
	if query.Place, err = f.store.Place(run.Ref{Run: r.ID, Task: id}); err != nil {
		return err
	}
	return logfile.Read(ctx, engine.LogFile(c.Project, &r.Setting), query, w)
}

// Waiting is something that waits for a person. Task.ID is 0 if it is the workflow itself.
type Waiting struct {
	Workflow string `json:"workflow"`
	Item     string `json:"item,omitempty"`
	Task
}

// Inbox lists everything that waits for a person, in all runs and items.
func (c *Client) Inbox() ([]Waiting, error) {
	s, err := c.store()
	if err != nil {
		return nil, err
	}
	heads, err := s.Unfinished()
	inbox := []Waiting{}
	for _, h := range heads {
		w := &Workflow{Workflow: h.Name, runID: h.ID}
		tasks, err := c.Refresh(w)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			if t.WaitsForPerson {
				inbox = append(inbox, Waiting{w.Workflow, w.Item, t})
			}
		}
	}
	return inbox, err
}
