// Package cdgtest runs the real cdg binary in scratch projects, on real Git, with nothing of the user's in reach.
//
// A test package that uses it needs
//
//	func TestMain(m *testing.M) { cdgtest.Main(m) }
package cdgtest

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

//go:embed bin
var programs embed.FS

// hidden are the programs that would reach a real service. A test gets one only through [Sandbox.Allow].
var hidden = []string{"claude", "codex", "gemini", "opencode", "gh", "cdg"}

// shared is the folder for what all tests of the process use.
var shared string

// tags are those that the binary is built with.
var tags string

// Main runs the tests, and then removes the binary. With build tags, the binary is always built.
func Main(m *testing.M, buildTags ...string) {
	dir, err := os.MkdirTemp("", "cdgtest")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	shared, tags = dir, strings.Join(buildTags, ",")
	m.Run()
}

// Binary returns the path of cdg: $CDG_TEST_BINARY, or else one that is built once, with -race if the tests are.
func Binary(t testing.TB) string {
	t.Helper()
	if _, err := searchPath(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(shared, "bin", "cdg")
}

// searchPath makes cdg and the scripted agent, and returns a PATH with them and without the hidden programs.
var searchPath = sync.OnceValues(func() (string, error) {
	if shared == "" {
		return "", errors.New("cannot build cdg: TestMain must call cdgtest.Main")
	}
	bin := filepath.Join(shared, "bin")
	errs := []error{os.CopyFS(shared, programs), install(filepath.Join(bin, "cdg"))}
	for _, name := range []string{"scripted-agent", "block"} {
		errs = append(errs, os.Chmod(filepath.Join(bin, name), 0o755))
	}
	path := []string{bin}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dir, err := withoutHidden(dir)
		path, errs = append(path, dir), append(errs, err)
	}
	return strings.Join(path, ":"), errors.Join(errs...)
})

var workerBinary = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(shared, "cdg-worker")
	return binary, install(binary)
})

// AllowWorker puts cdg-worker on the sandbox's PATH.
func (s *Sandbox) AllowWorker() {
	s.t.Helper()
	binary, err := workerBinary()
	s.check(cmp.Or(err, os.Symlink(binary, filepath.Join(s.Work, "bin", "cdg-worker"))))
}

// install makes the program of that name, cdg or cdg-worker.
func install(binary string) error {
	name := filepath.Base(binary)
	if given := os.Getenv("CDG_TEST_BINARY"); given != "" && tags == "" {
		given, err := filepath.Abs(given + strings.TrimPrefix(name, "cdg"))
		return cmp.Or(err, os.Symlink(given, binary))
	}
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-tags=" + tags, "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "cdg/cmd/"+name)...).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build %s: %w\n%s", name, err, out)
	}
	// go test keeps a pass until a file that the test looked at changes, and it doesn't see what the compiler read.
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	for _, dir := range []string{"cmd", "internal"} {
		_ = filepath.WalkDir(filepath.Join(filepath.Dir(string(goMod)), dir), func(string, fs.DirEntry, error) error { return nil })
	}
	return err
}

// withoutHidden returns dir or, if it holds a hidden program, a folder of links to all else in it.
func withoutHidden(dir string) (string, error) {
	if !slices.ContainsFunc(hidden, func(name string) bool { _, err := os.Lstat(filepath.Join(dir, name)); return err == nil }) {
		return dir, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	links, err := os.MkdirTemp(shared, "path")
	for _, entry := range entries {
		if err == nil && !slices.Contains(hidden, entry.Name()) {
			err = os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(links, entry.Name()))
		}
	}
	return links, err
}
