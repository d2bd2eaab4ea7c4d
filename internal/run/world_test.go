package run

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"
)

// world stands in for the engine: it stores what the rules say has changed, and keeps the jobs that they order.
type world struct {
	*rapid.T
	project *Project
	now     time.Time
	alarm   time.Time
	lastID  int64

	runs         map[int64]string
	tasks, specs map[Ref]string
	jobs         map[Ref]Order
	interrupted  map[Ref]bool
	commits      int
}

func newWorld(t *rapid.T) *world {
	return &world{
		T: t, project: NewProject(), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		runs: map[int64]string{}, tasks: map[Ref]string{}, specs: map[Ref]string{}, jobs: map[Ref]Order{}, interrupted: map[Ref]bool{},
	}
}

func (w *world) encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		w.Fatal(err)
	}
	return string(text)
}

func (w *world) decode(text string, into any) {
	if err := json.Unmarshal([]byte(text), into); err != nil {
		w.Fatal(err)
	}
}

// stored returns a run as the store has it.
func (w *world) stored(id int64) *Run {
	r := &Run{}
	w.decode(w.runs[id], r)
	for ref := (Ref{id, 0}); w.tasks[ref] != ""; ref.Task++ {
		t := &Task{}
		w.decode(w.tasks[ref], t)
		w.decode(w.specs[ref], &t.Spec)
		r.Tasks = append(r.Tasks, t)
	}
	return r
}

// reloaded returns the project that a new engine would start with.
func (w *world) reloaded() *Project {
	p := NewProject()
	for id := int64(1); id <= w.lastID; id++ {
		if r := w.stored(id); !r.Summary.Finished {
			p.Load(r)
		}
	}
	return p
}

// decide gives the rules an event about some runs, as the engine does, and checks all that must hold afterwards.
func (w *world) decide(e Event, ids ...int64) error {
	for _, id := range ids {
		if w.project.Run(id) == nil {
			w.project.Load(w.stored(id))
		}
	}
	w.now = w.now.Add(time.Second)
	loaded := slices.Clone(w.project.Runs())
	changes, err := w.project.Decide(w.now, e)
	if _, isSubmit := e.(Submit); !isSubmit {
		w.Logf("%T %s: %v", e, w.encode(brief(e)), err)
	}
	if err != nil && len(changes.Runs)+len(changes.Tasks)+len(changes.Specs)+len(changes.Effects) > 0 {
		w.Fatalf("a refused command has changes: %v", err)
	}
	w.save(changes)
	for _, r := range slices.Concat(loaded, changes.Runs) {
		w.checkStored(r)
	}
	for _, effect := range changes.Effects {
		w.start(effect)
	}
	for _, r := range changes.Runs {
		w.Logf("    %s", describe(r))
		w.checkResults(r)
	}
	w.checkPlaces()
	w.checkBooks()
	return err
}

func (w *world) save(c Changes) {
	for _, r := range c.Runs {
		w.runs[r.ID] = w.encode(r)
	}
	for _, t := range c.Tasks {
		w.tasks[t.Ref()] = w.encode(t)
	}
	for _, t := range c.Specs {
		w.specs[t.Ref()] = w.encode(t.Spec)
	}
}

func (w *world) start(effect Effect) {
	switch e := effect.(type) {
	case Order:
		if running, busy := w.jobs[e.Ref]; busy {
			w.Fatalf("%v is ordered to %s during %s", e.Ref, e.Job.Stage, running.Job.Stage)
		}
		w.jobs[e.Ref] = e
		w.checkStart(e)
	case Interrupt:
		_, w.interrupted[e.Ref] = w.jobs[e.Ref]
	case Wake:
		w.alarm = e.At
	}
}

func (w *world) running() []Ref {
	return slices.SortedFunc(maps.Keys(w.jobs), func(a, b Ref) int { return int(a.Run-b.Run)*100 + a.Task - b.Task })
}

func (w *world) must(e Event, ids ...int64) {
	if err := w.decide(e, ids...); err != nil {
		w.Fatalf("%T is refused: %v", e, err)
	}
}

func (w *world) restart() {
	w.project, w.alarm = w.reloaded(), time.Time{}
	clear(w.jobs)
	clear(w.interrupted)
	w.must(Restarted{})
}

func (w *world) tick() {
	if w.alarm.After(w.now) {
		w.now = w.alarm
	}
	w.alarm = time.Time{}
	w.must(Tick{})
}

// The ways in which a job can end.
const (
	succeeds = iota
	fails
	failsForNow
	meetsLimit
	findsDirt
	changesNothing
)

// finish ends a job, with the Work that its stage would leave.
func (w *world) finish(ref Ref, how int) {
	o := w.jobs[ref]
	stage, out := o.Job.Stage, Outcome{Work: o.Work}
	if stage == Executor {
		out.Work.Output, out.Work.Session = "", Session{Agent: o.Agent.Name, ID: "session"}
		out.Work.Attempts = append(out.Work.Attempts, Attempt{Stage: Executor})
	}
	switch {
	case w.interrupted[ref] && how == fails:
		out.Interrupted = true
	case how == fails && stage == Checks:
		out.Work.Checks, out.Work.Checked = []CheckResult{{ID: "test", Run: "test"}}, o.Work.Tree
		out.Hold = &Hold{Reason: CheckFailed, Diagnostic: "test"}
	case how == fails:
		out.Hold = &Hold{Reason: AgentFailed, Diagnostic: "it failed"}
	case how == failsForNow && stage == Executor:
		out.Hold = &Hold{Reason: APIError, Diagnostic: "overloaded", Passing: true}
	case how == meetsLimit && stage == Executor:
		out.Hold = &Hold{Reason: UsageLimit, Diagnostic: "limit", Agent: o.Agent.Name}
	case how == findsDirt && stage == Prepare && o.Workspace.Dir == "":
		out.NeedsWorkspace = true
	case how == findsDirt && stage == Prepare && o.Work.Dir == "" && !o.Setting.Plan.Shared:
		out.Hold, out.Unfit = &Hold{Reason: WorkspaceDirty, Diagnostic: "dirty"}, true
	default:
		w.perform(o, &out, how == changesNothing)
	}
	delete(w.jobs, ref)
	delete(w.interrupted, ref)
	w.must(Ended{ref, out})
}

func (w *world) commit() string {
	w.commits++
	return fmt.Sprint("c", w.commits)
}

func (w *world) perform(o Order, out *Outcome, nothing bool) {
	work, shared := &out.Work, o.Setting.Plan.Shared
	switch o.Job.Stage {
	case Begin:
		out.Start = Start{Base: o.Setting.From, Origin: "main", Prefix: "cdg/" + o.Setting.Key}
		if o.Setting.From == "" {
			out.Start.Base = "base"
		}
	case Prepare:
		if inputs := commitsOf(o.Inputs); work.Baseline == "" || !slices.Equal(inputs, work.Inputs) {
			work.Baseline, work.Inputs, work.Head, work.Output = w.commit(), inputs, w.commit(), ""
		}
		if work.Dir = o.Workspace.Dir; !shared {
			work.Branch, work.Tip = "branch", work.Head
		}
		if o.Workspace.Kind == Clone && o.Task != 0 {
			work.Clone = o.Workspace.Dir
		}
	case Executor:
		work.Head, work.Tree, work.Files, work.Executed = w.commit(), w.commit(), number(!nothing), o.Job.Token
	case Checks:
		work.Checks, work.Checked = []CheckResult{{ID: "test", Run: "test", Passed: true}}, work.Tree
	case Reporter:
		work.Report = "report"
	case Integrate:
		if !shared {
			work.Output = work.Head
		}
	case Judge:
		if code := o.Verdict.Code; code == Snapshot || code == Discard {
			work.Head, work.Files = w.commit(), 0
		}
		if o.Task == 0 || o.Setting.Item != nil && o.Verdict.Action == Rework {
			work.Baseline, work.Inputs = "", nil
		}
	}
}

func commitsOf(inputs []Input) (commits []string) {
	for _, input := range inputs {
		commits = append(commits, input.Commit)
	}
	return commits
}

func brief(e Event) any {
	if ended, ok := e.(Ended); ok {
		return []any{ended.Ref, ended.Hold, ended.Interrupted, ended.Unfit, ended.NeedsWorkspace}
	}
	return e
}

func describe(r *Run) string {
	text := fmt.Sprintf("run %d", r.ID)
	for _, t := range r.Tasks {
		text += fmt.Sprintf(" | %d%v %s", t.ID, t.Spec.Dependencies, t.Status().label())
		if t.Job != nil {
			text += " at " + string(t.Job.Stage)
		}
		if t.Stale {
			text += ", stale"
		}
	}
	return text
}
