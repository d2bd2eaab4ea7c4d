package proc

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Detached is a process that may outlive us.
type Detached struct {
	Pid int
	cmd *exec.Cmd
}

// Spawn starts c in a session of its own, with no terminal. A nil file means
// the null device; the extra files become descriptors 3 and up. The files stay
// the caller's to close.
func Spawn(c Command, stdin, stdout, stderr *os.File, extra ...*os.File) (*Detached, error) {
	cmd, err := c.build()
	if err != nil {
		return nil, err
	}
	if stdin != nil {
		cmd.Stdin = stdin
	}
	if stdout != nil {
		cmd.Stdout = stdout
	}
	if stderr != nil {
		cmd.Stderr = stderr
	}
	cmd.ExtraFiles = extra
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := launch(cmd); err != nil {
		return nil, err
	}
	return &Detached{Pid: cmd.Process.Pid, cmd: cmd}, nil
}

// Wait returns the exit code, 128 plus the signal for a killed process. Call it at most once.
func (d *Detached) Wait() (int, error) { return reap(d.cmd) }

// Attach runs c on our own terminal, until it exits or ctx ends. What it leaves
// running is the user's, and stays.
func Attach(ctx context.Context, c Command) (exit int, err error) {
	cmd, err := c.build()
	if err != nil {
		return -1, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr

	// The keyboard's signals are meant for the program. Ignoring them would be inherited; catching them is not.
	keys := make(chan os.Signal, 1)
	signal.Notify(keys, syscall.SIGINT, syscall.SIGQUIT)
	defer signal.Stop(keys)

	if err := launch(cmd); err != nil {
		return -1, err
	}
	stop := context.AfterFunc(ctx, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		time.AfterFunc(grace, func() { _ = cmd.Process.Kill() })
	})
	exit, err = reap(cmd)
	if !stop() {
		return exit, context.Cause(ctx)
	}
	return exit, err
}
