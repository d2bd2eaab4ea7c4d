package agent

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"cdg/internal/agent/catalog"
	"cdg/internal/plain"
)

// peakHeap runs f, and returns by how many MiB the heap grew at most.
func peakHeap(f func()) float64 {
	read := func() float64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64()) / (1 << 20)
	}
	runtime.GC()
	base, peak, done := read(), 0.0, make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for {
			peak = max(peak, read()-base)
			select {
			case <-done:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	})
	func() {
		defer close(done)
		f()
	}()
	sampler.Wait()
	return peak
}

// printsLong prints line with size bytes in the place of TEXT.
func printsLong(line string, size int) string {
	before, after, _ := strings.Cut(line, "TEXT")
	return fmt.Sprintf("printf %%s %s; head -c %d /dev/zero | tr '\\0' x\n%s", plain.ShellQuote(before), size, prints(after))
}

func TestHugeLineKeepsItsMeaningInFlatMemory(t *testing.T) {
	check := func(p *probe, want Ending) {
		t.Helper()
		if peak := peakHeap(func() { p.run("go", want) }); peak > 16 {
			t.Errorf("a line of 100 MB from a %s agent took %.0f MiB", p.Agent.Protocol, peak)
		}
		contains(t, "the log", p.log.String(), "bytes cut")
	}
	for protocol, s := range streams() {
		check(scripted(t, protocol, prints(s.opening...)+printsLong(s.success, 100e6)), Succeeded)
		check(scripted(t, protocol, prints(s.opening...)+printsLong(s.failure, 100e6)), Failed)
	}
	check(scripted(t, catalog.Text, printsLong("TEXT", 100e6)), Succeeded)
}

// BenchmarkOutput reports the heap that agents take while they print lines of 1,000 bytes.
func BenchmarkOutput(b *testing.B) {
	all := streams()
	all[catalog.Text] = stream{speech: "TEXT"}
	for _, protocol := range []catalog.Protocol{catalog.Text, catalog.Claude, catalog.Codex, catalog.ACP} {
		for _, load := range []struct{ agents, megabytes int }{{1, 1000}, {64, 10}} {
			s := all[protocol]
			line := strings.Replace(s.speech, "TEXT", strings.Repeat("x", 1000-len(s.speech)+len("TEXT")-1), 1)
			script := prints(s.opening...) + fmt.Sprintf("yes %s | head -n %d\n", plain.ShellQuote(line), load.megabytes*1000) + prints(s.success)
			b.Run(fmt.Sprintf("%s/%dx%dMB", protocol, load.agents, load.megabytes), func(b *testing.B) {
				b.SetBytes(int64(load.agents * load.megabytes * 1e6))
				turn := Turn{Agent: scripted(b, protocol, script).Agent, Dir: b.TempDir()}
				b.ReportMetric(peakHeap(func() {
					for range b.N {
						var agents sync.WaitGroup
						for range load.agents {
							agents.Go(func() { equal(b, "the ending", Run(b.Context(), turn).Ending, Succeeded) })
						}
						agents.Wait()
					}
				}), "peak-MiB")
			})
		}
	}
}
