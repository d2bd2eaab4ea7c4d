package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cdg/internal/testkit/devserver"
)

// remote times tasks on workers, with Temporal, the Git remote and the workers all on this machine.
func (b *bench) remote() {
	if _, err := exec.LookPath("temporal"); err != nil {
		log.Print("The group remote is left out: temporal is not on the PATH.")
		return
	}
	execute(".", nil, "go", "build", "-o", filepath.Join(b.dir, "bin", "cdg-worker"), "./cmd/cdg-worker")
	server := must(devserver.New(b.folder()))
	defer server.Kill()
	bare := b.folder()
	b.in(bare, "git", "init", "-q", "--bare")
	settings := map[string]any{"remote": map[string]string{"temporal": server.Address, "git": bare}}
	runs := 0
	run := func(p *project, queue string, n int, g graph) time.Duration {
		runs++
		name := fmt.Sprint(queue, "-", runs)
		p.workflow(name, n, g, "runOn: "+queue, "maxConcurrency: 64")
		defer b.expectFiles(p.root, "cdg/"+name+"/integration", n)
		return p.run(name)
	}

	// One slot is a worker's default. With four, sixteen agents end at the same moment.
	for _, slots := range []int{1, 4} {
		one, four := fmt.Sprint("one", slots), fmt.Sprint("four", slots)
		for _, queue := range []string{one, four, four, four, four} {
			defer b.worker(server.Address, queue, slots)()
		}
		sleeping := b.project(small, "sleeping", settings)
		// A first round gives each slot its workspace.
		run(sleeping, one, slots, wide)
		run(sleeping, four, 4*slots, wide)
		slow, fast := run(sleeping, one, 64, wide), run(sleeping, four, 64, wide)
		sooner := float64(slow) / float64(fast)
		row(fmt.Sprintf("64 agents that sleep for 5 s, on four workers with `--slots %d`", slots), milliseconds(fast), "on one: "+milliseconds(slow),
			fmt.Sprintf("%.2f × sooner", sooner), "≥ 3.5", sooner >= 3.5)
	}

	// In a chain, each task's cost is paid in turn, so nothing hides behind another agent's sleep.
	const links = 20
	instant := b.project(small, "instant", settings)
	perTask := func(queue string) func(int) time.Duration {
		return func(int) time.Duration { return run(instant, queue, links, chain) / links }
	}
	times := b.medians(min(b.rounds, 3), perTask("one4"), perTask("local"))
	extra := times[0] - times[1]
	row("a remote task in a chain of 20", milliseconds(times[0]), "a local one: "+milliseconds(times[1]), milliseconds(extra)+" more", "≤ 300 ms more", extra <= 300*time.Millisecond)
}

// worker starts one, and returns what stops it.
func (b *bench) worker(address, queue string, slots int) (stop func()) {
	dir := b.folder()
	said := must(os.Create(dir + ".log"))
	defer said.Close()
	cmd := exec.Command(filepath.Join(b.dir, "bin", "cdg-worker"),
		"--temporal", address, "--queue", queue, "--slots", fmt.Sprint(slots), "--name", filepath.Base(dir), "--dir", dir)
	cmd.Env, cmd.Stderr = b.env, said
	check(cmd.Start())
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	for began := time.Now(); !strings.Contains(string(must(os.ReadFile(said.Name()))), "serves the queue"); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			stop()
			log.Panicf("the worker didn't start: %s", must(os.ReadFile(said.Name())))
		}
	}
	return stop
}
