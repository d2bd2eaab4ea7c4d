package proc

import (
	"os"
	"runtime/pprof"
	"testing"
)

func TestAPidSpanGoesAroundTheEndOfTheCycle(t *testing.T) {
	for _, c := range []struct {
		span pidSpan
		pid  int
		want bool
	}{
		{pidSpan{500, 600}, 500, true}, {pidSpan{500, 600}, 600, true}, {pidSpan{500, 600}, 499, false},
		{pidSpan{32000, 400}, 32767, true}, {pidSpan{32000, 400}, 301, true}, {pidSpan{32000, 400}, 401, false},
		{pidSpan{0, 400}, 9000, true},
	} {
		if c.span.has(c.pid) != c.want {
			t.Errorf("%v has %d: want %v", c.span, c.pid, c.want)
		}
	}
}

func TestAScanLooksAtEveryPidWhenForksWereNotCounted(t *testing.T) {
	found := false
	err := scan(origin{pid: lastPid()}, func(e entry) { found = found || e.pid == os.Getppid() })
	if err != nil || !found {
		t.Errorf("an older process was passed over: %v", err)
	}
}

func TestWaitingHoldsNoThread(t *testing.T) {
	const processes = 60
	before := pprof.Lookup("threadcreate").Count()
	for range processes {
		mustStart(t, Command{Args: []string{"sleep", "30"}})
	}
	if made := pprof.Lookup("threadcreate").Count() - before; made > processes/2 {
		t.Errorf("%d threads for %d processes", made, processes)
	}
}
