package run

import (
	"slices"
	"strings"
	"testing"
	"time"

	"cdg/internal/agent/catalog"
	"cdg/internal/workflow"
)

// lone is a run of one item, whose jobs a test ends one by one.
type lone struct {
	*testing.T
	project *Project
	task    *Task
	order   *Order
}

var failedCheck = CheckResult{ID: "unit", Run: "go test", Outcome: "exit 1", Summary: "FAIL: TestSearch"}

func startItem(t *testing.T, repairRounds int) *lone {
	bot := catalog.Agent{Name: "bot"}
	r := New(Setting{
		Key: "key", Pool: "/pool", Item: &Item{ID: "PJR-AAAA", Target: "main"},
		Plan: workflow.Plan{Name: "exec", Tasks: []workflow.Task{{ID: 1, Prompt: "Do it", Agent: bot, Reporter: bot, RepairRounds: repairRounds, RetryDelay: time.Hour}}},
	})
	r.ID = 1
	l := &lone{T: t, project: NewProject(), task: r.Tasks[1]}
	l.must(Submit{Runs: []*Run{r}})
	return l
}

func (l *lone) decide(e Event) error {
	changes, err := l.project.Decide(time.Unix(1e9, 0), e)
	for _, effect := range changes.Effects {
		if order, ok := effect.(Order); ok {
			l.order = &order
		}
	}
	return err
}

func (l *lone) must(e Event) {
	l.Helper()
	if err := l.decide(e); err != nil {
		l.Fatal(err)
	}
}

// end ends the present job with a hold for that reason or, with none, successfully.
func (l *lone) end(reason Reason) {
	o := Outcome{Work: l.order.Work}
	o.Work.Baseline = "baseline"
	if l.order.Job.Stage == Executor {
		o.Work.Attempts = append(o.Work.Attempts, Attempt{Stage: Executor})
	}
	switch reason {
	case CheckFailed:
		o.Work.Checks = []CheckResult{{ID: "lint", Passed: true}, failedCheck}
	case ConfigWrite:
		o.Work.Protected = map[string]string{".mcp.json": "digest"}
	}
	if reason != "" {
		o.Hold = &Hold{Reason: reason, Diagnostic: "the cause", Agent: "bot"}
	}
	ref := l.order.Ref
	l.order = nil
	l.must(Ended{Ref: ref, Outcome: o})
}

// stop lets jobs succeed up to a stage, and fails that one.
func (l *lone) stop(stage Stage, reason Reason) {
	for l.order.Job.Stage != stage {
		l.end("")
	}
	if l.end(reason); l.order != nil && l.order.Job.Stage == Announce {
		l.end("")
	}
}

func (l *lone) recovery(r Resume) Recover {
	if r.Sync == nil {
		r.Sync = &SyncOptions{}
	}
	return Recover{Target: Target{Run: 1, Tasks: &Selection{Only: []int{1}}}, Resume: r}
}

// resume returns the first stage after the sync and the prepare, which every resume must begin with.
func (l *lone) resume(r Resume) Stage {
	l.Helper()
	l.must(l.recovery(r))
	for _, stage := range []Stage{Sync, Prepare} {
		if l.order.Job.Stage != stage {
			l.Fatalf("the resume does %s where it should do %s", l.order.Job.Stage, stage)
		}
		l.end("")
	}
	return l.order.Job.Stage
}

func TestResumeChoosesTheStage(t *testing.T) {
	for _, c := range []struct {
		stopped Stage
		reason  Reason
		want    Stage
	}{
		{Prepare, SetupFailed, Executor},
		{Executor, UsageLimit, Executor},
		{Executor, AgentFailed, Executor},
		{Executor, Timeout, Executor},
		{Guard, ConfigWrite, Executor},
		{Checks, ConfigWrite, Executor},
		{Checks, CheckFailed, Guard},
		{Reporter, ReportFailed, Guard},
		{Reporter, UsageLimit, Guard},
		{Integrate, MergeConflict, Guard},
		{Integrate, CheckFailed, Guard},
	} {
		t.Run(string(c.stopped)+"/"+string(c.reason), func(t *testing.T) {
			resumes := map[Stage]Resume{Executor: {From: Executor}}
			if c.reason == ConfigWrite {
				resumes[Guard] = Resume{AllowProtected: true}
			}
			check := func(r Resume, want Stage) {
				l := startItem(t, 0)
				l.stop(c.stopped, c.reason)
				if got := l.resume(r); got != want {
					t.Errorf("%+v goes on at %s, want %s", r, got, want)
				}
			}
			check(Resume{}, c.want)
			for want, r := range resumes {
				check(r, want)
			}
		})
	}
}

func TestRepairRoundsComeOnlyWithTheExecutor(t *testing.T) {
	l := startItem(t, 2)
	roundsUntilHold := func() (rounds int) {
		for l.stop(Checks, CheckFailed); l.task.State != Held; l.stop(Checks, CheckFailed) {
			rounds++
		}
		return rounds
	}
	l.stop(Reporter, ReportFailed)
	var rounds []int
	for _, r := range []Resume{{}, {From: Executor}, {}} {
		l.resume(r)
		rounds = append(rounds, roundsUntilHold())
	}
	if want := []int{0, 2, 0}; !slices.Equal(rounds, want) {
		t.Errorf("got %v repair rounds, want %v", rounds, want)
	}
}

func TestHandoffTellsTheExecutorWhyItStopped(t *testing.T) {
	for _, c := range []struct {
		stopped Stage
		reason  Reason
		want    []string
	}{
		{Checks, CheckFailed, []string{`"unit"`, "exit 1", failedCheck.Summary}},
		{Guard, ConfigWrite, []string{"agent-config-write: the cause"}},
		{Reporter, ReportFailed, []string{"report-failed: the cause"}},
	} {
		l := startItem(t, 0)
		l.stop(c.stopped, c.reason)
		l.resume(Resume{From: Executor, Notes: []string{"first note", "second note"}})
		// An executor that is cut short has to be told again.
		for range 2 {
			for _, want := range append(c.want, "first note", "second note") {
				if text := l.order.FollowUp; !strings.Contains(text, want) || strings.Contains(text, "lint") {
					t.Errorf("after %s the handoff should have %q, and no check that passed:\n%s", c.reason, want, text)
				}
			}
			if c.reason != CheckFailed {
				break
			}
			l.stop(Executor, UsageLimit)
			l.resume(Resume{})
		}
	}
}

func TestRefusedResumeLeavesTheHold(t *testing.T) {
	l := startItem(t, 0)
	if err := l.decide(l.recovery(Resume{})); err == nil {
		t.Error("a running item was resumed")
	}
	l.stop(Checks, CheckFailed)
	for want, r := range map[string]Resume{
		`cannot resume from "checks"`: {From: Checks},
		"takes target or agent":       {Sync: &SyncOptions{OnConflict: "mine"}},
		"there are none":              {AllowProtected: true},
	} {
		if err := l.decide(l.recovery(r)); err == nil || !strings.Contains(err.Error(), want) || l.order != nil {
			t.Errorf("got %v and the order %v; want a refusal with %q", err, l.order, want)
		}
	}
	l.must(l.recovery(Resume{From: Executor, Notes: []string{"a note"}}))
	if err := l.decide(l.recovery(Resume{})); err == nil {
		t.Error("a second resume took effect during the sync of the first")
	}
	l.end(MergeConflict)
	if task := l.task; task.Refused() == nil || l.order != nil || task.Hold.Reason != CheckFailed || task.Next != Guard || len(task.Notes) > 0 {
		t.Errorf("a sync that conflicts left %+v", task)
	}
}
