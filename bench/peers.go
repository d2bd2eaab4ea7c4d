package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// sandcastle is a library, so this is its use with no sandbox. In parallel, 16 tasks get a branch each, four at a time, and
// then git merge. In sequence, 8 work in the checkout itself.
const sandcastle = `
import { run, claudeCode } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";
import { execFileSync } from "node:child_process";
const cwd = process.env.REPO, names = Array.from({ length: 16 }, (_, i) => "task-" + (i + 1)), todo = [...names];
const task = (prompt, branchStrategy) => run({ cwd, prompt, agent: claudeCode("none", { captureSessions: false }), sandbox: noSandbox(), branchStrategy });
if (process.env.MODE === "sequence") {
  for (const name of names.slice(0, 8)) await task(name, { type: "head" });
} else {
  await Promise.all([1, 2, 3, 4].map(async () => {
    for (let name; (name = todo.shift()); ) await task(name, { type: "branch", branch: name });
  }));
  for (const name of names) execFileSync("git", ["merge", "-q", "--no-edit", name], { cwd });
}
`

// peerTries is how often a peer may fail. Sandcastle's parallel tasks now and then collide on the lock of ~/.gitconfig.
const peerTries = 4

// peer times a tool on a new repository, and makes sure that it did the work.
func (b *bench) peer(repo repository, tasks int, command func(dir string) *exec.Cmd) func(int) time.Duration {
	return func(int) time.Duration {
		for try := 1; ; try++ {
			dir := b.checkout(repo)
			var list strings.Builder
			for i := 1; i <= tasks; i++ {
				fmt.Fprintf(&list, "- [ ] task-%d\n", i)
			}
			write(filepath.Join(dir, "PRD.md"), list.String())
			write(filepath.Join(dir, ".git", "info", "exclude"), "PRD.md\n.ralphy*\n.sandcastle\n")
			began := time.Now()
			out, err := command(dir).CombinedOutput()
			took := time.Since(began)
			if err == nil {
				b.expectFiles(dir, "HEAD", tasks)
				return took
			}
			if try == peerTries {
				log.Panicf("a peer keeps failing: %v\n%s", err, out)
			}
		}
	}
}

func (b *bench) againstPeers(repo repository, rounds int) {
	if b.peers == "" {
		row("against ralphy-cli and sandcastle", "not measured: see -peers", "", "", "", false)
		return
	}
	peers := must(filepath.Abs(b.peers))
	ralphy := func(flags ...string) func(string) *exec.Cmd {
		return func(dir string) *exec.Cmd {
			return command(dir, b.env, append([]string{filepath.Join(peers, "node_modules", ".bin", "ralphy"), "--prd", "PRD.md", "--fast", "--no-browser"}, flags...)...)
		}
	}
	castle := func(mode string) func(string) *exec.Cmd {
		return func(dir string) *exec.Cmd {
			return command(peers, append(slices.Clip(b.env), "REPO="+dir, "MODE="+mode), "node", "--input-type=module", "-e", sandcastle)
		}
	}
	names := []string{"ralphy-cli", "sandcastle"}
	p := b.project(repo, "claude", nil)
	parallel := func(round int) time.Duration {
		name := fmt.Sprint("wide", round)
		p.workflow(name, 16, wide)
		defer p.expectFiles(p.root, "cdg/"+name+"/integration", 16)
		b.in(b.dir, "sync") // as before a peer's turn
		return p.run(name)
	}
	parallel(100)
	time.Sleep(time.Second)
	parallel(101)
	times := b.medians(rounds, parallel, b.peer(repo, 16, ralphy("--parallel", "--max-parallel", "4")), b.peer(repo, 16, castle("parallel")))
	for i, name := range names {
		faster := float64(times[i+1]) / float64(times[0])
		row("16 tasks that commit, "+repo.name+", warm", milliseconds(times[0]), name+": "+milliseconds(times[i+1]),
			fmt.Sprintf("%.1f × faster", faster), "≥ 6 × faster", faster >= 6)
	}
	times = b.medians(rounds, func(int) time.Duration {
		p := b.project(repo, "claude", nil)
		p.workflow("shared", 8, chain, "executionMode: shared-workspace")
		defer p.expectFiles(p.root, "HEAD", 8)
		return p.run("shared")
	}, b.peer(repo, 8, ralphy()), b.peer(repo, 8, castle("sequence")))
	for i, name := range names {
		ratioRow("a chain of 8 in `shared-workspace` mode, "+repo.name, times[0], name+", sequential", times[i+1], 1)
	}
}
