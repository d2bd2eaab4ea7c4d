package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	location "cdg/internal/project"
)

// shape is a workflow to time.
type shape struct {
	name, label string
	tasks       int
	graph       graph
}

var (
	sixteen = shape{"wide", "16 independent tasks", 16, wide}
	eight   = shape{"chain", "a chain of 8", 8, chain}
)

// race is cdg and the floor, each on its own copy of a repository.
type race struct {
	*project
	floor, pool, agent, setup string
	count                     int
}

func (b *bench) race(r repository, agent string) *race {
	return &race{project: b.project(r, agent, nil), floor: b.checkout(r), pool: b.folder(), agent: agent, setup: r.setup}
}

// things returns the two things to time. They must give the same tree.
func (r *race) things(s shape, before func()) (cdg, floor func(int) time.Duration) {
	var name string
	cdg = func(int) time.Duration {
		r.count++
		name = fmt.Sprint(s.name, r.count)
		r.workflow(name, s.tasks, s.graph)
		before()
		return r.run(name)
	}
	floor = func(int) time.Duration {
		before()
		took := timed(func() {
			execute(r.floor, append(r.env, "SETUP="+r.setup), filepath.Join(r.dir, "bin", "floor-run"), s.name, name, fmt.Sprint(s.tasks), r.pool, r.agent)
		})
		tree := "cdg/" + name + "/integration^{tree}"
		if r.expectFiles(r.root, tree, s.tasks); r.git("rev-parse", tree) != r.in(r.floor, "git", "rev-parse", tree) {
			log.Panicf("cdg and the floor differ on %s", name)
		}
		return took
	}
	return cdg, floor
}

func (b *bench) runs(repo repository) {
	r := b.race(repo, "instant")
	for _, s := range []shape{sixteen, eight} {
		cdg, floor := r.things(s, r.emptyPools)
		times := b.medians(b.rounds, cdg, floor)
		ratioRow(fmt.Sprintf("%s, %s, first run", s.label, repo.name), times[0], "floor", times[1], 1.2)
	}
	r.warm(repo)
}

func (r *race) emptyPools() {
	check(os.Setenv(location.GlobalHomeEnv, filepath.Join(r.dir, "home", ".codedag")))
	for repo, pool := range map[string]string{r.root: location.At(r.root).Pool(), r.floor: r.pool} {
		check(os.RemoveAll(pool))
		check(os.MkdirAll(pool, 0o700))
		r.in(repo, "git", "worktree", "prune")
	}
	r.in(r.dir, "sync")
}

func (b *bench) warmRuns(repo repository) { b.race(repo, "instant").warm(repo) }

func (r *race) warm(repo repository) {
	for _, s := range []shape{sixteen, eight} {
		cdg, floor := r.things(s, func() {})
		r.medians(2, cdg, floor, func(int) time.Duration { time.Sleep(time.Second); r.in(r.dir, "sync"); return 0 })
		times := r.medians(r.rounds, cdg, floor)
		ratioRow(fmt.Sprintf("%s, %s, warm", s.label, repo.name), times[0], "floor", times[1], 1.5)
	}
}

// handover is the time from one agent's exit to the start of its dependant's.
func (b *bench) handover() {
	stamps := filepath.Join(b.dir, "stamps")
	gap := func(thing func(int) time.Duration) func(int) time.Duration {
		return func(round int) time.Duration {
			thing(round)
			var gaps []time.Duration
			var start, end, earlier int64
			for line := range strings.Lines(string(must(os.ReadFile(stamps)))) {
				must(fmt.Sscan(line, &start, &end))
				gaps, earlier = append(gaps, time.Duration(start-earlier)*time.Microsecond), end
			}
			return median(slices.Delete(gaps, 0, 1))
		}
	}
	cdg, floor := b.race(small, "stamping").things(eight, func() { write(stamps, "") })
	times := b.medians(b.rounds, gap(cdg), gap(floor))
	ratioRow("from one task's exit to its dependant's start, 200 files", times[0], "floor", times[1], 1.5)
}
