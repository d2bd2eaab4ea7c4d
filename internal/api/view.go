package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"cdg/internal/agent"
	"cdg/internal/branch"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// Stop says why a task or a workflow isn't moving, and what a person can do about it.
type Stop struct {
	// Reason is a hold reason or, for one that waits at done, "zero output" or "denied tools".
	Reason     string `json:"reason,omitempty"`
	Diagnostic string `json:"diagnostic,omitempty"`
	// RetryAt is when it goes on by itself.
	RetryAt time.Time `json:"retryAt,omitzero"`
	Next    []Hint    `json:"next,omitempty"`
}

// Workflow is a workflow, or an item's run.
type Workflow struct {
	Workflow string `json:"workflow"`
	// File is the path under dags/. An item has Item and Target in its place.
	File   string `json:"file,omitempty"`
	Item   string `json:"item,omitempty"`
	Target string `json:"target,omitempty"`
	run.Status
	Stop
	// Counts holds the number of tasks with each substatus or result.
	Counts map[string]int `json:"counts,omitempty"`
	// Finished is set when it has its verdict, NeedsPerson when nothing else can move it, and Sleeping when it only waits to try again.
	Finished    bool `json:"finished,omitempty"`
	NeedsPerson bool `json:"needsPerson,omitempty"`
	Sleeping    bool `json:"sleeping,omitempty"`
	// EngineDown is set when it is unfinished and no engine is running: nothing moves until a command starts one.
	EngineDown bool `json:"engineDown,omitempty"`
	EnginePid  int  `json:"enginePid,omitempty"`

	Shared            bool         `json:"sharedWorkspace,omitempty"`
	BaseCommit        string       `json:"baseCommit,omitempty"`
	IntegrationBranch string       `json:"integrationBranch,omitempty"`
	Usage             agent.Usage  `json:"usage,omitzero"`
	Coverage          run.Coverage `json:"usageCoverage,omitzero"`
	Started           time.Time    `json:"started,omitzero"`
	Ended             time.Time    `json:"ended,omitzero"`
	// Integration is the workflow's own task, number 0, which merges and checks the results. Workspace and Snapshots are its.
	Integration *Task    `json:"integration,omitempty"`
	Workspace   string   `json:"workspace,omitempty"`
	Snapshots   []string `json:"snapshots,omitempty"`
	Remarks     []string `json:"remarks,omitempty"`
	Tasks       []Task   `json:"tasks,omitempty"`
	// Actions names what applies to it now: merge, unpause, recover, accept, defer, cancel, pause, kill or submit.
	// An Overview has none.
	Actions []string `json:"actions,omitempty"`

	runID, rev      int64
	closed, limited bool
}

// Task is a task of a workflow.
type Task struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
	run.Status
	Stop
	Stage        run.Stage `json:"stage,omitempty"`
	Dependencies []int     `json:"dependencies,omitempty"`
	Description  string    `json:"description,omitempty"`
	// Agent is empty for a task that runs the command Run.
	Agent   string `json:"agent,omitempty"`
	Run     string `json:"run,omitempty"`
	Session string `json:"sessionId,omitempty"`
	// RunOn is its queue of workers, Worker the one that has or last had it, and Waiting why it can't get to one.
	RunOn   string `json:"runOn,omitempty"`
	Worker  string `json:"worker,omitempty"`
	Waiting string `json:"waiting,omitempty"`
	// Request is what its agent waits for a person to answer.
	Request *agent.Request `json:"request,omitempty"`

	Branch     string   `json:"branch,omitempty"`
	Workspace  string   `json:"workspace,omitempty"`
	Clone      string   `json:"clone,omitempty"`
	BaseCommit string   `json:"baseCommit,omitempty"`
	Commit     string   `json:"commit,omitempty"`
	Files      int      `json:"changedFiles,omitempty"`
	Snapshots  []string `json:"snapshots"`
	Conflicts  []string `json:"conflicts,omitempty"`
	Protected  []string `json:"protected,omitempty"`

	Checks    []run.CheckResult `json:"checks,omitempty"`
	Report    string            `json:"report,omitempty"`
	Denials   []string          `json:"denials,omitempty"`
	Remarks   []string          `json:"remarks,omitempty"`
	Note      string            `json:"note,omitempty"`
	Overrides []string          `json:"overrides,omitempty"`

	Attempts []run.Attempt `json:"attempts,omitempty"`
	Usage    agent.Usage   `json:"usage,omitzero"`
	Coverage run.Coverage  `json:"usageCoverage,omitzero"`
	Started  time.Time     `json:"started,omitzero"`
	Ended    time.Time     `json:"ended,omitzero"`
	// WaitsForPerson is set when it stays as it is until a person does something.
	WaitsForPerson bool `json:"waitsForPerson,omitempty"`
	// Actions names what applies to it now: answer, approve, deny, unpause, recover, a verdict, send, pause or kill.
	Actions []string `json:"actions,omitempty"`
}

// Task returns the task with that id, or nil. Task 0 is Integration.
func (w *Workflow) Task(id int) *Task {
	if id == 0 {
		return w.Integration
	}
	if i, ok := slices.BinarySearchFunc(w.Tasks, id, func(t Task, id int) int { return t.ID - id }); ok {
		return &w.Tasks[i]
	}
	return nil
}

func plannedTask(spec *workflow.Task) Task {
	return Task{
		ID: spec.ID, Title: spec.Title, Status: run.Status{Phase: run.Planning}, Dependencies: spec.Dependencies,
		Description: spec.Description, Agent: spec.Agent.Name, Run: spec.Run, RunOn: spec.RunOn, Snapshots: []string{},
	}
}

func taskView(r *run.Run, t *run.Task) Task {
	v, w := plannedTask(t.Spec), &t.Work
	v.Status, v.Stop, v.WaitsForPerson = t.Status(), stopOf(r, t), t.WaitsForPerson()
	v.Agent, v.Session, v.Request = t.Agent().Name, w.Session.ID, t.Asking
	v.Branch, v.Workspace, v.Clone, v.BaseCommit, v.Commit, v.Files = w.Branch, t.Workspace.Dir, w.Clone, w.Baseline, w.Output, w.Files
	v.Snapshots, v.Protected = append(v.Snapshots, w.Snapshots...), slices.Sorted(maps.Keys(w.Protected))
	v.Checks, v.Denials, v.Remarks, v.Note, v.Overrides = w.Checks, w.Denials, w.Remarks, t.Note, t.Overrides
	v.Attempts, v.Usage, v.Started, v.Ended = w.Attempts, w.Usage(), t.Started, t.Ended
	v.Coverage, v.Actions = w.Coverage(), r.Actions(t)
	v.Worker, v.Waiting = w.Worker, w.Waiting
	if t.State != run.Decided {
		v.Stage = t.Stage
	}
	if w.Conflict != nil {
		v.Conflicts = w.Conflict.Paths
	}
	if w.Executed != "" {
		v.Report = w.FullReport()
	}
	return v
}

func stopOf(r *run.Run, t *run.Task) Stop {
	s := Stop{Next: hints(r, t)}
	switch until, limited := r.HeldBackUntil(t); {
	case limited:
		s.Reason, s.Diagnostic, s.RetryAt = string(run.UsageLimit), t.Spec.Agent.Name+" reached its usage limit in another task", until
	case t.State == run.Held:
		s.Reason, s.Diagnostic, s.RetryAt = string(t.Hold.Reason), t.Hold.Diagnostic, t.Hold.RetryAt
	case t.State == run.Paused && t.Hold != nil:
		s.Reason, s.Diagnostic = string(t.Hold.Reason), t.Hold.Diagnostic
	case t.State == run.Done && t.Mark == run.ZeroOutput:
		s.Reason, s.Diagnostic = t.Mark, "the agent changed nothing"
	case t.State == run.Done:
		s.Reason = t.Mark
	}
	if n := len(t.Work.Denials); n > 0 && s.Reason != "" && t.State == run.Done {
		s.Diagnostic = fmt.Sprintf("%s; it was denied: %s", cmp.Or(s.Diagnostic, "no check shows that the work is complete"), t.Work.Denials[0])
		if n > 1 {
			s.Diagnostic += fmt.Sprintf(" (and %d more)", n-1)
		}
	}
	return s
}

// summarize fills in what a run's summary says.
func (w *Workflow) summarize(s run.Summary, enginePid int) {
	w.Status, w.Counts, w.Usage, w.Started, w.Ended = s.Status, s.Counts, s.Usage, s.Started, s.Ended
	w.Coverage, w.limited = s.Coverage, len(s.Limits) > 0
	w.Finished, w.NeedsPerson, w.Sleeping, w.EngineDown, w.EnginePid = s.Finished, s.Stuck, s.Sleeping, false, 0
	if w.Item, _ = itemOf(w.Workflow); w.Item == w.Workflow {
		w.Item = ""
	}
	if w.Stop = (Stop{}); s.Hold != nil {
		w.Reason, w.Diagnostic = string(s.Hold.Reason), s.Hold.Diagnostic
	}
	if !s.Finished {
		w.EnginePid, w.EngineDown = enginePid, enginePid == 0
	}
}

// update takes in a run and those of its tasks that have changed, and returns their views.
func (w *Workflow) update(r *run.Run, enginePid int) (changed []Task) {
	w.File, w.Shared, w.BaseCommit = r.Plan.File, r.Plan.Shared, r.Base
	w.summarize(r.Summary, enginePid)
	if r.Item != nil {
		w.Target = r.Item.Target
	} else if r.Prefix != "" && !r.Plan.Shared {
		w.IntegrationBranch = branch.Integration(&r.Setting)
	}
	for _, t := range r.Tasks {
		v := taskView(r, t)
		if t.ID == 0 {
			v.Title, w.Integration = "Integration", &v
		} else if old := w.Task(t.ID); old != nil {
			*old = v
		} else {
			w.Tasks = append(w.Tasks, v)
		}
		changed = append(changed, v)
	}
	whole := w.Integration
	w.Stop, w.Workspace, w.Snapshots, w.Remarks = whole.Stop, whole.Workspace, whole.Snapshots, whole.Remarks
	w.Actions, w.closed = r.WorkflowActions(whole.Actions), r.Closed()
	if w.EngineDown && !w.NeedsPerson {
		w.Next = append([]Hint{{"The engine isn't running. To go on", command("dag wait", w.Workflow)}}, w.Next...)
	}
	return changed
}
