package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	ossignal "os/signal"
	"syscall"
	"time"

	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/store"
	"cdg/internal/version"
)

// serve is an engine's life.
func serve(p *project.Project, lock, socket, parent *os.File) error {
	e := &engine{
		project: p, token: proc.NewToken(), parent: parent, state: run.NewProject(),
		runs: map[int64]*live{}, jobs: map[run.Ref]*job{}, changed: make(chan struct{}), urgent: make(chan struct{}),
	}
	e.leaving, e.leave = context.WithCancelCause(context.Background())
	e.alarm = time.AfterFunc(time.Hour, func() { _ = e.handle(run.Tick{}) })
	e.alarm.Stop()
	e.linger = time.AfterFunc(time.Second, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.idle() {
			e.leave(errLeaving)
		}
	})
	listener, err := net.FileListener(socket)
	if err != nil {
		return err
	}
	e.mu.Lock()
	if err := e.open(lock); err != nil {
		e.leave(err)
	}
	e.mu.Unlock()
	go e.watchSurroundings(lock)

	server := &http.Server{Handler: e.routes(), ConnState: e.count, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	<-e.leaving.Done()

	failure := context.Cause(e.leaving)
	if errors.Is(failure, errLeaving) {
		failure = nil
	} else {
		time.Sleep(lingering) // to tell the command that started it why
	}
	if path, err := p.Socket(); err == nil && sameFile(lock, p.EngineLock()) {
		_ = os.Remove(path)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(ctx)
	// Jobs were interrupted just now, and checkpoint their work. Their ends aren't recorded, so the next engine takes them up.
	e.effects.Wait()
	if e.store != nil {
		failure = errors.Join(failure, e.store.Close())
	}
	return failure
}

func (e *engine) open(lock *os.File) (err error) {
	var environments map[int64][]string
	_ = json.NewDecoder(os.Stdin).Decode(&environments) // with none, runs take the engine's own
	for id, env := range environments {
		e.runs[id] = &live{env: env}
	}
	if !sameFile(lock, e.project.EngineLock()) {
		return errLeaving
	}
	if e.store, err = store.Write(e.project.StateFile()); err != nil {
		return err
	}
	if err := e.resume(readPresence(lock)); err != nil {
		return err
	}
	if err := (presence{proc.Self(), e.token}).write(lock); err != nil {
		return err
	}
	_, err = e.apply(run.Restarted{}, nil)
	e.linger.Reset(time.Second) // the command that started it has yet to be heard
	return err
}

// watchSurroundings makes the engine leave when it is told to, or when the project's folder is gone.
func (e *engine) watchSurroundings(lock *os.File) {
	told := make(chan os.Signal, 1)
	ossignal.Notify(told, syscall.SIGTERM, syscall.SIGINT)
	for changed := watchLock(e.leaving, e.project); sameFile(lock, e.project.EngineLock()); {
		select {
		case <-changed:
		case <-told:
			e.leave(errLeaving)
			return
		case <-e.leaving.Done():
			return
		}
	}
	e.leave(errLeaving)
}

func sameFile(open *os.File, path string) bool {
	a, err := open.Stat()
	if err != nil {
		return false
	}
	b, err := os.Stat(path)
	return err == nil && os.SameFile(a, b)
}

// count keeps the number of open connections. A stream of changes is hijacked, so a watcher doesn't keep the engine.
func (e *engine) count(_ net.Conn, state http.ConnState) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch state {
	case http.StateNew:
		e.clients++
	case http.StateClosed, http.StateHijacked:
		e.clients--
		e.leaveIfIdle()
	}
}

func (e *engine) routes() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var receipt Receipt
		var err error
		switch r.URL.Path {
		case "/changes":
			e.stream(w)
			return
		case "/hello":
			err = e.greet(r.URL.Query().Get("version"))
		default:
			var command Command
			if err = json.NewDecoder(r.Body).Decode(&command); err == nil {
				receipt, err = e.command(r.Context(), command)
			}
		}
		_ = json.NewEncoder(w).Encode(newReply(receipt, err))
	})
}

// greet makes way for a client of another version, unless that would interrupt a job.
func (e *engine) greet(client string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if client != version.String() {
		if len(e.jobs) > 0 {
			return fmt.Errorf("this is cdg %s, and the project's engine is cdg %s with agents at work\n"+
				"  Use that version or wait for them; or  kill %d  to stop it, and  cdg dag wait  to go on with this one", client, version.String(), os.Getpid())
		}
		e.leave(errLeaving)
	}
	if cause := context.Cause(e.leaving); cause != nil {
		return failedError{cause}
	}
	return nil
}

// pace is the least time between two reports to a watcher, so that watching a fast run doesn't slow it.
const pace = 40 * time.Millisecond

// stream writes a byte at once, and one after changes.
func (e *engine) stream(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(e.leaving)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	for report := "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n\n"; ctx.Err() == nil; report = "\n" {
		e.mu.Lock()
		changed, urgent := e.changed, e.urgent
		e.mu.Unlock()
		if _, err := io.WriteString(conn, report); err != nil {
			return
		}
		select {
		case <-time.After(pace):
		case <-urgent:
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
