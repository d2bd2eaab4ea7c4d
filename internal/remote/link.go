package remote

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"

	"cdg/internal/proc"
	"cdg/internal/run"
)

// Program is the binary that serves as a worker, and as the engine's helper.
const Program = "cdg-worker"

// Link is a run's connection to its Git remote, and to its helper, which it starts when a job needs it. The zero Link is ready for use.
type Link struct {
	courier Courier

	mu     sync.Mutex
	helper *helper
}

type helper struct {
	process *proc.Process
	// gone is closed when its output has ended.
	gone chan struct{}

	writing sync.Mutex
	jobs    map[string]*listener // under the Link's mutex
}

type listener struct {
	events chan Event
	left   chan struct{}
}

// Find returns the path of the Program: beside this one, or on the PATH of env.
func Find(env []string) (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := proc.LookPath(filepath.Join(filepath.Dir(self), Program), "/", env); err == nil {
			return path, nil
		}
	}
	path, err := proc.LookPath(Program, "/", env)
	if err != nil {
		return "", fmt.Errorf("runOn needs the program %s, which is neither beside cdg nor on the PATH", Program)
	}
	return path, nil
}

// listen returns the helper and a job's events, until leave is called.
func (l *Link) listen(s *run.Setting, env []string, token string) (h *helper, events <-chan Event, leave func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.helper == nil {
		if l.helper, err = l.start(s, env); err != nil {
			return nil, nil, nil, err
		}
	}
	h, job := l.helper, &listener{make(chan Event, 4), make(chan struct{})}
	h.jobs[token] = job
	return h, job.events, func() {
		close(job.left)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(h.jobs, token)
	}, nil
}

func (l *Link) start(s *run.Setting, env []string) (*helper, error) {
	path, err := Find(env)
	if err != nil {
		return nil, err
	}
	args := []string{path, "--dispatch", s.Key, "--temporal", s.Remote.Temporal, "--namespace", s.Remote.Namespace}
	process, err := proc.Start(proc.Command{Args: args, Env: env})
	if err != nil {
		return nil, err
	}
	h := &helper{process: process, gone: make(chan struct{}), jobs: map[string]*listener{}}
	go func() { _, _ = io.Copy(log.Writer(), process.Stderr) }()
	go l.read(h)
	return h, nil
}

func (l *Link) read(h *helper) {
	for lines := json.NewDecoder(h.process.Stdout); ; {
		var event Event
		if lines.Decode(&event) != nil {
			break
		}
		l.mu.Lock()
		job := h.jobs[event.Token]
		l.mu.Unlock()
		if job != nil {
			select {
			case job.events <- event:
			case <-job.left:
			}
		}
	}
	h.process.End()
	l.mu.Lock()
	defer l.mu.Unlock()
	if close(h.gone); l.helper == h {
		l.helper = nil
	}
}

// send needn't report a failure, which means that the helper is gone.
func (h *helper) send(c Command) {
	h.writing.Lock()
	defer h.writing.Unlock()
	_ = json.NewEncoder(h.process.Stdin).Encode(c)
}

// Rest ends the helper unless a job uses it, so that a run that only waits holds no process.
func (l *Link) Rest() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.helper != nil && len(l.helper.jobs) == 0 {
		l.helper.process.End()
		l.helper = nil
	}
}
