package run

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"cdg/internal/workflow"
)

// The values of SyncOptions.OnConflict. With none, a conflict refuses the sync.
const (
	TakeTarget = "target"
	AskAgent   = "agent"
)

// SyncOptions asks for the present tip of the target to be merged into a task's work.
type SyncOptions struct {
	OnConflict string `json:"onConflict,omitempty"`
}

// Resume is how a stopped task goes on.
type Resume struct {
	// From is empty for the stage where it stopped, or Executor.
	From           Stage        `json:"from,omitempty"`
	Notes          []string     `json:"notes,omitempty"`
	AllowProtected bool         `json:"allowProtected,omitempty"`
	Sync           *SyncOptions `json:"sync,omitempty"`
	// Spec is the task as its files now describe it.
	Spec *workflow.Task `json:"spec,omitempty"`
}

// Validate refuses options that make no sense.
func (r Resume) Validate() error {
	if r.From != "" && r.From != Executor {
		return fmt.Errorf("cannot resume from %q: the only stage that --resume-from takes is executor", r.From)
	}
	if r.Sync != nil && !slices.Contains([]string{"", TakeTarget, AskAgent}, r.Sync.OnConflict) {
		return fmt.Errorf("--on-conflict takes target or agent, not %q", r.Sync.OnConflict)
	}
	return nil
}

// Reread is a workflow as its files now describe it.
type Reread struct {
	Tasks  []workflow.Task `json:"tasks"` // in id order, with the workflow's own first
	Plan   workflow.Plan   `json:"plan"`
	Notify []string        `json:"notify,omitempty"`
	// Group and Slots, for an item, say with which runs it shares how many slots from now on.
	Group string `json:"group,omitempty"`
	Slots int    `json:"slots,omitempty"`
}

// specFor returns what the files now say of a task. A branch that exists keeps its name, and the gate stays as submitted.
func (f *Reread) specFor(t *Task) *workflow.Task {
	i, _ := slices.BinarySearchFunc(f.Tasks, t.ID, func(spec workflow.Task, id int) int { return spec.ID - id })
	spec := f.Tasks[i]
	spec.AutoAccepted = t.Spec.AutoAccepted
	if t.Work.Tip != "" {
		spec.BranchName = t.Spec.BranchName
	}
	return &spec
}

func (f *Reread) check(r *Run) error {
	if f != nil && !slices.EqualFunc(f.Tasks, r.Tasks, func(spec workflow.Task, t *Task) bool {
		return spec.ID == t.ID && slices.Equal(spec.Dependencies, t.Spec.Dependencies)
	}) {
		return fmt.Errorf("the task ids or dependencies of %[1]s have changed since it was submitted\n"+
			"  Undo that, or start over:  cdg dag cancel %[1]s  and  cdg dag review clear %[1]s", r.Name())
	}
	return nil
}

// differences names what a new spec changes.
func differences(old, now *workflow.Task) []string {
	var names []string
	a, b := reflect.ValueOf(*old), reflect.ValueOf(*now)
	for i := range a.NumField() {
		x, y := a.Field(i), b.Field(i)
		if x.Kind() == reflect.Slice && x.Len()+y.Len() == 0 || reflect.DeepEqual(x.Interface(), y.Interface()) {
			continue
		}
		name, _, _ := strings.Cut(a.Type().Field(i).Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// reread takes what the files now say of the run as a whole.
func (s *step) reread(r *Run, f *Reread) {
	if f == nil {
		return
	}
	r.Plan.Budget, r.Notify = f.Plan.Budget, f.Notify
	if !r.started() {
		r.Plan.BaseRef = f.Plan.BaseRef
	}
	if f.Group != "" {
		r.Group, r.Plan.MaxConcurrency = f.Group, f.Slots
	}
	// The integration is checked as the files now say too, or a check that was mended would fail once more at the end.
	if whole := r.Whole(); whole.State == Blocked && whole.Job == nil && r.Item == nil {
		whole.Spec = f.specFor(whole)
		s.Specs = append(s.Specs, whole)
		s.changed(whole)
	}
}

// newSpec returns what the files now say of a task, if that is new, and tells the person what changed.
func (s *step) newSpec(t *Task, f *Reread) *workflow.Task {
	if f == nil {
		return nil
	}
	spec := f.specFor(t)
	changed := differences(t.Spec, spec)
	if len(changed) == 0 {
		return nil
	}
	s.do(Remark{Log{t.Ref(), fmt.Sprintf("Changed in the files, for %s: %s", t.label(), strings.Join(changed, ", "))}})
	return spec
}

func (s *step) respec(t *Task, spec *workflow.Task) {
	if spec == nil {
		return
	}
	if spec.Prompt != t.Spec.Prompt && t.Work.Session.ID != "" {
		t.Requests = append(t.Requests, "The task now reads:\n\n"+spec.Prompt)
	}
	if spec.Agent.Name != t.Spec.Agent.Name {
		t.Work.Session = Session{}
	}
	t.Spec = spec
	s.Specs = append(s.Specs, t)
}

// Recover continues killed, paused and held tasks.
type Recover struct {
	Target
	Resume
	Files *Reread `json:"files,omitempty"`
	// Adopt goes on from an integration branch that someone else moved. Rebuild saves it and integrates again.
	Adopt   bool `json:"adopt,omitempty"`
	Rebuild bool `json:"rebuild,omitempty"`
	// Orphaned is set when the run had no engine. Having one again is then all the recovery that it may need.
	Orphaned bool `json:"orphaned,omitempty"`
}

func (e Recover) apply(s *step) error {
	tasks, err := s.eligible("recover", e.Target, e.unfit)
	if err != nil {
		if r := s.Run(e.Run); e.Orphaned && r != nil && !r.Summary.Stuck {
			return nil
		}
		return err
	}
	r := tasks[0].run
	if err := e.check(r, tasks); err != nil {
		return err
	}
	clear(r.unfit)
	s.reread(r, e.Files)
	for _, t := range tasks {
		resume := e.Resume
		resume.Spec = s.newSpec(t, e.Files)
		switch {
		case t.whole() && (e.Rebuild || t.Stale):
			s.respec(t, resume.Spec)
			s.rebuild(t)
		case t.whole() && e.Adopt:
			s.resume(t, resume, &SyncOptions{})
		case t.whole() || resume.Sync == nil || t.Work.Baseline == "":
			s.resume(t, resume, nil)
		case resume.Sync.OnConflict == AskAgent || t.Workspace.Dir == "" || t.Work.Conflict != nil:
			s.resume(t, resume, resume.Sync)
		default:
			s.startJob(t, Job{Stage: Sync, Resume: &resume})
		}
	}
	return nil
}

// Outdated reports whether the task's agent has worked on top of a result that has since been taken back.
func (t *Task) Outdated() bool { return t.Stale && !t.whole() && t.Work.Count(Executor) > 0 }

func (e Recover) unfit(t *Task) string {
	if t.State != Held && t.State != Paused && t.State != Killed {
		return t.is()
	}
	if t.Outdated() {
		return fmt.Sprintf("it was built on a result that has since been taken back, so it needs a verdict\n"+
			"  To do it again:  cdg task rework %d -w %s", t.ID, t.run.Name())
	}
	return ""
}

func (e Recover) check(r *Run, tasks []*Task) error {
	drifted := tasks[0].whole() && tasks[0].Hold != nil && tasks[0].Hold.Reason == Drifted
	switch {
	case e.Adopt && e.Rebuild:
		return errors.New("give --adopt or --rebuild, not both")
	case e.Adopt && !drifted, e.Rebuild && (!tasks[0].whole() || !r.started() || r.Plan.Shared):
		return fmt.Errorf("--adopt and --rebuild are for a workflow that is held with %s", Drifted)
	case e.Sync != nil && r.Plan.Shared:
		return errors.New("--sync has no meaning in shared-workspace mode")
	case e.AllowProtected && !slices.ContainsFunc(tasks, func(t *Task) bool { return len(t.Work.Protected) > 0 }):
		return fmt.Errorf("--allow-protected approves the contents that were held with %s, and there are none", ConfigWrite)
	case e.From == Executor && tasks[0].whole() && r.started() && tasks[0].Spec.Agent.Name == "":
		return errors.New("cannot resume from the executor: no agent is installed to repair the merged result")
	}
	return errors.Join(e.Validate(), e.Files.check(r))
}

// resume lets a stopped task go on. sync is a merge that is still to be made.
func (s *step) resume(t *Task, r Resume, sync *SyncOptions) {
	s.respec(t, r.Spec)
	if t.Hold != nil && t.Hold.Reason == UsageLimit {
		delete(s.limits, t.Hold.Agent)
	}
	if r.AllowProtected && s.approve(t) && t.Hold != nil && t.Hold.Reason == ConfigWrite && t.Stage != Prepare {
		t.Next = Guard
	}
	if r.From == Executor && t.run.started() {
		t.Next = Executor
	}
	// After a failed check or report, the executor runs only if it is asked for.
	if t.Next == Executor {
		t.Repairs = t.Spec.RepairRounds
	} else if t.Hold != nil && (t.Hold.Reason == CheckFailed || t.Hold.Reason == ReportFailed) {
		t.Repairs = 0
	}
	for _, note := range r.Notes {
		t.Notes, t.Requests = append(t.Notes, note), append(t.Requests, "A note from the person who resumed the task:\n"+note)
	}
	t.Sync, t.Retries, t.Stale = sync, 0, false
	s.log(t, "Recovered; going on at %s", t.Next)
	s.requeue(t)
}

// approve permits exactly the protected contents that were held.
func (s *step) approve(t *Task) bool {
	if len(t.Work.Protected) == 0 {
		return false
	}
	approved := maps.Clone(t.Work.Protected)
	for path, digest := range t.Work.Approved {
		if _, ok := approved[path]; !ok {
			approved[path] = digest
		}
	}
	s.override(t, "allowed protected changes to "+strings.Join(slices.Sorted(maps.Keys(t.Work.Protected)), ", "))
	t.Work.Approved, t.Work.Protected = approved, nil
	return true
}
