package proc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
	// patience is how long a process may take to die, as one stuck on a disk does.
	patience = 10 * time.Second
)

// entry is a row of the process table.
type entry struct {
	pid, parent, group, session int
	start                       uint64 // in the system's own unit
	dead                        bool   // exited, but not yet reaped
}

// origin is the moment at which a process started. The zero value is before every process.
type origin struct {
	pid   int
	start uint64
	forks uint64 // countForks just before
}

// family is what a command started. It remembers what it has found, since the
// link to a process is lost when its parent dies.
type family struct {
	since   origin
	marks   [][]byte
	members map[int]uint64 // start time by pid
	groups  map[int]bool   // process groups and sessions
}

func newFamily(tokens ...string) *family {
	f := &family{members: map[int]uint64{}, groups: map[int]bool{}}
	for _, token := range tokens {
		if token != "" {
			f.marks = append(f.marks, []byte(mark(token)))
		}
	}
	return f
}

// EndMarked ends every process that carries one of the tokens, with its group
// and its descendants. It is for what a dead engine left behind.
func EndMarked(tokens ...string) error {
	f := newFamily(tokens...)
	if len(f.marks) == 0 {
		return nil
	}
	return f.end()
}

// AwaitMarked returns once no process carries the token, or after limit, and reports whether none does.
func AwaitMarked(token string, limit time.Duration) bool {
	f := newFamily(token)
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if living, err := f.living(); err != nil || len(living) == 0 {
			return err == nil
		}
	}
	return false
}

// Marked returns env with the token in it, for programs that are started outside this package.
func Marked(env []string, token string) []string { return append(slices.Clip(env), mark(token)) }

// end returns when no member is left, or when those that are left can't be killed.
func (f *family) end() error {
	began := time.Now()
	asked := map[int]bool{}
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, 20*time.Millisecond) {
		living, err := f.living()
		if err != nil || len(living) == 0 {
			return err
		}
		switch waited := time.Since(began); {
		case waited > patience:
			return fmt.Errorf("cannot end process %d: it outlives SIGKILL", living[0].pid)
		case waited > grace:
			var refused []error
			for _, e := range living {
				if err := e.signal(syscall.SIGKILL); err != nil {
					refused = append(refused, err)
				}
			}
			if len(refused) == len(living) {
				return errors.Join(refused...)
			}
		// While one that was asked is still there, newcomers may be doing its cleaning up.
		case !slices.ContainsFunc(living, func(e entry) bool { return asked[e.pid] }):
			for _, e := range living {
				asked[e.pid] = true
				_ = e.signal(syscall.SIGTERM)
				_ = e.signal(syscall.SIGCONT)
			}
		}
		time.Sleep(pause)
	}
}

// living looks through the process table for the members.
func (f *family) living() ([]entry, error) {
	var rows []entry
	marked := map[int]bool{}
	self := os.Getpid()
	err := scan(f.since, func(e entry) {
		if start, ok := f.members[e.pid]; ok && start != e.start {
			// The pid is someone else's now, and so is a group of that number.
			delete(f.members, e.pid)
			delete(f.groups, e.pid)
		}
		if e.dead || e.pid == self || e.start < f.since.start {
			return
		}
		rows = append(rows, e)
		marked[e.pid] = !f.groups[e.group] && f.marked(e.pid)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}

	// Oldest first: a shell that saw its child die before its own signal came would run its next command.
	slices.SortStableFunc(rows, func(a, b entry) int { return cmp.Compare(a.start, b.start) })
	var living []entry
	found := map[int]bool{}
	us, _ := unix.Getsid(0)
	for grew := true; grew; {
		grew = false
		for _, e := range rows {
			_, known := f.members[e.pid]
			related := known || marked[e.pid] || found[e.parent] || f.groups[e.group] || f.groups[e.session]
			if !related || found[e.pid] {
				continue
			}
			living, found[e.pid], grew = append(living, e), true, true
			f.members[e.pid] = e.start
			if e.session != us && e.group > 1 {
				f.groups[e.group] = true
			}
		}
	}
	return living, nil
}

func (f *family) marked(pid int) bool {
	env := environment(pid)
	return slices.ContainsFunc(f.marks, func(mark []byte) bool { return bytes.Contains(env, mark) })
}

// signal does nothing if the process is gone, or its pid has been given to another.
func (e entry) signal(sig syscall.Signal) error {
	// On Linux the handle stays with the process, which leaves no gap after the comparison.
	handle, err := os.FindProcess(e.pid)
	if err != nil {
		return err
	}
	defer func() { _ = handle.Release() }()
	if now, ok := inspect(e.pid); !ok || now.start != e.start {
		return nil
	}
	if err := handle.Signal(sig); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("cannot end process %d: %w", e.pid, err)
	}
	return nil
}
