//go:build crashpoints

package crashpoint

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// The folder $CDG_CRASH_DIR holds three lists of boundaries, one a line. The engine adds each that it comes to to "passed".
// It dies at each one in "plan", once, and adds that to "killed".
var (
	mu     sync.Mutex
	jobs   = map[string]string{} // by goroutine
	counts = map[string]int{}
	plan   = sync.OnceValue(func() []string {
		killed := read("killed")
		return slices.DeleteFunc(read("plan"), func(id string) bool { return slices.Contains(killed, id) })
	})
)

// At marks a boundary. Its name is made of the job, the calls that led to it and a count, so it is the same in every run.
func At(what string) {
	if len(os.Args) < 2 || os.Args[1] != "engine" || os.Getenv("CDG_CRASH_DIR") == "" {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	self, creator := goroutine()
	id := fmt.Sprintf("%s [job %s] %s", what, cmp.Or(jobs[self], jobs[creator]), callers())
	counts[id]++
	id = fmt.Sprintf("%s #%d", id, counts[id])
	add("passed", id)
	if slices.Contains(plan(), id) {
		add("killed", id)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

// Within says that the boundaries of this goroutine, and of those that it starts, belong to the job with that token.
func Within(token string) {
	mu.Lock()
	defer mu.Unlock()
	self, _ := goroutine()
	_, jobs[self], _ = strings.Cut(token, "_") // without the run's random key
}

// goroutine returns the numbers of this goroutine and of the one that started it, as a stack trace gives them.
func goroutine() (self, creator string) {
	trace := string(debug.Stack())
	_, creator, _ = strings.Cut(trace, " in goroutine ")
	creator, _, _ = strings.Cut(creator, "\n")
	return strings.Fields(trace)[1], creator
}

// callers names the methods of the job that are on the stack, and ends with a digest of the whole stack.
func callers() string {
	pcs := make([]uintptr, 64)
	frames, sum := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)]), fnv.New32a()
	var names []string
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		_, _ = fmt.Fprint(sum, frame.Function, frame.Line)
		if _, name, ok := strings.Cut(frame.Function, "stage.(*job)."); ok {
			names = append(names, name)
		}
	}
	return fmt.Sprintf("%s@%08x", strings.Join(names, "<"), sum.Sum32())
}

func read(list string) []string {
	text, _ := os.ReadFile(filepath.Join(os.Getenv("CDG_CRASH_DIR"), list))
	return strings.Split(string(text), "\n")
}

func add(list, id string) {
	file, err := os.OpenFile(filepath.Join(os.Getenv("CDG_CRASH_DIR"), list), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	if _, err := fmt.Fprintln(file, id); err != nil {
		panic(err)
	}
}
