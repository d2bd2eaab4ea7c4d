package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

// inCheckout runs a build with the tests' own environment, which has Go's caches.
func inCheckout(t *testing.T, env string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "..", append(os.Environ(), env), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// runDemo runs the demo of a binary that is not on the PATH, deletes it as go run does, and pastes the commands offered.
func runDemo(t *testing.T, at *cdgtest.Project, binary string) {
	t.Helper()
	shown := at.Exits(0, binary, "demo", "scratch").Stdout
	if err := os.Remove(binary); err != nil {
		t.Fatal(err)
	}
	_, offered, _ := strings.Cut(shown, "Try next:\n\n")
	offered, _, _ = strings.Cut(offered, "\n\n")
	if got := at.Exits(0, "sh", "-ec", offered).Stdout; !strings.HasSuffix(got, "sum 9, product 24\n") || !strings.Contains(offered, "../cdg ") {
		t.Errorf("the commands\n%s\nprinted\n%s", offered, got)
	}
}

func TestGoInstallGivesABinaryThatRunsTheDemo(t *testing.T) {
	t.Parallel()
	s := cdgtest.Scratch(t)
	bin := filepath.Join(s.Work, "installed")
	inCheckout(t, "GOBIN="+bin, "go", "install", "./cmd/cdg")
	runDemo(t, s.At(s.Work), filepath.Join(bin, "cdg"))
}

func TestAReleaseArchiveRunsTheDemo(t *testing.T) {
	t.Parallel()
	s := cdgtest.Scratch(t)
	archive := inCheckout(t, "TMPDIR="+t.TempDir(), "scripts/release", "v9.8.7", s.Work, runtime.GOOS+"/"+runtime.GOARCH)
	at, dir := s.At(s.Work), strings.TrimSuffix(archive, ".tar.gz")
	at.Exits(0, "tar", "-xzf", archive)
	for _, name := range []string{"LICENSE", "cdg-worker", "completions/cdg.bash", "completions/_cdg", "completions/cdg.fish", "../cdg_v9.8.7_checksums.txt"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty: %v", name, err)
		}
	}
	binary := filepath.Join(dir, "cdg")
	if got := at.Exits(0, binary, "version").Stdout; got != "cdg v9.8.7\n" {
		t.Errorf("its version is %q", got)
	}
	runDemo(t, at, binary)
}
