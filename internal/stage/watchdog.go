package stage

import (
	"cmp"
	"context"
	"sync"
	"time"

	"cdg/internal/run"
)

// watchdog ends a turn that takes too long, or goes silent. Its clocks stand still while a person is asked and, being
// monotonic, while the machine sleeps.
type watchdog struct {
	timeout, silence time.Duration
	end              context.CancelCauseFunc

	mu          sync.Mutex
	timer       *time.Timer // nil while paused
	used        time.Duration
	since, last time.Time
}

func newWatchdog(timeout, silence time.Duration, end context.CancelCauseFunc) *watchdog {
	w := &watchdog{timeout: timeout, silence: silence, end: end}
	w.resume()
	return w
}

func (w *watchdog) heard() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last = time.Now()
}

func (w *watchdog) resume() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since, w.last = time.Now(), time.Now()
	w.timer = time.AfterFunc(w.next(), w.look)
}

func (w *watchdog) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer, w.used = nil, w.used+time.Since(w.since)
	}
}

// left returns the time until each limit.
func (w *watchdog) left() (timeout, silence time.Duration) {
	const never = 100 * 365 * 24 * time.Hour
	return cmp.Or(w.timeout, never) - w.used - time.Since(w.since), cmp.Or(w.silence, never) - time.Since(w.last)
}

func (w *watchdog) next() time.Duration {
	timeout, silence := w.left()
	return min(timeout, silence)
}

func (w *watchdog) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch timeout, silence := w.left(); {
	case w.timer == nil:
	case timeout <= 0:
		w.end(hold(run.Timeout, "the agent was still at work after its timeout of %s", w.timeout))
	case silence <= 0:
		w.end(hold(run.Timeout, "the agent was silent for %s (silenceTimeout)", w.silence))
	default:
		w.timer.Reset(w.next())
	}
}
