package logfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// newLog returns the path of a log whose folders below local/ don't exist yet.
func newLog(t testing.TB) (path, local string) {
	local = filepath.Join(t.TempDir(), "local/logs/shop/.codedag/local")
	must(t, os.MkdirAll(local, 0o700))
	return filepath.Join(local, "logs/local/a.log"), local
}

func open(t testing.TB, path string) *Writer {
	w := Open(path)
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withoutPrefixes(lines string) string {
	return regexp.MustCompile(`(?m)^\[Task \d+\] \[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] `).ReplaceAllString(lines, "")
}

func expect(t *testing.T, path string, q Query, want string) {
	t.Helper()
	var out strings.Builder
	must(t, Read(t.Context(), path, q, &out))
	if got := withoutPrefixes(out.String()); got != want {
		t.Fatalf("%+v: got %d bytes, %.200q; want %d, %.200q", q, len(got), got, len(want), want)
	}
}

func TestEveryLineIsPrefixedCleanAndPrivate(t *testing.T) {
	path, _ := newLog(t)
	expect(t, path, Query{}, "")
	w := open(t, path)
	must(t, w.Print(2, "\x1b[31ma\x1b[0m\r[Task 3] b\n\n"+strings.Repeat("x", 1<<20)))
	expect(t, path, Query{Task: new(2), Open: true}, "a\n[Task 3] b\n\n"+strings.Repeat("x", 1<<16)+" [… 983040 bytes cut]\n")
	expect(t, path, Query{Task: new(3), Open: true}, "")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestQueriesAgreeWithAListOfLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path, _ := newLog(t)
	w := open(t, path)
	tasks := []int{0, 1, 10}
	var all []string
	lines, placed, places := map[int][]string{}, map[int]int{}, map[int]Place{}
	for _, task := range tasks {
		places[task] = w.Place(task, Place{})
	}
	last := func(lines []string, n int) string {
		if n > 0 {
			lines = lines[max(0, len(lines)-n):]
		}
		return strings.Join(lines, "")
	}
	for i := range 900 {
		task, text := tasks[random.IntN(3)], fmt.Sprint(i)
		if task == 10 {
			text += strings.Repeat("x", random.IntN(3*smallGap))
		}
		must(t, w.Print(task, text))
		all, lines[task] = append(all, text+"\n"), append(lines[task], text+"\n")
		if random.IntN(300) == 0 {
			w = open(t, path) // the engine died
		}
		if random.IntN(10) == 0 {
			places[task], placed[task] = w.Place(task, places[task]), len(lines[task])
		}
		if task != 10 && random.IntN(10) == 0 {
			n := random.IntN(120)
			expect(t, path, Query{Last: 1 + n%5}, last(all, 1+n%5))
			expect(t, path, Query{Task: &task, Place: places[task], Last: n}, last(lines[task][:placed[task]], n))
			expect(t, path, Query{Task: &task, Place: places[task], Last: n, Open: true}, last(lines[task], n))
		}
	}
	expect(t, path, Query{Task: new(1), Place: places[1]}, last(lines[1][:placed[1]], 0))
	if stored, _ := json.Marshal(places[1]); len(places[1].Spans) != maxSpans || len(stored) > 2000 {
		t.Errorf("%d spans in %d bytes", len(places[1].Spans), len(stored))
	}
}

func TestLastFindsALineOnEitherSideOfAStep(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.log")
	for pad := step - 40; pad < step; pad++ {
		must(t, os.WriteFile(path, []byte("[Task 1] a\n[Task 1] b\n"+strings.Repeat("x", pad)+"\n"), 0o600))
		expect(t, path, Query{Task: new(1), Open: true, Last: 1}, "[Task 1] b\n")
		expect(t, path, Query{Task: new(1), Open: true, Last: 2}, "[Task 1] a\n[Task 1] b\n")
	}
}

func TestAPlaceKeepsOtherRunsOut(t *testing.T) {
	path, _ := newLog(t)
	first, second := open(t, path), open(t, path)
	must(t, first.Print(1, "first"))
	old, fresh := first.Place(1, Place{}), second.Place(1, Place{})
	must(t, second.Print(1, "second"))
	expect(t, path, Query{Task: new(1), Place: old}, "first\n")
	expect(t, path, Query{Task: new(1), Place: fresh, Open: true}, "second\n")
	expect(t, path, Query{Task: new(1), Place: second.Place(1, fresh)}, "second\n")
}

var losses = map[string]func(path, local string) error{
	"deleted":        func(path, _ string) error { return os.Remove(path) },
	"emptied":        func(path, _ string) error { return os.Truncate(path, 0) },
	"moved":          func(path, _ string) error { return os.Rename(path, path+".old") },
	"folder deleted": func(_, local string) error { return os.RemoveAll(local + "/logs") },
}

func TestALostLogIsMadeAgainAndItsPlacesAreStale(t *testing.T) {
	for name, lose := range losses {
		t.Run(name, func(t *testing.T) {
			path, local := newLog(t)
			w := open(t, path)
			must(t, w.Print(1, "old"))
			place := w.Place(1, Place{})
			must(t, lose(path, local))
			must(t, w.Print(1, "new\nnewer"))
			expect(t, path, Query{}, "new\nnewer\n")
			expect(t, path, Query{Task: new(1), Place: place}, "")
			expect(t, path, Query{Task: new(1), Place: place, Open: true}, "new\nnewer\n")
			expect(t, path, Query{Task: new(1), Place: w.Place(1, place)}, "new\nnewer\n")
		})
	}
}

func TestADeletedProjectStaysDeleted(t *testing.T) {
	path, local := newLog(t)
	w := open(t, path)
	must(t, w.Print(0, "a"))
	for _, gone := range []string{local, filepath.Join(local, "../..")} {
		must(t, os.RemoveAll(gone))
		if err := w.Print(0, "b"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Print: %v", err)
		}
		if _, err := os.Stat(gone); err == nil {
			t.Errorf("%s is back", gone)
		}
	}
}

func TestATornLineDoesNotSwallowTheNext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.log")
	long := "[Task 1] " + strings.Repeat("x", 5*maxLine) + "\n"
	must(t, os.WriteFile(path, []byte(long+"[Task 2] to"), 0o600))
	expect(t, path, Query{Last: 1}, long)
	must(t, open(t, path).Print(1, "whole"))
	expect(t, path, Query{Task: new(1), Open: true}, long+"whole\n")
}

func TestTasksPrintSideBySide(t *testing.T) {
	path, _ := newLog(t)
	w := open(t, path)
	var wg sync.WaitGroup
	for task := range 8 {
		wg.Go(func() {
			for range 200 {
				if err := w.Print(task, "a\nb"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	for task := range 8 {
		expect(t, path, Query{Task: &task, Place: w.Place(task, Place{})}, strings.Repeat("a\nb\n", 200))
	}
}

type writes chan string

func (w writes) Write(p []byte) (int, error) { w <- string(p); return len(p), nil }

// startFollowing returns what a follower writes. The channel is closed once stop has ended it.
func startFollowing(t testing.TB, path string, q Query) (out writes, stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	out, q.Follow = make(writes, 100), true
	go func() {
		defer close(out)
		if err := Read(ctx, path, q, out); err != nil {
			out <- err.Error()
		}
	}()
	return out, stop
}

func TestFollowSurvivesEveryLossAndDrains(t *testing.T) {
	path, local := newLog(t)
	w := open(t, path)
	out, stop := startFollowing(t, path, Query{Task: new(1), Open: true})
	see := func(want string) {
		t.Helper()
		select {
		case got := <-out:
			if withoutPrefixes(got) != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%q never came", want)
		}
	}
	for name, lose := range losses {
		must(t, w.Print(2, "another task"))
		must(t, w.Print(1, "before"))
		see("before\n")
		must(t, lose(path, local))
		must(t, w.Print(1, name))
		see(name + "\n")
	}
	must(t, w.Print(1, "last"))
	stop()
	see("last\n")
	see("")
}
