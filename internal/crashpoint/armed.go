//go:build crashpoints

package crashpoint

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// The folder $CDG_CRASH_DIR holds three lists of boundaries, one a line. The engine adds each that it comes to to "passed".
// It dies at each one in "plan", once, and adds that to "killed".
var (
	mu     sync.Mutex
	job    string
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
	id := fmt.Sprintf("%s [job %s] %s", what, job, callers())
	counts[id]++
	id = fmt.Sprintf("%s #%d", id, counts[id])
	add("passed", id)
	if slices.Contains(plan(), id) {
		add("killed", id)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

// Within says that the boundaries which follow belong to the job with that token.
func Within(token string) {
	mu.Lock()
	defer mu.Unlock()
	_, job, _ = strings.Cut(token, "_") // without the run's random key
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
