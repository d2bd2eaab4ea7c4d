package cdgtest

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"cdg/internal/proc"
	"cdg/internal/project"
)

// Project is a repository in a sandbox.
type Project struct {
	*Sandbox
	// Dir is the root of the repository, where commands run.
	Dir string
}

// New returns a ready project at $WORK/repo, in a sandbox that closes with the test.
func New(t testing.TB) *Project {
	t.Helper()
	return Scratch(t).Project("repo")
}

// Scratch returns an empty sandbox that closes with the test.
func Scratch(t testing.TB) *Sandbox {
	t.Helper()
	s := NewSandbox(t, project.Resolve(t.TempDir()))
	t.Cleanup(s.Close)
	return s
}

// At returns a way to run commands in dir, which is absolute or under Work. It sets nothing up.
func (s *Sandbox) At(dir string) *Project {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Work, dir)
	}
	return &Project{s, dir}
}

// Project makes a ready project in dir. Its branch main has one commit, of what the folder holds and a README.md if it
// has none. Its default agent is "scripted", which runs the lines of its prompt that start with "$ ".
func (s *Sandbox) Project(dir string) *Project {
	s.t.Helper()
	p := s.At(dir)
	if _, err := os.Stat(p.Path("README.md")); err != nil {
		p.Write("README.md", "# Scratch\n")
	}
	p.Git("init", "-q", "--template=")
	s.check(os.MkdirAll(p.Path(".git/hooks"), 0o755))
	p.Write(".git/info/exclude", "/.codedag/\n")
	p.Git("add", "-A")
	p.Git("commit", "-q", "-m", "Start")
	p.Git("init", "-q", "--template=", ".codedag")
	p.Write(".codedag/.gitignore", "/local/\n")
	s.check(os.MkdirAll(p.Path(".codedag/dags"), 0o755))
	p.Settings(`{"defaultAgent": "scripted", "agents": {"scripted": {"command": ["scripted-agent"]}}}`)
	return p
}

// Settings lays the keys of a JSONC object over the shared settings. Those under "agents" are added to the ones there.
func (p *Project) Settings(jsonc string) {
	p.t.Helper()
	const file = ".codedag/settings.jsonc"
	old, _ := os.ReadFile(p.Path(file))
	merged, agents := map[string]any{}, map[string]any{}
	for _, text := range []string{string(old), jsonc} {
		if text == "" {
			continue
		}
		standard, err := hujson.Standardize([]byte(text))
		p.check(err)
		p.check(json.Unmarshal(standard, &merged))
		more, _ := merged["agents"].(map[string]any)
		maps.Copy(agents, more)
	}
	merged["agents"] = agents
	text, err := json.MarshalIndent(merged, "", "  ")
	p.check(err)
	p.Write(file, string(text)+"\n")
}

// Path returns the absolute path of a file of the repository.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Write writes a file of the repository, and makes its folder.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	p.write(p.Path(name), content)
}

// Workflow writes .codedag/dags/<name>.yaml.
func (p *Project) Workflow(name, yaml string) {
	p.t.Helper()
	p.Write(".codedag/dags/"+name+".yaml", yaml)
}

// Result is how a program ended.
type Result struct {
	Exit           int
	Stdout, Stderr string
}

// Command returns a program that has yet to be started, in the project's folder and environment.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	p.t.Helper()
	path, err := proc.LookPath(program, p.Dir, p.Env)
	p.check(err)
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Run runs a program, and returns how it ended.
func (p *Project) Run(program string, args ...string) Result {
	p.t.Helper()
	var stdout, stderr strings.Builder
	cmd := p.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		p.check(err)
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Exits runs a program, and fails the test unless it exits with that code.
func (p *Project) Exits(code int, program string, args ...string) Result {
	p.t.Helper()
	r := p.Run(program, args...)
	if r.Exit != code {
		p.t.Fatalf("%s %s: exit %d, want %d\n%s%s", program, strings.Join(args, " "), r.Exit, code, r.Stdout, r.Stderr)
	}
	return r
}

// Cdg runs cdg, which must succeed, and returns its standard output.
func (p *Project) Cdg(args ...string) string {
	p.t.Helper()
	return p.Exits(0, "cdg", args...).Stdout
}

// Git runs git, which must succeed, and returns its standard output without the last newline.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	return strings.TrimSuffix(p.Exits(0, "git", args...).Stdout, "\n")
}

// JSON runs cdg with --json, which must succeed, and decodes its output.
func (p *Project) JSON(into any, args ...string) {
	p.t.Helper()
	p.check(json.Unmarshal([]byte(p.Cdg(append(args[:len(args):len(args)], "--json")...)), into))
}

// Field runs cdg with --json, which must succeed, and returns what [Lookup] finds at path.
func (p *Project) Field(path string, args ...string) string {
	p.t.Helper()
	var document json.RawMessage
	p.JSON(&document, args...)
	value, err := Lookup(string(document), path)
	p.check(err)
	return value
}
