package proc

import (
	"os"
	"strings"
)

const (
	// probeLimit is about where listing /proc gets cheaper than trying each pid.
	probeLimit = 64
	// catchUps bounds a scan on a machine that never stops forking.
	catchUps = 8
)

// scan visits at least every process that started at or after since. Linux gives
// out pids in a cycle, so those are the pids from since's to the last one given.
func scan(since origin, visit func(entry)) error {
	span := pidSpan{first: since.pid, last: lastPid()}
	if span.last == 0 || mayHaveCycled(since) {
		span.first = 0
	}
	for range catchUps {
		pids, err := span.list()
		if err != nil {
			return err
		}
		for _, pid := range pids {
			if e, ok := inspect(pid); ok {
				visit(e)
			}
		}
		// A process that forked and exited meanwhile would have got away.
		last := lastPid()
		if last == span.last {
			break
		}
		span = pidSpan{first: span.last + 1, last: last}
	}
	return nil
}

// pidSpan is the pids from first to last, around the end of the cycle if need be.
// It is every pid if first is 0.
type pidSpan struct{ first, last int }

func (s pidSpan) has(pid int) bool {
	if s.first > s.last {
		return pid >= s.first || pid <= s.last
	}
	return s.first == 0 || s.first <= pid && pid <= s.last
}

// list returns the pids of the span that may be in use.
func (s pidSpan) list() ([]int, error) {
	var pids []int
	if s.first > 0 && s.first <= s.last && s.last-s.first < probeLimit {
		for pid := s.first; pid <= s.last; pid++ {
			pids = append(pids, pid)
		}
		return pids, nil
	}
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	for _, name := range names {
		if pid := atoi(name); pid > 0 && s.has(pid) {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// mayHaveCycled reports whether pids may have come full circle. Each fork moves
// the cycle on by one, and so does each pid that is skipped because it is in use.
func mayHaveCycled(since origin) bool {
	forks := countForks()
	if since.forks == 0 || forks <= since.forks {
		return true
	}
	_, load, _ := strings.Cut(string(readProc("loadavg")), "/")
	threads, _, _ := strings.Cut(load, " ")
	// A thread can hold three pids: its own, its group's and its session's.
	moved := int(forks-since.forks) + 3*atoi(threads)
	return moved > atoi(string(readProc("sys/kernel/pid_max")))/2
}

// lastPid returns 0 if the kernel doesn't say.
func lastPid() int { return atoi(string(readProc("sys/kernel/ns_last_pid"))) }

// countForks returns how many processes and threads were made since the boot, or 0.
func countForks() uint64 {
	_, rest, _ := strings.Cut(string(readProc("stat")), "\nprocesses ")
	count, _, _ := strings.Cut(rest, "\n")
	return uint64(atoi(count))
}
