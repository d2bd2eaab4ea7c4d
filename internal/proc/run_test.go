package proc

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRunPassesStreamsAndTheExitCode(t *testing.T) {
	big := strings.Repeat("0123456789abcde\n", 1<<17)
	for _, c := range []struct {
		script, stdin, stdout, stderr string
		exit                          int
	}{
		{script: "cat; echo no >&2; exit 3", stdin: big, stdout: big, stderr: "no\n", exit: 3},
		{script: "echo unread", stdin: big, stdout: "unread\n"},
		{script: "sleep 600 & echo left", stdout: "left\n"},
		{script: "kill -9 $$", exit: 137},
		{script: "(: </dev/tty) 2>/dev/null || echo no terminal", stdout: "no terminal\n"},
	} {
		var stdout, stderr strings.Builder
		exit, err := Run(t.Context(), sh(c.script), strings.NewReader(c.stdin), &stdout, &stderr)
		if err != nil || exit != c.exit || stdout.String() != c.stdout || stderr.String() != c.stderr {
			t.Errorf("%s: exit %d, %v, stdout %.40q, stderr %q", c.script, exit, err, stdout.String(), stderr.String())
		}
	}
}

func TestRunKeepsTheOrderOfBothOutputsInOneWriter(t *testing.T) {
	var out strings.Builder
	_, err := Run(t.Context(), sh("cat;"+strings.Repeat("echo a; echo b >&2;", 200)), nil, &out, &out)
	if err != nil || out.String() != strings.Repeat("a\nb\n", 200) {
		t.Errorf("%v: %q", err, out.String())
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestRunEndsTheProgramAndReturnsTheCause(t *testing.T) {
	cause := errors.New("the cause")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancels := writerFunc(func(p []byte) (int, error) { cancel(cause); return len(p), nil })
	fails := writerFunc(func([]byte) (int, error) { return 0, cause })
	blocks, w := io.Pipe()
	defer w.Close()
	for name, run := range map[string]func() (int, error){
		"context": func() (int, error) { return Run(ctx, sh("echo; sleep 600"), blocks, cancels, cancels) },
		"write":   func() (int, error) { return Run(t.Context(), sh("yes"), nil, fails, nil) },
		"read":    func() (int, error) { return Run(t.Context(), sh("cat"), iotest.ErrReader(cause), nil, nil) },
	} {
		if exit, err := run(); exit != 143 || !errors.Is(err, cause) {
			t.Errorf("%s: exit %d, %v", name, exit, err)
		}
	}
	if _, err := Run(t.Context(), sh("echo"), nil, fails, nil); !errors.Is(err, cause) {
		t.Errorf("a failed last write gave %v", err)
	}
}

func script(t *testing.T, dir, name, body string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestAProgramIsLookedUpOnItsOwnPath(t *testing.T) {
	dir := t.TempDir()
	script(t, dir, "tool", `echo "$PWD"`)
	t.Chdir(dir)
	for _, c := range []struct {
		name, dir, path string
		want            error
	}{
		{"tool", dir, "/nowhere:" + dir, nil},
		{"./tool", dir, "", nil},
		{"sh", dir, dir, ErrNotFound},
		{"tool", dir, ".:", ErrNotFound},
		{"./tool", "/", dir, fs.ErrNotExist},
		{"tool", dir + "/gone", dir, fs.ErrNotExist},
	} {
		var out strings.Builder
		env := []string{"PATH=/bin", "PATH=" + c.path}
		_, err := Run(t.Context(), Command{Args: []string{c.name}, Dir: c.dir, Env: env}, nil, &out, nil)
		if !errors.Is(err, c.want) || err == nil && out.String() != dir+"\n" {
			t.Errorf("%+v: %v, %q", c, err, out.String())
		}
	}
}

func TestSpawnHandsOverItsFiles(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	child, err := Spawn(sh("echo ready >&3; exit 4"), nil, nil, nil, w)
	if err != nil {
		t.Fatal(err)
	}
	w.Close()
	out, _ := io.ReadAll(r)
	if exit, err := child.Wait(); string(out) != "ready\n" || exit != 4 || err != nil {
		t.Errorf("%q, exit %d, %v", out, exit, err)
	}
}

func TestAttachReturnsTheExitCodeOrTheCause(t *testing.T) {
	if exit, err := Attach(t.Context(), sh("exit 5")); exit != 5 || err != nil {
		t.Errorf("exit %d, %v", exit, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if exit, err := Attach(ctx, sh("exec sleep 600")); exit != 143 || !errors.Is(err, context.Canceled) {
		t.Errorf("exit %d, %v", exit, err)
	}
}

func TestKeepAwakeEndsOnReleaseAndWithUs(t *testing.T) {
	for _, how := range []string{"release", "SIGKILL"} {
		dir, token := t.TempDir(), NewToken()
		for _, name := range []string{"caffeinate", "systemd-inhibit"} {
			script(t, dir, name, `: >"$0.ran"; for last; do :; done; exec "$last"`)
		}
		env := []string{"PATH=" + dir + ":" + os.Getenv("PATH"), mark(token)}
		var stop func()
		if how == "release" {
			stop = KeepAwake(env)
		} else {
			holder := mustStart(t, Command{Args: play("awake"), Env: env})
			stop = func() { _, _ = Run(t.Context(), sh("kill -9 "+strconv.Itoa(holder.family.since.pid)), nil, nil, nil) }
		}
		eventually(t, "it runs", func() bool { ran, _ := filepath.Glob(dir + "/*.ran"); return len(ran) == 1 })
		stop()
		eventually(t, "it ends after "+how, func() bool { left, _ := newFamily(token).living(); return len(left) == 0 })
	}
}
