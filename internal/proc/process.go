package proc

import (
	"io"
	"os"
	"sync"

	"cdg/internal/crashpoint"
)

// Process is a running program. Its owner must call End, even after it has exited.
type Process struct {
	Stdin io.WriteCloser
	// Stdout and Stderr reach EOF once End has returned, if not before.
	Stdout, Stderr io.Reader

	outputs []*output
	family  *family
	exited  chan struct{}
	code    int

	end       sync.Once
	survivors error
}

// Start starts c in a session of its own, with no terminal.
func Start(c Command) (*Process, error) { return start(c, false) }

// start gives the program one pipe for both outputs if merged is set.
func start(c Command, merged bool) (_ *Process, err error) {
	if c.Token == "" {
		c.Token = NewToken()
	}
	var ours, theirs []*os.File
	defer func() {
		if err != nil {
			theirs = append(theirs, ours...)
		}
		for _, f := range theirs {
			_ = f.Close()
		}
	}()
	for range 3 {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if len(ours) == 0 {
			r, w = w, r
		}
		ours, theirs = append(ours, r), append(theirs, w)
	}
	stderr := theirs[2]
	if merged {
		stderr = theirs[1]
	}

	forks := countForks()
	child, err := Spawn(c, theirs[0], theirs[1], stderr)
	if err != nil {
		return nil, err
	}
	out, errOut := newOutput(ours[1]), newOutput(ours[2])
	p := &Process{
		Stdin: ours[0], Stdout: out, Stderr: errOut,
		outputs: []*output{out, errOut},
		family:  newFamily(c.Token),
		exited:  make(chan struct{}),
	}
	// Until the child is reaped, its pid can be no one else's.
	root, _ := inspect(child.Pid)
	p.family.since = origin{pid: child.Pid, start: root.start, forks: forks}
	p.family.members[child.Pid] = root.start
	p.family.groups[child.Pid] = true
	go func() {
		p.code, _ = child.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed when the program itself has exited. What it started may still run.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// ExitCode is the program's exit code, 128 plus the signal if it was killed, or -1 while it runs.
func (p *Process) ExitCode() int {
	select {
	case <-p.exited:
		return p.code
	default:
		return -1
	}
}

// End ends the program and everything that it started, and closes its pipes.
// What was written can still be read. Any goroutine may call it, more than once.
func (p *Process) End() {
	p.end.Do(func() {
		if p.survivors = p.family.end(); p.survivors == nil {
			<-p.exited
		}
		crashpoint.At("program ended")
		// Only now, or the program could take a part of its input for the whole.
		_ = p.Stdin.Close()
		for _, o := range p.outputs {
			o.finish()
		}
	})
}

// Survivors calls End, and returns an error that names what could not be ended,
// such as a process of another user.
func (p *Process) Survivors() error {
	p.End()
	return p.survivors
}
