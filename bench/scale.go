package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// peakMemory returns the most that the project's engine had in memory while work ran, in megabytes.
func (p *project) peakMemory(work func()) int {
	var peak uint64
	var sampler sync.WaitGroup
	done := make(chan struct{})
	sampler.Go(func() {
		for ticks := time.Tick(20 * time.Millisecond); ; {
			if memory, err := (&process.Process{Pid: int32(p.enginePid())}).MemoryInfo(); err == nil {
				peak = max(peak, memory.RSS)
			}
			select {
			case <-ticks:
			case <-done:
				return
			}
		}
	})
	work()
	close(done)
	sampler.Wait()
	return int(peak / 1e6)
}

// scale compares the time of a task in a graph of 1,000 with that in one of 100. Each task rewrites one of a thousand
// files that are there from the start, so that the repository is the same size in both.
func (b *bench) scale() {
	repo := repository{name: "scale", make: func(b *bench, dir string) {
		b.in(dir, "sh", "-c", `mkdir src; for i in $(seq 1000); do echo >src/task-$i.txt; done; git add -A; git commit -qm Start`)
	}}
	p := b.project(repo, "instant", nil)
	p.workflow("warm", 16, wide)
	memoryRow("the engine, 16 tasks", p.peakMemory(func() { p.run("warm") }), 60)
	peak := 0
	for _, s := range []shape{{"wide", "wide", 0, wide}, {"chain", "chained", 0, chain}, {"layered", "layered", 0, layered}, {"fan", "with a fan-in of half", 0, fanIn}} {
		perTask := func(n int) func(int) time.Duration {
			return func(round int) (took time.Duration) {
				name := fmt.Sprintf("%s-%d-%d", s.name, n, round)
				p.workflow(name, n, s.graph)
				peak = max(peak, p.peakMemory(func() { took = p.run(name) }))
				if changed := len(strings.Fields(p.git("diff", "--name-only", "main", "cdg/"+name+"/integration"))); changed != n {
					log.Panicf("%s changed %d files", name, changed)
				}
				return took / time.Duration(n)
			}
		}
		// The short runs come before and after the long one, since a machine's speed drifts.
		hundred := []time.Duration{perTask(100)(0), perTask(100)(1), perTask(100)(2)}
		thousand := perTask(1000)(0)
		hundred = append(hundred, perTask(100)(3), perTask(100)(4))
		ratioRow("a task among 1,000, "+s.label, thousand, "among 100", median(hundred), 1.2)
	}
	memoryRow("the engine, 1,000 tasks", peak, 100)
}

// manyAgents has 64 agents print 10 MB each, and then wait.
func (b *bench) manyAgents() {
	gate, printed := filepath.Join(b.dir, "gate"), filepath.Join(b.dir, "printed")
	check(syscall.Mkfifo(gate, 0o600))
	check(os.Mkdir(printed, 0o700))
	p := b.project(small, "noisy", nil)
	p.workflow("noise", 64, wide, "maxConcurrency: 64")
	var during, starts []time.Duration
	peak := p.peakMemory(func() {
		p.cdg("dag", "submit", "noise")
		for len(must(os.ReadDir(printed))) < 64 {
			during, starts = append(during, timed(func() { p.cdg("status") })), append(starts, timed(func() { p.cdg("version") }))
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(2 * time.Second)
		engine := &process.Process{Pid: int32(p.enginePid())}
		used := func() float64 { times := must(engine.Times()); return times.User + times.System }
		before := used()
		time.Sleep(5 * time.Second)
		spent := used() - before
		row("the engine's CPU time in 5 s of waiting on 64 agents", fmt.Sprintf("%.0f ms", spent*1000), "", "", "none", spent == 0)

		open := must(os.OpenFile(gate, os.O_WRONLY, 0))
		p.cdg("dag", "wait", "noise")
		check(open.Close())
	})
	p.expectFiles(p.root, "cdg/noise/integration", 64)
	memoryRow("the engine, 64 agents that print 10 MB each", peak, 150)
	row("`status` while they print", milliseconds(median(during)), "`cdg version`: "+milliseconds(median(starts)),
		fmt.Sprintf("%.2f", float64(median(during))/float64(median(starts))), "≤ 20ms", median(during) <= 20*time.Millisecond)
	p.quiet()
}
