package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cdg/internal/api"
)

func (b *bench) validate() {
	p := b.project(small, "instant", nil)
	p.workflow("thousand", 1000, layered)
	p.workflow("many", 10_000, layered)
	b.limitRow("`dag validate`, 10,000 tasks", p, time.Second, "dag", "validate", "many")
	times := b.medians(b.rounds,
		func(int) time.Duration { return timed(func() { p.cdg("dag", "validate", "many") }) },
		func(int) time.Duration { return timed(func() { p.cdg("dag", "validate", "thousand") }) })
	ratioRow("the same, for being linear", times[0], "1,000 tasks", times[1], 12)
}

// status has twenty workflows, each of which has run fifty times.
func (b *bench) status() {
	p := b.project(small, "instant", nil)
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprint("w", i))
		p.workflow(names[i], 1, wide, "baseRef: main")
	}
	for round := range 50 {
		if round > 0 {
			p.cdg(append([]string{"dag", "review", "clear"}, names...)...)
		}
		p.cdg(append([]string{"dag", "submit"}, names...)...)
		p.cdg("dag", "wait", names[len(names)-1])
	}
	p.quiet()
	b.limitRow("`status` after 1,000 finished runs", p, 10*time.Millisecond, "status")
	b.limitRow("`dag status --json`, the same", p, 0, "dag", "status", "w0", "--json")
	b.limitRow("`inbox`, the same", p, 0, "inbox")
	b.limitRow("`task diff`, the same", p, 0, "task", "diff", "1", "-w", "w0")

	client := must(api.Open(p.root, p.env))
	defer client.Close()
	times := b.medians(5*b.rounds,
		func(int) time.Duration { return timed(func() { must(client.Status()) }) },
		func(int) time.Duration { return timed(func() { must(client.Workflow("w0")) }) })
	row("the API's `Status`, the same", milliseconds(times[0]), "", "", "", false)
	row("the API's `Workflow`, the same", milliseconds(times[1]), "", "", "", false)
}

func (b *bench) logs() {
	p := b.project(small, "sh", nil)
	write(filepath.Join(p.root, ".codedag", "dags", "loud.yaml"), `tasks:
  - {id: 1, title: Early, run: seq 100}
  - {id: 2, title: Loud, dependencies: [1], run: "yes $(seq -s. 300) | head -c 1000000000"}
`)
	p.run("loud")
	b.limitRow("`task logs -n 50` in a 1 GB log, the task that wrote it", p, 20*time.Millisecond, "task", "logs", "2", "-w", "loud", "-n", "50")
	b.limitRow("the same, a task at the log's start", p, 20*time.Millisecond, "task", "logs", "1", "-w", "loud", "-n", "50")
	check(os.RemoveAll(p.root))
}

// verdict cancels a finished task with a snapshot. An engine is running, as it is while a task waits.
func (b *bench) verdict() {
	r := b.race(large, "instant")
	workspace := filepath.Join(r.pool, "1")
	cdg := func(round int) time.Duration {
		name := fmt.Sprint("gated", round)
		r.workflow(name, 1, wide, "taskAutoAccepted: none")
		r.exits(3, "run", name)
		time.Sleep(time.Second)
		return r.ending("task", "cancel", "1", "-w", name)
	}
	floor := func(round int) time.Duration {
		name := fmt.Sprint("cdg/", round)
		b.script(r.floor, "floor-stopped", workspace, name)
		time.Sleep(time.Second)
		return timed(func() { b.script(r.floor, "floor-cancel", workspace, name) })
	}
	times := b.medians(b.rounds, cdg, floor)
	ratioRow("`task cancel` with a snapshot, 20,000 files", times[0], "floor", times[1], 1.5)
}

func (b *bench) snapshots() {
	p := b.project(small, "instant", nil)
	trace := filepath.Join(b.dir, "trace")
	processes := func(n int) int {
		var refs strings.Builder
		for i := range n {
			fmt.Fprintf(&refs, "update refs/heads/cdg/w/snapshots/t%d-task-20270105-120000 main\n", i+1)
		}
		write(trace, refs.String())
		b.in(p.root, "sh", "-c", `git update-ref --stdin <"$BENCH/trace" && rm "$BENCH/trace"`)
		if listed := strings.Count(execute(p.root, append(b.env, "GIT_TRACE="+trace), b.cdg, "snapshot", "list"), "/snapshots/t"); listed < n {
			log.Panicf("%d of %d snapshots were listed", listed, n)
		}
		return strings.Count(string(must(os.ReadFile(trace))), "built-in: git")
	}
	few, many := processes(20), processes(2000)
	row("Git processes of `snapshot list`, 2,000 snapshots", fmt.Sprint(many), fmt.Sprint("20 snapshots: ", few), "", "the same", few == many)
	b.limitRow("`snapshot list`, 2,000 snapshots", p, 0, "snapshot", "list")
}

func (b *bench) register() {
	p := b.project(small, "instant", nil)
	p.cdg("register", "add", "--type", "issue", "--title", "An empty search returns every row", "--id", "0000", "--topic", "search")
	folder := filepath.Join(p.root, "docs", "register")
	item := string(must(os.ReadFile(filepath.Join(folder, "pjr-0000-search.md"))))
	for i := 1; i < 2000; i++ {
		id := fmt.Sprintf("%04d", i)
		write(filepath.Join(folder, "pjr-"+id+"-search.md"), strings.NewReplacer("pjr-0000", "pjr-"+id, "PJR-0000", "PJR-"+id).Replace(item))
	}
	b.limitRow("`register list`, 2,000 items", p, 100*time.Millisecond, "register", "list")
}

// resume lets an item that failed its check go on, after a commit to the target has mended the cause.
func (b *bench) resume() {
	const test = "test -e mended"
	p := b.project(large, "sh", map[string]any{"checks": []map[string]string{{"id": "test", "run": test}}, "repairRounds": 0})
	floorRoot, workspace := b.checkout(large), filepath.Join(b.folder(), "1")
	commit := func(dir, change string) {
		b.in(dir, "sh", "-c", change+" && git add -A && git commit -q --allow-empty -m Change && sleep 1")
	}
	cdg := func(round int) time.Duration {
		id := fmt.Sprintf("%04d", round)
		commit(p.root, "rm -f mended")
		p.cdg("register", "add", "--type", "todo", "--title", "Work", "--id", id, "--description", "echo work >src/task-"+id)
		p.exits(3, "exec", "run", "--register", id)
		commit(p.root, "touch mended")
		return p.ending("exec", "run", "--register", id, "--resume")
	}
	floor := func(round int) time.Duration {
		name := fmt.Sprint("exec/", round)
		commit(floorRoot, "rm -f mended && echo open >item.md")
		b.script(floorRoot, "floor-stopped", workspace, name)
		commit(floorRoot, "touch mended")
		return timed(func() { b.script(floorRoot, "floor-resume", workspace, name, "item.md", test) })
	}
	times := b.medians(b.rounds, cdg, floor)
	ratioRow("`exec run --resume`, from the sync to the landing, 20,000 files", times[0], "floor", times[1], 1.5)
}
