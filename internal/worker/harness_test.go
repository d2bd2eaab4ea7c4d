package worker_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cdg/internal/proc"
	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/devserver"
	"cdg/internal/testkit/tools"
)

var (
	folder  string
	started *devserver.Server
)

func TestMain(m *testing.M) {
	var err error
	if folder, err = os.MkdirTemp("", "cdg-worker-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	cdgtest.Main(m)
	if started != nil {
		started.Kill()
	}
}

var sharedServer = sync.OnceValues(func() (_ *devserver.Server, err error) {
	started, err = devserver.New(folder)
	return started, err
})

// team is a project, a bare repository and a queue of their own.
type team struct {
	*cdgtest.Project
	t             *testing.T
	server        *devserver.Server
	remote, queue string
	// workerEnv is what workers start with. Later changes to the project's environment don't reach it.
	workerEnv []string
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newTeam(t *testing.T) *team {
	t.Helper()
	tools.Need(t, "temporal")
	t.Parallel()
	return teamOn(t, must[*devserver.Server](t)(sharedServer()))
}

func teamOn(t *testing.T, server *devserver.Server) *team {
	t.Helper()
	p := cdgtest.New(t)
	m := &team{Project: p, t: t, server: server, remote: filepath.Join(p.Work, "remote.git"), queue: strings.ToLower(proc.NewToken()[:8]), workerEnv: slices.Clone(p.Env)}
	p.AllowWorker()
	p.Git("init", "-q", "--bare", m.remote)
	m.lostAfter("60s")
	return m
}

func (m *team) lostAfter(silence string) {
	m.Settings(fmt.Sprintf(`{"remote": {"temporal": %q, "git": %q, "lostAfter": %q}}`, m.server.Address, m.remote, silence))
}

// worker starts one, with a home and a folder of its own and no Git identity. Its agents see its name as $WORKER.
func (m *team) worker(name string, flags ...string) *exec.Cmd {
	m.t.Helper()
	home := filepath.Join(m.Work, "worker-"+name)
	cmd := m.Command("cdg-worker", append([]string{"--temporal", m.server.Address, "--queue", m.queue, "--name", name, "--dir", home, "--checkpoint", "300ms"}, flags...)...)
	cmd.Dir, cmd.Env = "/", append(slices.Clone(m.workerEnv), "WORKER="+name, "GIT_CONFIG_GLOBAL=/dev/null")
	if !slices.ContainsFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "CODEX_HOME=") }) {
		cmd.Env = append(cmd.Env, "HOME="+home)
	}
	log := must[*os.File](m.t)(os.Create(home + ".log"))
	defer log.Close()
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if m.t.Failed() {
			m.t.Logf("%s:\n%.4000s", name, m.read("worker-"+name+".log"))
		}
	})
	m.Await("the worker "+name, func() bool { return strings.Contains(m.read("worker-"+name+".log"), "serves the queue") })
	return cmd
}

// read returns a file under $WORK, or nothing.
func (m *team) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(m.Work, name))
	return string(text)
}

// submit runs a workflow named w on the team's queue.
func (m *team) submit(yaml string) {
	m.t.Helper()
	m.Workflow("w", "runOn: "+m.queue+"\n"+yaml)
	m.Cdg("dag", "submit", "w")
}

// linked makes another project, with the same settings, in a linked worktree of the repository.
func (m *team) linked() *cdgtest.Project {
	p := m.At(filepath.Join(m.Work, "linked"))
	m.Git("worktree", "add", "-q", p.Dir)
	p.Cdg("init")
	p.Write(".codedag/settings.jsonc", m.read("repo/.codedag/settings.jsonc"))
	return p
}

func (m *team) task(id, field string) string {
	m.t.Helper()
	return m.Field("tasks.id="+id+"."+field, "dag", "status", "w")
}

func (m *team) blocked(name string) {
	m.t.Helper()
	m.Await("block "+name, func() bool { return m.IsBlocked(name) })
}

func (m *team) result(file string) string {
	m.t.Helper()
	return m.Git("show", "cdg/w/integration:"+file)
}

func (m *team) remoteRefs() string {
	return m.Git("-C", m.remote, "for-each-ref", "--format=%(refname)")
}

// checkpointed waits until a file is in a checkpoint on the remote.
func (m *team) checkpointed(file string) {
	m.t.Helper()
	m.Await("a checkpoint with "+file, func() bool {
		return slices.ContainsFunc(strings.Fields(m.remoteRefs()), func(ref string) bool {
			return m.Run("git", "-C", m.remote, "cat-file", "-e", ref+"^:"+file).Exit == 0
		})
	})
}

func (m *team) cleaned() {
	m.t.Helper()
	m.Await("the remote's refs to be removed", func() bool { return m.remoteRefs() == "" })
}

func (m *team) equal(what, got, want string) {
	m.t.Helper()
	if got != want {
		m.t.Errorf("%s is %q, want %q", what, got, want)
	}
}

func (m *team) contains(what, got, want string) {
	m.t.Helper()
	if !strings.Contains(got, want) {
		m.t.Errorf("%s lacks %q:\n%.3000s", what, want, cmp.Or(got, "(nothing)"))
	}
}
