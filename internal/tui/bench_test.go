package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"cdg/internal/project"
	"cdg/internal/testkit/cdgtest"
)

func TestMain(m *testing.M) { cdgtest.Main(m) }

// large returns a run of 1,000 tasks. The first waits for a verdict, with a log of 100 MB and a diff of 20,000 lines.
func large(b *testing.B) *cdgtest.Project {
	p := cdgtest.New(b)
	var yaml strings.Builder
	yaml.WriteString("tasks:\n  - {id: 1, title: Large, run: 'seq -f line%g 20000 > large.txt; seq -f %0970g 100000; echo the end'}\n")
	for id := 2; id <= 1000; id++ {
		fmt.Fprintf(&yaml, "  - {id: %d, title: Task %[1]d, run: 'true', dependencies: [%d]}\n", id, id/2)
	}
	p.Workflow("large", yaml.String())
	p.Exits(3, "cdg", "run", "large", "--task-auto-accepted", "none")
	if log, err := os.Stat((&project.Project{Root: p.Dir}).LogFile("large.yaml")); err != nil || log.Size() < 100e6 {
		b.Fatalf("the log is not of 100 MB: %v, %v", log, err)
	}
	return p
}

func reportEach(b *testing.B, total time.Duration, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
}

// BenchmarkFirstScreen times the start of the process to the graph with the end of the log, and the key 2 to the diff.
func BenchmarkFirstScreen(b *testing.B) {
	p := large(b)
	var first, diff time.Duration
	for b.Loop() {
		began := time.Now()
		s := p.Screen(160, 48, "ui")
		s.Shows(`1/1000`, `\d the end`)
		first, began = first+time.Since(began), time.Now()
		s.Type("2")
		s.Shows(`large.txt +\+20000`)
		diff += time.Since(began)
		s.Type("q")
		s.Exits(0)
	}
	reportEach(b, first, "ms")
	reportEach(b, diff, "diff-ms")
}

// BenchmarkStateChange times the start of another process's pause or unpause to the new state on the screen.
func BenchmarkStateChange(b *testing.B) {
	p := large(b)
	s := p.Screen(160, 48, "ui")
	s.Shows(`\d the end`)
	var total time.Duration
	for turn := 0; b.Loop(); turn = 1 - turn {
		command, began := p.Command("cdg", "task", []string{"pause", "unpause"}[turn], "2"), time.Now()
		if err := command.Start(); err != nil {
			b.Fatal(err)
		}
		s.Shows(`2 Task 2 +` + []string{"paused", "blocked"}[turn])
		total += time.Since(began)
		if err := command.Wait(); err != nil {
			b.Fatal(err)
		}
	}
	reportEach(b, total, "ms")
}

// BenchmarkIdle reports the processor time that the dashboard takes in a second with no change.
func BenchmarkIdle(b *testing.B) {
	s := large(b).Screen(160, 48, "ui")
	s.Shows(`\d the end`)
	used := func() time.Duration {
		times, err := (&process.Process{Pid: int32(s.Pid)}).Times()
		if err != nil {
			b.Fatal(err)
		}
		return time.Duration((times.User + times.System) * float64(time.Second))
	}
	time.Sleep(time.Second) // Bubble Tea stops its frame ticker after half a second
	before := used()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	reportEach(b, used()-before, "ms")
}
