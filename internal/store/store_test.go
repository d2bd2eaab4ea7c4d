package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cdg/internal/logfile"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func placeOf(t *run.Task) logfile.Place { return logfile.Place{End: int64(100 + t.ID)} }

// submitted returns a store with one run of two tasks, and the rules' state that goes with it.
func submitted(t *testing.T) (*Store, *run.Project) {
	s := must(Write(filepath.Join(t.TempDir(), "a ?#% 日本語.db")))
	t.Cleanup(func() { _ = s.Close() })
	r := run.New(run.Setting{Key: "key", Plan: workflow.Plan{Name: "work", Tasks: []workflow.Task{{ID: 1, Title: "One"}, {ID: 2, Title: "Two"}}}})
	r.ID = 1
	state := run.NewProject()
	if err := s.Save(must(state.Decide(time.Now(), run.Submit{Runs: []*run.Run{r}})), placeOf); err != nil {
		t.Fatal(err)
	}
	return s, state
}

func pause(state *run.Project, task int) run.Changes {
	return must(state.Decide(time.Now(), run.Pause{Target: run.Target{Run: 1, Tasks: &run.Selection{Only: []int{task}}}}))
}

func TestAReaderSeesEachWriteAndWhatItChanged(t *testing.T) {
	s, state := submitted(t)
	reader := must(Read(s.path))
	defer reader.Close()
	first := must(reader.Since(1, 0))
	if len(first.Tasks) != 3 || first.Tasks[2].Spec.Title != "Two" || must(reader.Find("work")) != 1 || len(must(reader.Unfinished())) != 1 {
		t.Fatalf("read back %+v", first.Run)
	}
	if err := s.Save(pause(state, 2), placeOf); err != nil {
		t.Fatal(err)
	}
	if changed := must(reader.Since(1, first.Rev)).Tasks; len(changed) != 1 || changed[0].ID != 2 || changed[0].State != run.Paused {
		t.Errorf("the changed tasks are %+v", changed)
	}
	if place := must(reader.Place(run.Ref{Run: 1, Task: 2})); place.End != 102 {
		t.Errorf("the place is %+v", place)
	}
}

func TestAWriteThatFindsNoRoomLeavesNothingAndSaysHowToGoOn(t *testing.T) {
	s, state := submitted(t)
	must(s.db.Exec("PRAGMA max_page_count = 1"))
	changes := pause(state, 2)
	changes.Tasks[0].Note = strings.Repeat("x", 1<<20)
	if err := s.Save(changes, placeOf); err == nil || !strings.Contains(err.Error(), "free some space") {
		t.Errorf("got %v", err)
	}
	if r := must(s.Since(1, 0)); r.Rev != 1 || r.Tasks[2].State == run.Paused || s.Check() != nil {
		t.Errorf("after the failure the run has revision %d, and the check says %v", r.Rev, s.Check())
	}
}

func TestReadingMakesNoFile(t *testing.T) {
	dir := t.TempDir()
	s := must(Read(filepath.Join(dir, "state.db")))
	if !s.Empty() || len(must(s.Latest())) > 0 || len(must(os.ReadDir(dir))) > 0 {
		t.Error("a store with no file isn't empty, or made one")
	}
}

func TestAFileThatCannotBeUsedIsRefusedByNameAndLeftAsItIs(t *testing.T) {
	newer, _ := submitted(t)
	must(newer.db.Exec(fmt.Sprint("PRAGMA user_version = ", len(steps())+1)))
	_ = newer.Close()
	garbage := filepath.Join(t.TempDir(), "state.db")
	if err := os.WriteFile(garbage, []byte(strings.Repeat("no database ", 1000)), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, says := range map[string]string{
		newer.path: fmt.Sprintf("has format %d, from a newer cdg", len(steps())+1),
		garbage:    "cdg doctor --reset-state",
	} {
		before := must(os.ReadFile(path))
		for _, open := range []func(string) (*Store, error){Read, Write} {
			if _, err := open(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want it to say %q", err, says)
			}
		}
		if string(must(os.ReadFile(path))) != string(before) {
			t.Errorf("%s was changed", path)
		}
	}
}

func TestADamagedRowIsNamed(t *testing.T) {
	s, _ := submitted(t)
	must(s.db.Exec("UPDATE tasks SET state = '{' WHERE id = 2"))
	if _, err := s.Load(1); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}
