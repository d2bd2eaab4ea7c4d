// Package crash kills the engine, and shows that the work ends as it would have. docs/recovery.md says how to run it in full.
package crash

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cdg/internal/engine"
	"cdg/internal/project"
	"cdg/internal/testkit/cdgtest"
)

var (
	full   = flag.Bool("sweep", false, "kill the engine at every boundary, and not at a sample")
	stride = flag.Int("stride", 12, "the number of boundaries between two kills of the sweep's first run")
	only   = flag.String("at", "", "kill only at the boundaries that match this regexp")
	kills  = flag.Int("kills", 45, "how often the soak kills the engine")
	seed   = flag.Uint64("seed", 1, "the seed of the sample and of the soak")
)

func TestMain(m *testing.M) { cdgtest.Main(m, "crashpoints") }

// undisturbed plays a scenario, and returns its outcome and the boundaries that the engine passed.
func undisturbed(t *testing.T, s scenario, concurrency int) (outcome string, boundaries []string) {
	if !t.Run("undisturbed", func(t *testing.T) {
		p := newTrial(t, s, concurrency)
		p.play()
		outcome, boundaries = p.outcome(), p.list("passed")
		if !strings.Contains(outcome, "\tb.txt") || regexp.MustCompile("\t(litter|built).txt").MatchString(outcome) || !strings.Contains(outcome, "task 1 auto-accepted") {
			t.Errorf("the scenario went wrong by itself:\n%s", outcome)
		}
	}) {
		t.FailNow()
	}
	// To die after a command that only reads is to die at the boundary before it.
	reads := regexp.MustCompile(`^git (status|ls-files|for-each-ref|rev-list|rev-parse|merge-base|config|var|diff-tree) `)
	return outcome, slices.DeleteFunc(boundaries, reads.MatchString)
}

// One run is killed at many boundaries. One that it passes by, because of an earlier kill, is left for a later run.
func TestKilledAtBoundaries(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			want, left := undisturbed(t, s, 1)
			total, runs := len(left), 0
			left = slices.DeleteFunc(left, func(id string) bool { return !regexp.MustCompile(*only).MatchString(id) })
			gap := *stride
			if !*full {
				random := rand.New(rand.NewPCG(*seed, 0))
				left, gap = slices.DeleteFunc(left, func(string) bool { return random.IntN(8) > 0 }), 2
			}
			wanted := len(left)
			for ; len(left) > 0 && (*full || runs < 2); runs++ {
				var plan []string
				for i := 0; i < len(left); i += max(gap-runs, 2) {
					plan = append(plan, left[i])
				}
				killed := killAt(t, s, plan, want)
				if len(killed) == 0 {
					t.Fatalf("the engine never came to %q", plan)
				}
				left = slices.DeleteFunc(left, func(id string) bool { return slices.Contains(killed, id) })
			}
			t.Logf("killed at %d of %d boundaries, in %d runs", wanted-len(left), total, runs)
		})
	}
}

func killAt(t *testing.T, s scenario, plan []string, want string) (killed []string) {
	t.Run("killed", func(t *testing.T) {
		p := newTrial(t, s, 1)
		p.program(filepath.Join(p.Work, "agent", "plan"), strings.Join(plan, "\n"))
		defer func() {
			if killed = p.list("killed"); t.Failed() {
				t.Logf("killed at:\n%s", strings.Join(killed, "\n"))
			}
		}()
		p.play()
		p.mustEndAs(want)
	})
	return killed
}

// The tasks run side by side here, and the kills come from outside: also in the middle of a write, or of a recovery.
func TestKilledAtRandomInstants(t *testing.T) {
	t.Parallel()
	random, wants, total, runs := rand.New(rand.NewPCG(*seed, 0)), map[string]string{}, 0, 0
	for ; total < *kills && !t.Failed(); runs++ {
		s := scenarios()[runs%len(scenarios())]
		if wants[s.name] == "" {
			wants[s.name], _ = undisturbed(t, s, 3)
		}
		t.Run(fmt.Sprint(s.name, runs), func(t *testing.T) {
			p := newTrial(t, s, 3)
			stop, count := make(chan struct{}), make(chan int, 1)
			go func() { count <- p.killAtRandom(random, *kills-total, stop) }()
			func() {
				defer func() { close(stop); total += <-count }()
				p.play()
			}()
			p.mustEndAs(wants[s.name])
		})
	}
	t.Logf("%d kills in %d runs", total, runs)
}

// killAtRandom kills the engine until stop, or until it has done so limit times. Its pace follows the run's, so that the
// kills are spread over the whole of it on a machine of any speed.
func (p *trial) killAtRandom(random *rand.Rand, limit int, stop <-chan struct{}) (count int) {
	passed := func() int64 {
		info, err := os.Stat(filepath.Join(p.Work, "agent", "passed"))
		if err != nil {
			return 0
		}
		return info.Size()
	}
	// The gaps, in bytes of that list, start at up to 30 boundaries. They grow, or a long job would never get to its end.
	for last := 0; count < limit; {
		for goal := passed() + random.Int64N(3000+200*int64(count)); passed() <= goal; {
			select {
			case <-stop:
				return count
			case <-time.After(2 * time.Millisecond):
			}
		}
		time.Sleep(time.Duration(random.Int64N(int64(10 * time.Millisecond))))
		if pid := engine.Pid(project.At(p.Dir)); pid != 0 && pid != last && syscall.Kill(pid, syscall.SIGKILL) == nil {
			count, last = count+1, pid
		}
	}
	return count
}
