package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cdg/internal/engine"
	location "cdg/internal/project"
)

//go:embed scripts
var scripts embed.FS

func (b *bench) installScripts() {
	for _, entry := range must(scripts.ReadDir("scripts")) {
		check(os.WriteFile(filepath.Join(b.dir, "bin", entry.Name()), must(scripts.ReadFile("scripts/"+entry.Name())), 0o755))
	}
}

func (b *bench) folder() string { return must(os.MkdirTemp(b.dir, "d")) }

func write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}

func command(dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, env
	return cmd
}

func executeExpecting(exit int, dir string, env []string, args ...string) string {
	cmd := command(dir, env, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != exit {
		log.Panicf("%q in %s: %v\n%s%s", args, dir, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func execute(dir string, env []string, args ...string) string {
	return executeExpecting(0, dir, env, args...)
}

func (b *bench) in(dir string, args ...string) string { return execute(dir, b.env, args...) }

// script runs one of the scripts.
func (b *bench) script(dir, name string, args ...string) {
	b.in(dir, append([]string{filepath.Join(b.dir, "bin", name)}, args...)...)
}

// project is a repository that is set up for cdg.
type project struct {
	*bench
	root string
}

// project makes one whose default agent is that command.
func (b *bench) project(r repository, agent string, settings map[string]any) *project {
	p := &project{b, b.checkout(r)}
	p.cdg("init")
	all := map[string]any{"agents": map[string]any{"bench": map[string]any{"command": []string{agent}}}, "defaultAgent": "bench"}
	if r.setup != "" {
		all["workspace"] = map[string]string{"setup": r.setup}
	}
	for key, value := range settings {
		all[key] = value
	}
	write(filepath.Join(p.root, ".codedag", "settings.jsonc"), string(must(json.Marshal(all))))
	return p
}

func (p *project) cdg(args ...string) { p.exits(0, args...) }

func (p *project) exits(code int, args ...string) {
	executeExpecting(code, p.root, p.env, append([]string{p.bench.cdg}, args...)...)
}

func (p *project) git(args ...string) string {
	return p.in(p.root, append([]string{"git"}, args...)...)
}

// graph gives the dependencies of task i of n.
type graph func(i, n int) []int

func wide(_, _ int) []int { return nil }

func chain(i, _ int) []int { return span(i-1, i-1) }

// layered has layers of ten, each task on two of the layer before.
func layered(i, _ int) []int {
	if i <= 10 {
		return nil
	}
	return []int{i - 10, (i-11)/10*10 + i%10 + 1}
}

// fanIn has its last task depend on half of the others.
func fanIn(i, n int) []int {
	if i < n {
		return nil
	}
	return span(1, n/2)
}

func span(from, to int) (ids []int) {
	for id := max(from, 1); id <= to; id++ {
		ids = append(ids, id)
	}
	return ids
}

// workflow writes a workflow of n tasks, whose prompts are their file's name.
func (p *project) workflow(name string, n int, g graph, fields ...string) {
	var text strings.Builder
	text.WriteString(strings.Join(append(fields, "tasks:\n"), "\n"))
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, "  - id: %[1]d\n    title: Task %[1]d\n    prompt: task-%[1]d\n    dependencies: %[2]s\n", i, must(json.Marshal(append([]int{}, g(i, n)...))))
	}
	write(filepath.Join(p.root, ".codedag", "dags", name+".yaml"), text.String())
}

// run times a whole run, from the command's start, with no engine running, to its exit.
func (p *project) run(name string) time.Duration {
	return p.ending("run", name)
}

// ending times a command after which no run is left, and then waits for the engine to leave.
func (p *project) ending(args ...string) time.Duration {
	took := timed(func() { p.cdg(args...) })
	p.quiet()
	return took
}

func (p *project) enginePid() int { return engine.Pid(location.At(p.root)) }

// quiet waits for the engine to leave.
func (p *project) quiet() {
	for p.enginePid() != 0 {
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(10 * time.Millisecond)
}

// expectFiles fails unless a commit has n files of tasks.
func (b *bench) expectFiles(dir, commit string, n int) {
	if have := strings.Count(b.in(dir, "git", "ls-tree", "-r", "--name-only", commit), "/task-"); have != n {
		log.Panicf("%s in %s has the files of %d tasks, not %d", commit, dir, have, n)
	}
}
