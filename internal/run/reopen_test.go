package run

import (
	"testing"

	"pgregory.net/rapid"

	"cdg/internal/workflow"
)

func TestDependantIsHeldIfItsOwnVerdictFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		r := New(Setting{Key: "key", Pool: "/pool", Plan: workflow.Plan{Name: "w", AutoAccepted: true, Tasks: []workflow.Task{
			{ID: 1, AutoAccepted: true}, {ID: 2, AutoAccepted: true, Dependencies: []int{1}},
		}}})
		r.ID, w.lastID = 1, 1
		w.must(Submit{Runs: []*Run{r}})
		w.driveToEnd(Accept)

		w.must(Review{Targets: []Target{{1, &Selection{Only: []int{1, 2}}}}, Verdict: Verdict{Action: pick(w, "action", Cancel, Defer, Rework)}}, 1)
		for _, id := range rapid.Permutation([]int{1, 2}).Draw(t, "order") {
			w.finish(Ref{1, id}, map[int]int{1: succeeds, 2: fails}[id])
		}
		if dependant := w.stored(1).Task(2); dependant.State != Held || dependant.Hold.Reason != DownstreamHold {
			t.Fatalf("task 2 is %s, and holds the result of task 1", dependant.Status().label())
		}
	})
}
