package cdgtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Scripts returns the parameters that run the testscripts in dir, each in a sandbox. The top of e2e/script_test.go
// describes their commands.
func Scripts(dir string) testscript.Params {
	return testscript.Params{
		Dir:                dir,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			s := NewSandbox(env.T().(testing.TB), env.WorkDir)
			env.Vars, env.Values[script{}] = append(env.Vars, s.Env...), s
			env.Defer(s.Close)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"cdg":      program("cdg"),
			"git":      program("git"),
			"sh":       program("sh", "-ec"),
			"json":     checkJSON,
			"project":  command("project [DIR]", 0, script.project),
			"settings": command("settings JSON|FILE", 1, script.settings),
			"exits":    command("exits N CMD...", 2, script.exits),
			"await":    command("await REGEXP CMD... | await -json PATH VALUE CMD...", 2, script.await),
			"reach":    command("reach WF ID STATE", 3, script.reach),
			"capture":  command("capture VAR [REGEXP | -json PATH]", 1, script.capture),
			"blocked":  command("blocked NAME", 1, script.blocked),
			"release":  command("release NAME", 1, func(s script, args []string) { s.sandbox().Release(args[0]) }),
			"engine":   command("engine stop|crash", 1, script.engine),
			"need":     command("need PROGRAM...", 1, func(s script, args []string) { s.sandbox().Allow(args...) }),
		},
	}
}

type script struct{ *testscript.TestScript }

func (s script) sandbox() *Sandbox { return s.Value(script{}).(*Sandbox) }

func command(usage string, least int, run func(script, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("usage: %s", usage)
		}
		run(script{ts}, args)
	}
}

func program(first ...string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if code := (script{ts}).run(slices.Concat(first, args)...); negated == (code == 0) {
			ts.Fatalf("%s exited with %d", first[0], code)
		}
	}
}

// run returns a program's exit code. A crash fails the script, so that it never passes for a refusal.
func (s script) run(args ...string) int {
	err := s.Exec(args[0], args[1:]...)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		s.Check(err)
		return 0
	}
	if code := exit.ExitCode(); code < 0 || args[0] == "cdg" && !slices.Contains([]int{1, 3, 4, 130}, code) {
		s.Fatalf("%s crashed: %v", args[0], err)
	}
	return exit.ExitCode()
}

func (s script) project(args []string) {
	box := s.sandbox()
	dir := filepath.Join(box.Work, "repo")
	if len(args) > 0 {
		dir = s.MkAbs(args[0])
	}
	p := box.Project(dir)
	if dags := filepath.Join(box.Work, "dags"); exists(dags) {
		s.Check(os.CopyFS(p.Path(".codedag/dags"), os.DirFS(dags)))
	}
	if file := filepath.Join(box.Work, "settings.jsonc"); exists(file) {
		p.Settings(s.ReadFile(file))
	}
	s.Check(s.Chdir(dir))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s script) settings(args []string) {
	text := args[0]
	if !strings.HasPrefix(text, "{") {
		text = s.ReadFile(text)
	}
	s.sandbox().At(s.MkAbs(".")).Settings(text)
}

func (s script) exits(args []string) {
	if code := s.run(args[1:]...); strconv.Itoa(code) != args[0] {
		s.Fatalf("%s exited with %d, want %s", args[1], code, args[0])
	}
}

func (s script) regexp(pattern string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + pattern)
	s.Check(err)
	return re
}

func (s script) field(path string) string {
	value, err := Lookup(s.ReadFile("stdout"), path)
	s.Check(err)
	return value
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 2 && (len(args) != 3 || args[1] != "~") {
		ts.Fatalf("usage: json PATH VALUE | json PATH ~ REGEXP")
	}
	s := script{ts}
	got, want := s.field(args[0]), args[len(args)-1]
	fits := got == want
	if len(args) == 3 {
		fits = s.regexp(want).MatchString(got)
	}
	if fits && negated {
		ts.Fatalf("%s is %q, and must not fit %q", args[0], got, want)
	} else if !fits && !negated {
		ts.Fatalf("%s is %q, want %q", args[0], got, want)
	}
}

func (s script) await(args []string) {
	if args[0] != "-json" {
		s.until(args[0], s.regexp(args[0]).MatchString, args[1:]...)
		return
	}
	if len(args) < 4 {
		s.Fatalf("usage: await -json PATH VALUE CMD...")
	}
	s.until(args[1]+" to be "+args[2], func(stdout string) bool { return has(stdout, args[1], args[2]) }, args[3:]...)
}

func has(document, path, want string) bool {
	got, err := Lookup(document, path)
	return err == nil && got == want
}

func (s script) reach(args []string) {
	s.until(strings.Join(args, " "), func(stdout string) bool { return inState(stdout, args[1], args[2]) }, "cdg", "dag", "status", args[0], "--json")
}

func inState(workflow, id, state string) bool {
	task := "tasks.id=" + id + "."
	if id == "-" {
		task = ""
	}
	return slices.ContainsFunc([]string{"phase", "status", "substatus", "result", "reason"}, func(key string) bool { return has(workflow, task+key, state) })
}

// Reach waits until state is the phase, status, substatus, result or reason of a task, or with the id "-" of the workflow.
func (p *Project) Reach(workflow, id, state string) {
	p.t.Helper()
	var last Result
	if !Eventually(func() bool {
		last = p.Run("cdg", "dag", "status", workflow, "--json")
		return inState(last.Stdout, id, state)
	}) {
		p.t.Fatalf("waited in vain for %s %s to be %s\n%s%s", workflow, id, state, last.Stdout, last.Stderr)
	}
}

func (s script) until(what string, fits func(stdout string) bool, args ...string) {
	if !Eventually(func() bool { s.run(args...); return fits(s.ReadFile("stdout")) }) {
		s.Fatalf("waited in vain for %s", what)
	}
}

func (s script) capture(args []string) {
	value := strings.TrimSpace(s.ReadFile("stdout"))
	switch {
	case len(args) == 3 && args[1] == "-json":
		value = s.field(args[2])
	case len(args) == 2:
		match := s.regexp(args[1]).FindStringSubmatch(value)
		if match == nil {
			s.Fatalf("no match for %#q in stdout", args[1])
		}
		value = match[min(1, len(match)-1)]
	case len(args) != 1:
		s.Fatalf("usage: capture VAR [REGEXP | -json PATH]")
	}
	if value == "" {
		s.Fatalf("there is nothing to capture for %s", args[0])
	}
	s.Setenv(args[0], value)
}

func (s script) blocked(args []string) {
	if !Eventually(func() bool { return s.sandbox().IsBlocked(args[0]) }) {
		s.Fatalf("nothing came to  block %s", args[0])
	}
}

func (s script) engine(args []string) {
	signal, ok := map[string]syscall.Signal{"stop": syscall.SIGTERM, "crash": syscall.SIGKILL}[args[0]]
	if !ok {
		s.Fatalf("usage: engine stop|crash")
	}
	s.sandbox().At(s.MkAbs(".")).SignalEngine(signal)
}

// SignalEngine signals the project's engine, and returns once that process is gone.
func (p *Project) SignalEngine(signal syscall.Signal) {
	p.t.Helper()
	before := p.Field("enginePid", "status")
	pid, err := strconv.Atoi(before)
	if err != nil || pid <= 1 {
		p.t.Fatal("no engine is running")
	}
	p.check(syscall.Kill(pid, signal))
	p.Await("the engine to end", func() bool { return p.Field("enginePid", "status") != before })
}
