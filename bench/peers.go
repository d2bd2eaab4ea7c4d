package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// sandcastle is a library, so this is its use for 16 tasks: no sandbox, a branch for each, four at a time, then git merge.
const sandcastle = `
import { run, claudeCode } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";
import { execFileSync } from "node:child_process";
const cwd = process.env.REPO, names = Array.from({ length: 16 }, (_, i) => "task-" + (i + 1)), todo = [...names];
await Promise.all([1, 2, 3, 4].map(async () => {
  for (let name; (name = todo.shift()); ) {
    await run({ cwd, prompt: name, agent: claudeCode("none", { captureSessions: false }), sandbox: noSandbox(), branchStrategy: { type: "branch", branch: name } });
  }
}));
for (const name of names) execFileSync("git", ["merge", "-q", "--no-edit", name], { cwd });
`

func (b *bench) againstPeers(repo repository) {
	if b.peers == "" {
		row("against ralphy-cli and sandcastle", "not measured: see -peers", "", "", "", false)
		return
	}
	peers := must(filepath.Abs(b.peers))
	rounds := min(b.rounds, 3)
	// peer times a tool on a new repository, and makes sure that it did the work.
	peer := func(tasks int, work func(dir string)) func(int) time.Duration {
		return func(int) time.Duration {
			dir := b.checkout(repo)
			var list strings.Builder
			for i := 1; i <= tasks; i++ {
				fmt.Fprintf(&list, "- [ ] task-%d\n", i)
			}
			write(filepath.Join(dir, "PRD.md"), list.String())
			write(filepath.Join(dir, ".git", "info", "exclude"), "PRD.md\n.ralphy*\n.sandcastle\n")
			defer b.expectFiles(dir, "HEAD", tasks)
			return timed(func() { work(dir) })
		}
	}
	ralphy := func(flags ...string) func(string) {
		return func(dir string) {
			b.in(dir, append([]string{filepath.Join(peers, "node_modules", ".bin", "ralphy"), "--prd", "PRD.md", "--fast", "--no-browser"}, flags...)...)
		}
	}
	p := b.project(repo, "claude", nil)
	parallel := func(round int) time.Duration {
		name := fmt.Sprint("wide", round)
		p.workflow(name, 16, wide)
		defer p.expectFiles(p.root, "cdg/"+name+"/integration", 16)
		return p.run(name)
	}
	parallel(100)
	time.Sleep(time.Second)
	parallel(101)
	times := b.medians(rounds, parallel, peer(16, ralphy("--parallel", "--max-parallel", "4")), peer(16, func(dir string) {
		execute(peers, append(slices.Clip(b.env), "REPO="+dir), "node", "--input-type=module", "-e", sandcastle)
	}))
	for i, name := range []string{"ralphy-cli", "sandcastle"} {
		faster := float64(times[i+1]) / float64(times[0])
		row("16 tasks that commit, "+repo.name+", warm", milliseconds(times[0]), name+": "+milliseconds(times[i+1]),
			fmt.Sprintf("%.1f × faster", faster), "≥ 6 × faster", faster >= 6)
	}
	times = b.medians(rounds, func(int) time.Duration {
		p := b.project(repo, "claude", nil)
		p.workflow("shared", 8, chain, "executionMode: shared-workspace")
		defer p.expectFiles(p.root, "HEAD", 8)
		return p.run("shared")
	}, peer(8, ralphy()))
	ratioRow("a chain of 8 in `shared-workspace` mode, "+repo.name, times[0], "ralphy-cli, sequential", times[1], 1)
}
