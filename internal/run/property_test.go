package run

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/workflow"
)

// TestMain fixes the seed. To search further: go test ./internal/run -rapid.seed=0 -rapid.checks=10000
func TestMain(m *testing.M) {
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.steps", "60"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestRulesHoldUnderRandomEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		replicas := pick(w, "replicas", nil, nil, []Workspace{{"/a", Replica}}, []Workspace{{"/a", Clone}, {"/b", Clone}})
		w.submit(replicas)
		t.Repeat(map[string]func(*rapid.T){
			"end a job":     func(*rapid.T) { w.endJob(rapid.IntRange(succeeds, changesNothing).Draw(t, "how")) },
			"get on":        func(*rapid.T) { w.getOn() },
			"get on longer": func(*rapid.T) { w.getOn(); w.getOn() },
			"review":        func(*rapid.T) { w.review(w.target()) },
			"review a task": func(*rapid.T) { w.review(w.oneTask()) },
			"control":       func(*rapid.T) { w.control() },
			"rare": func(*rapid.T) {
				pick(w, "what", w.tick, w.restart, w.ask, w.clear, func() { w.submit(replicas) })()
			},
		})
		w.driveToEnd(pick(w, "last verdict", Accept, Cancel))
	})
}

func pick[T any](w *world, label string, values ...T) T {
	return values[rapid.IntRange(0, len(values)-1).Draw(w.T, label)]
}

func (w *world) often(label string) bool { return pick(w, label, true, true, true, false) }

func (w *world) plan(name string) workflow.Plan {
	plan := workflow.Plan{Name: name, Shared: !w.often("isolated"), MaxConcurrency: pick(w, "slots", 0, 1, 2), AutoAccepted: w.often("auto")}
	spec := workflow.Task{Agent: catalog.Agent{Name: "first"}, RepairRounds: 1, RetryDelay: time.Minute}
	if !w.often("plain") {
		spec.Fallbacks, spec.Reporter, spec.Checks = []catalog.Agent{{Name: "second"}}, spec.Agent, []workflow.Check{{ID: "test", Run: "test"}}
	}
	plan.Integration = spec
	for id := range pick(w, "tasks", 1, 2, 3, 4, 5) {
		spec.ID, spec.AutoAccepted, spec.Dependencies = id+1, w.often("auto"), nil
		for up := 1; up <= id; up++ {
			if rapid.Bool().Draw(w.T, "depends") {
				spec.Dependencies = append(spec.Dependencies, up)
			}
		}
		plan.Tasks = append(plan.Tasks, spec)
	}
	return plan
}

// latest returns the latest run of a name, or nil.
func (w *world) latest(name string) *Run {
	for id := w.lastID; id > 0; id-- {
		if r := w.stored(id); r.Name() == name {
			return r
		}
	}
	return nil
}

func (w *world) submit(replicas []Workspace) {
	name := pick(w, "name", "a", "b", "c")
	setting := Setting{Key: fmt.Sprint("key", w.lastID+1), Plan: w.plan(name), Pool: "/pool", Places: replicas}
	if setting.Plan.Shared {
		setting.Places = []Workspace{{"/primary", Shared}}
	}
	r := New(setting)
	r.ID, r.Parallel = w.lastID+1, !w.often("queued")
	earlier := w.latest(name)
	if earlier == nil || earlier.Cleared {
		w.lastID++
	}
	err := w.decide(Submit{Runs: []*Run{r}, Earlier: map[string]*Run{name: earlier}})
	if (err == nil) != (r.ID == w.lastID) {
		w.Fatalf("submitting %s: %v", name, err)
	}
}

// someRun returns a run that a person can name: the latest of its workflow.
func (w *world) someRun() *Run {
	return w.latest(w.stored(rapid.Int64Range(1, w.lastID).Draw(w.T, "run")).Name())
}

func (w *world) oneTask() Target {
	r := w.someRun()
	return Target{r.ID, &Selection{Only: []int{pick(w, "task", r.Tasks[1:]...).ID}}}
}

func (w *world) target() Target {
	g := w.oneTask()
	ids := g.Tasks.Only
	g.Tasks = pick(w, "selector", nil, nil, g.Tasks, &Selection{Upto: ids}, &Selection{Downfrom: ids}, &Selection{Through: ids}, &Selection{Below: ids})
	return g
}

func (w *world) endJob(how int) {
	if len(w.jobs) > 0 {
		w.finish(pick(w, "job", w.running()...), how)
	}
}

func (w *world) getOn() {
	for range pick(w, "jobs", 1, 3, 5, 10) {
		w.endJob(succeeds)
	}
}

func (w *world) review(g Target) {
	v := Verdict{Action: pick(w, "action", Accept, Cancel, Defer, Revise, RequestChanges, Rework), Message: "note"}
	if !w.often("default code") {
		v.Code = pick(w, "code", v.Action.Codes(false)...)
	}
	v.Downstream = pick(w, "downstream", append(v.Action.Downstreams(), "")...)
	var ids []int64 // the later runs too, since they may have started from its result
	for id := g.Run; id <= w.lastID; id++ {
		ids = append(ids, id)
	}
	_ = w.decide(Review{Targets: []Target{g}, Verdict: v, Yes: w.often("yes")}, ids...)
}

func (w *world) control() {
	g := w.target()
	_ = w.decide(pick[Event](w, "command",
		Pause{g}, Unpause{g}, Kill{g}, Recover{Target: g}, Recover{Target: g, Resume: Resume{From: Executor}},
		Recover{Target: g, Resume: Resume{Sync: &SyncOptions{}}}, Recover{Target: g, Rebuild: true},
	), g.Run)
}

func (w *world) clear() {
	g := w.target()
	_ = w.decide(Clear{Runs: []int64{g.Run}, Tasks: g.Tasks}, g.Run)
}

// ask has each agent at work ask for permission or, if it has asked, get it.
func (w *world) ask() {
	for _, ref := range w.running() {
		if t := w.project.Run(ref.Run).Task(ref.Task); t.Asking != nil {
			w.must(Respond{Ref: ref, Answer: agent.Answer{Allow: true}})
		} else if t.Job.Stage == Executor {
			w.must(Asked{ref, &agent.Request{Detail: "may I"}})
		}
	}
}

// driveToEnd lets every job succeed, and does what a person would whenever nothing moves, until no run is left.
func (w *world) driveToEnd(last Action) {
	for range 1000 {
		switch runs := w.project.Runs(); {
		case len(w.jobs) > 0:
			w.finish(w.running()[0], succeeds)
		case len(runs) == 0:
			return
		case !w.alarm.IsZero():
			w.tick()
		case slices.ContainsFunc(runs, func(r *Run) bool { return !r.Summary.Stuck }):
			w.Fatal("nothing moves, and not every run says that it needs a person")
		case last == Cancel:
			w.must(Review{Targets: []Target{{Run: runs[0].ID}}, Verdict: Verdict{Action: Cancel, Downstream: Proceed}})
		default:
			w.helpOn()
		}
	}
	w.Fatal("the runs never end")
}

// helpOn accepts, reworks or recovers the first task that waits for a person.
func (w *world) helpOn() {
	for _, r := range w.project.Runs() {
		for _, t := range append(slices.Clone(r.Tasks[1:]), r.Whole()) {
			g := Target{Run: r.ID}
			if !t.whole() {
				g.Tasks = &Selection{Only: []int{t.ID}}
			}
			switch {
			case t.State == Done:
				w.must(Review{Targets: []Target{g}, Verdict: Verdict{Action: Accept}})
				return
			case t.Outdated():
				w.must(Review{Targets: []Target{g}, Verdict: Verdict{Action: Rework}})
				return
			case t.WaitsForPerson():
				w.must(Recover{Target: g})
				return
			}
		}
	}
	w.Fatal("nothing moves, and no task waits for a person")
}
