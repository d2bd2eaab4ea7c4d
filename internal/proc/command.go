// Package proc starts programs, and ends them with everything that they started.
package proc

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// ErrNotFound is in the error for a program that is not on the PATH.
var ErrNotFound = exec.ErrNotFound

// Command describes a program to start.
type Command struct {
	// Args is the program, looked up on Env's PATH, and its arguments.
	Args []string
	// Dir is the working folder. Empty means ours.
	Dir string
	// Env is the whole environment. Nil means ours.
	Env []string
	// Token marks the program and all that inherit its environment, so that
	// End and EndMarked find them. No two running commands may share one.
	// Start and Run make one up if it is empty.
	Token string
}

// NewToken returns a random value for Command.Token.
func NewToken() string { return rand.Text() }

// mark is the environment entry for a token. The token is in the name, so that
// a nested cdg adds to the marks instead of replacing them, and in hex, because
// some shells drop a variable whose name isn't an identifier.
func mark(token string) string {
	return "CDG_MARK_" + hex.EncodeToString([]byte(token)) + "=1"
}

// Getenv returns the value that a program started with env would see for key.
func Getenv(env []string, key string) string {
	if env == nil {
		return os.Getenv(key)
	}
	for _, entry := range slices.Backward(env) {
		if name, value, _ := strings.Cut(entry, "="); name == key {
			return value
		}
	}
	return ""
}

// LookPath returns the absolute path of a program on env's PATH. A name with a
// slash is relative to dir instead. Relative PATH entries are passed over:
// through them, a file in a workspace could stand in for a program.
func LookPath(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		path, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		if _, err := exec.LookPath(path); err != nil {
			return "", fmt.Errorf("cannot run %q: %w", path, errors.Unwrap(err))
		}
		return path, nil
	}
	for _, folder := range filepath.SplitList(Getenv(env, "PATH")) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: %w", name, ErrNotFound)
}

// build resolves c into a command that has yet to be given its files.
func (c Command) build() (*exec.Cmd, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("cannot run an empty command")
	}
	path, err := LookPath(c.Args[0], c.Dir, c.Env)
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: path, Args: c.Args, Dir: c.Dir, Env: slices.Clone(c.Env)}
	cmd.Env = cmd.Environ()
	if c.Dir != "" {
		// The system would report a missing folder as a missing program.
		if _, err := os.Stat(c.Dir); err != nil {
			return nil, fmt.Errorf("cannot run %q: %w", c.Args[0], err)
		}
		if filepath.IsAbs(c.Dir) {
			cmd.Env = append(cmd.Env, "PWD="+c.Dir)
		}
	}
	if c.Token != "" {
		cmd.Env = append(cmd.Env, mark(c.Token))
	}
	return cmd, nil
}

func launch(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run %q: %w", cmd.Args[0], err)
	}
	return nil
}

// reap waits for cmd and returns its exit code as a shell would report it.
func reap(cmd *exec.Cmd) (int, error) {
	awaitExit(cmd.Process.Pid)
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return -1, fmt.Errorf("cannot wait for %q: %w", cmd.Args[0], err)
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
