package cdgtest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/testkit/tools"
)

// Patience is how long a test waits for something to happen. It is generous, since a test never asserts on time.
const Patience = 90 * time.Second

const gitConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
[advice]
	detachedHead = false
`

// Sandbox is a folder with a home of its own, and the environment for every program that a test runs there.
type Sandbox struct {
	// Work is the folder, and $WORK. It holds home/, bin/ (first on the PATH) and agent/ (what the scripted agent saves).
	Work string
	// Env is the whole environment. Of two entries for one name, the later counts.
	Env []string

	t        testing.TB
	token    string
	watchdog *time.Timer
}

// NewSandbox makes a sandbox in work. The caller must close it before that folder is removed.
func NewSandbox(t testing.TB, work string) *Sandbox {
	t.Helper()
	s := &Sandbox{Work: work, t: t, token: proc.NewToken()}
	path, err := searchPath()
	s.check(err)
	for _, dir := range []string{"bin", "agent", ".tmp"} {
		s.check(os.MkdirAll(filepath.Join(work, dir), 0o755))
	}
	home := filepath.Join(work, "home")
	s.write(filepath.Join(home, ".gitconfig"), gitConfig)
	s.Env = proc.Marked([]string{
		"WORK=" + work,
		"PATH=" + filepath.Join(work, "bin") + ":" + path,
		"HOME=" + home,
		"TMPDIR=" + filepath.Join(work, ".tmp"),
		"CODEDAG_GLOBAL_HOME=" + filepath.Join(home, ".codedag"),
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, ".gitconfig"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(work),
		"LANG=C.UTF-8",
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}, s.token)
	s.watchdog = time.AfterFunc(3*Patience, func() {
		t.Errorf("the test still runs after %v; ending its processes", 3*Patience)
		_ = proc.EndMarked(s.token)
	})
	return s
}

// Close ends, each by its pid, every process that has the sandbox's environment: engines, their parents and agents.
// It fails the test if an engine crashed, and shows the logs of a test that failed.
func (s *Sandbox) Close() {
	s.watchdog.Stop()
	if err := proc.EndMarked(s.token); err != nil {
		s.t.Error(err)
	}
	_ = filepath.WalkDir(s.Work, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "home") && entry.IsDir() {
			return fs.SkipDir
		}
		if strings.Contains(path, "/.codedag/local/") && strings.HasSuffix(path, ".log") {
			s.readLog(path)
		}
		return nil
	})
}

func (s *Sandbox) readLog(path string) {
	engine := strings.HasSuffix(path, "/local/engine.log")
	if !engine && !s.t.Failed() {
		return
	}
	text, _ := os.ReadFile(path)
	for _, sign := range []string{"panic", "fatal error:", "DATA RACE"} {
		if engine && bytes.Contains(text, []byte(sign)) {
			s.t.Errorf("the engine's log has %q", sign)
		}
	}
	if s.t.Failed() && len(text) > 0 {
		excerpt := plain.NewExcerpt(4000, 4000)
		_, _ = excerpt.Write(text)
		s.t.Logf("%s:\n%s", strings.TrimPrefix(path, s.Work+"/"), excerpt)
	}
}

// Allow puts outside programs, such as claude, on the PATH. Without one the test is skipped, or fails in CI.
func (s *Sandbox) Allow(programs ...string) {
	s.t.Helper()
	for _, name := range programs {
		s.check(os.Symlink(tools.Need(s.t, name), filepath.Join(s.Work, "bin", name)))
	}
}

// Setenv adds NAME=VALUE entries, such as a mock API's, to the environment. The PATH stays the sandbox's: see Allow.
func (s *Sandbox) Setenv(entries ...string) {
	for _, entry := range entries {
		if !strings.HasPrefix(entry, "PATH=") {
			s.Env = append(s.Env, entry)
		}
	}
}

// IsBlocked reports whether an agent or a check has come to the command "block name".
func (s *Sandbox) IsBlocked(name string) bool {
	_, err := os.Stat(filepath.Join(s.Work, "agent", "blocked-"+name))
	return err == nil
}

// Release lets "block name" return, now and from now on.
func (s *Sandbox) Release(name string) {
	s.write(filepath.Join(s.Work, "agent", "released-"+name), "")
}

// Await waits until happened returns true, and fails the test if it doesn't in time.
func (s *Sandbox) Await(what string, happened func() bool) {
	s.t.Helper()
	if !Eventually(happened) {
		s.t.Fatalf("waited in vain for %s", what)
	}
}

// Eventually reports whether happened returns true within Patience.
func Eventually(happened func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := 10 * time.Millisecond; !happened(); pause = min(pause*3/2, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func (s *Sandbox) write(path, content string) {
	s.t.Helper()
	s.check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.check(os.WriteFile(path, []byte(content), 0o644))
}

func (s *Sandbox) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
