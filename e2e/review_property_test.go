package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cdg/internal/api"
	"cdg/internal/run"
	"cdg/internal/testkit/cdgtest"
)

// Each turn of each agent writes a file of its own, so a set of file names says exactly whose work a branch holds.
const writesOwnFile = `$ f=w$CDG_TASK_ID-$CDG_ATTEMPT; echo $f > $f; if [ $(( (CDG_TASK_ID + CDG_ATTEMPT) % 3 )) = 0 ]; then git add $f; git commit -qm $f; fi`

var reviewSeeds = flag.Int("review.seeds", 8, "how many random reviews to drive")

func TestReviewKeepsExactlyWhatWasAccepted(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*reviewSeeds) {
		places := []string{"pool", "worktrees", "pool", "clones"}[seed%4]
		t.Run(fmt.Sprint(places, seed), func(t *testing.T) {
			t.Parallel()
			r := &randomReview{T: t, Project: cdgtest.New(t), random: rand.New(rand.NewPCG(seed, 3)), own: map[int][]string{}, fate: map[string]string{}}
			r.furnish(places)
			r.submit()
			for spare := 8; ; spare-- {
				w := r.settled()
				if w.Finished && (spare <= 0 || len(reviewable(w, true)) == 0) {
					r.check(w)
					return
				}
				r.judge(w, spare > 0)
			}
		})
	}
}

// randomReview gives random verdicts, and works out by itself where each file should then be.
type randomReview struct {
	*testing.T
	*cdgtest.Project
	random *rand.Rand
	clones []string
	// own holds the files of each task's present work, and fate the --code that set each of the others aside.
	own  map[int][]string
	fate map[string]string
}

func oneOf[T any](r *randomReview, values ...T) T { return values[r.random.IntN(len(values))] }

func (r *randomReview) furnish(places string) {
	if places == "pool" {
		return
	}
	replicas := []string{"../r1", "../r2"}
	for _, dir := range replicas {
		if places == "clones" {
			r.Git("clone", "-q", ".", dir)
			r.clones = replicas
		} else {
			r.Git("worktree", "add", "-q", "--detach", dir)
		}
	}
	r.Cdg(append([]string{"init", "--replica-workdirs"}, replicas...)...)
}

func (r *randomReview) submit() {
	yaml := "maxConcurrency: 2\ntasks:\n"
	for id := 1; id <= 5; id++ {
		var above []string
		for up := 1; up < id; up++ {
			if r.random.IntN(5) < 2 {
				above = append(above, strconv.Itoa(up))
			}
		}
		yaml += fmt.Sprintf("  - {id: %d, title: x, autoAccepted: %s, dependencies: [%s], prompt: '%s'}\n",
			id, oneOf(r, "none", "always"), strings.Join(above, ", "), writesOwnFile)
	}
	r.Log(yaml)
	r.Workflow("w", yaml)
	r.Cdg("dag", "submit", "w")
}

// settled waits until nothing moves, and notes what the agents have written.
func (r *randomReview) settled() (w api.Workflow) {
	r.Project.Run("cdg", "dag", "wait", "w")
	r.JSON(&w, "dag", "status", "w")
	for _, task := range w.Tasks {
		for turn := range task.Attempts {
			if file := fmt.Sprintf("w%d-%d", task.ID, turn+1); r.fate[file] == "" && !slices.Contains(r.own[task.ID], file) {
				r.own[task.ID] = append(r.own[task.ID], file)
			}
		}
	}
	return w
}

func reviewable(w api.Workflow, reopen bool) []api.Task {
	return slices.DeleteFunc(slices.Clone(w.Tasks), func(t api.Task) bool { return !t.WaitsForPerson && (!reopen || t.Result != run.AutoAccepted) })
}

// judge gives one verdict. Unless it is free, that is one that brings the end nearer.
func (r *randomReview) judge(w api.Workflow, free bool) {
	tasks := reviewable(w, free)
	if len(tasks) == 0 {
		r.Fatalf("the workflow is %s (%s), and no task waits", w.Substatus, w.Diagnostic)
	}
	task := oneOf(r, tasks...)
	args := []string{strconv.Itoa(task.ID), "-w", "w"}
	if len(task.Attempts) == 0 {
		r.Cdg(append([]string{"task", "recover"}, args...)...)
		return
	}
	action := oneOf(r, run.Accept, run.Accept, run.Accept, run.Cancel, run.Defer)
	if free && r.random.IntN(2) == 0 {
		action = oneOf(r, run.Revise, run.RequestChanges, run.Rework)
	}
	if task.Workspace != "" && r.random.IntN(3) == 0 {
		file := fmt.Sprintf("w%d-edit%d", task.ID, r.random.Uint32())
		r.At(task.Workspace).Write(file, file+"\n")
		r.own[task.ID] = append(r.own[task.ID], file)
	}
	code := oneOf(r, action.Codes(false)...)
	args = append([]string{"task", string(action), "--code", code, "-m", "A word"}, args...)
	if action.Final() {
		args = append(args, "--downstream", oneOf(r, run.Proceed, run.Proceed, run.HoldDownstream, run.Cascade))
	}
	r.Log(args)
	r.Cdg(args...)
	if code == run.Snapshot || code == run.Discard || action == run.Cancel || action == run.Defer {
		for _, file := range r.own[task.ID] {
			r.fate[file] = code
		}
		r.own[task.ID] = nil
	}
}

// files lists the agents' files in the history of some branches, in the primary and its clones.
func (r *randomReview) files(pattern string) (files []string) {
	for _, dir := range append([]string{"."}, r.clones...) {
		files = append(files, strings.Fields(r.Git("-C", dir, "log", "--format=", "--name-only", "--branches="+pattern, "^main"))...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (r *randomReview) check(w api.Workflow) {
	accepted := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(r.own))...)))
	if got := strings.Fields(r.Git("diff", "--name-only", "main", w.IntegrationBranch)); !slices.Equal(got, accepted) {
		r.Errorf("the integration branch holds %v, and %v were accepted", got, accepted)
	}
	if got := r.files(w.IntegrationBranch + "*"); !slices.Equal(got, accepted) {
		r.Errorf("its history holds %v, and %v were accepted", got, accepted)
	}
	kept := map[string][]string{run.Snapshot: r.files("cdg/w/snapshots/t*"), run.Commit: r.files("cdg/w/t*")}
	for file, code := range r.fate {
		if code != run.Discard && !slices.Contains(kept[code], file) {
			r.Errorf("%s was set aside with --code %s, and no such branch has it", file, code)
		}
	}
	if status := r.Git("status", "--porcelain", "--branch"); status != "## main" {
		r.Errorf("the checkout has changed: %s", status)
	}
}
