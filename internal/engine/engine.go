// Package engine is the one process of a project that changes runs: it gives each event to the rules of package run,
// stores what they changed, and only then starts the effects. It also holds the client's side of its socket.
package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"cdg/internal/logfile"
	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/remote"
	"cdg/internal/run"
	"cdg/internal/stage"
	"cdg/internal/store"
)

// engine serialises events with its mutex. Nothing slow happens while it is held.
type engine struct {
	project *project.Project
	store   *store.Store
	token   string
	parent  io.Writer
	// effects owns every job and notice.
	effects sync.WaitGroup

	mu    sync.Mutex
	state *run.Project
	runs  map[int64]*live
	jobs  map[run.Ref]*job
	// changed is closed, and replaced, after each event. urgent is, after one that a waiting command may end on.
	changed, urgent chan struct{}
	clients         int
	alarm, linger   *time.Timer
	letSleep        func()
	// leaving ends when the engine is to exit. Its cause is errLeaving or a failure.
	leaving context.Context
	leave   context.CancelCauseFunc
}

var errLeaving = errors.New("the engine is leaving")

// live is what the engine holds for a run besides its state.
type live struct {
	env    []string
	log    *logfile.Writer
	places map[int]logfile.Place
	memory stage.Memory
	link   remote.Link
	// runner serves the run's jobs while there are any.
	runner *sharedRunner
}

// LogFile returns the path of a run's log.
func LogFile(p *project.Project, s *run.Setting) string {
	if s.Item != nil {
		return p.ItemLogFile(s.Item.ID)
	}
	return p.LogFile(s.Plan.File)
}

func (e *engine) live(r *run.Run) *live {
	l := e.runs[r.ID]
	if l == nil {
		l = &live{}
		e.runs[r.ID] = l
	}
	if l.log == nil {
		l.log, l.places = logfile.Open(LogFile(e.project, &r.Setting)), map[int]logfile.Place{}
	}
	return l
}

// setEnv gives a run's agents an environment, and tells the parent, which would hand it to the next engine.
func (e *engine) setEnv(id int64, env []string) {
	if e.runs[id] == nil {
		e.runs[id] = &live{}
	}
	e.runs[id].env, e.runs[id].runner = env, nil
	_ = json.NewEncoder(e.parent).Encode(environment{id, env})
}

// resume takes up the runs that an earlier engine left. Nothing touches a workspace before every process of theirs has ended.
func (e *engine) resume(earlier presence) error {
	heads, err := e.store.Unfinished()
	if err != nil {
		return err
	}
	var tokens []string
	for _, h := range heads {
		if err := e.load(h.ID); err != nil {
			return err
		}
		for _, t := range e.state.Run(h.ID).Tasks {
			if t.Job != nil {
				tokens = append(tokens, t.Job.Token)
			}
		}
	}
	if len(tokens) > 0 {
		if err := proc.EndMarked(tokens...); err != nil {
			return fmt.Errorf("cannot end the agents of an earlier engine: %w", err)
		}
		// Its Git commands get time to finish: one that is cut short could leave the user's checkout half updated.
		if earlier.Token != "" {
			proc.AwaitMarked(earlier.Token, 10*time.Second)
			if err := proc.EndMarked(earlier.Token); err != nil {
				return err
			}
		}
	}
	return nil
}

// load brings a stored run into the state, unless it is there.
func (e *engine) load(id int64) error {
	if e.state.Run(id) != nil {
		return nil
	}
	r, err := e.store.Load(id)
	if err == nil {
		e.state.Load(r)
	}
	return err
}

func (e *engine) handle(event run.Event) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, err := e.apply(event, nil)
	return err
}

// apply handles one event. decided, if set, is called once the rules have taken it and before any effect starts.
func (e *engine) apply(event run.Event, decided func()) (run.Changes, error) {
	if err := context.Cause(e.leaving); err != nil {
		return run.Changes{}, err
	}
	changes, err := e.state.Decide(time.Now(), event)
	if err != nil {
		return changes, err
	}
	if decided != nil {
		decided()
	}
	runs := map[int64]*live{}
	for _, r := range changes.Runs {
		runs[r.ID] = e.live(r)
	}
	for _, effect := range changes.Effects {
		if remark, ok := effect.(run.Remark); ok {
			effect = remark.Log
		}
		if line, ok := effect.(run.Log); ok {
			e.place(line.Ref)
			if err := runs[line.Run].log.Print(line.Task, line.Text); err != nil {
				log.Print(err)
			}
		}
	}
	// The state in memory is now ahead of the store. If it can't be stored, only a new engine can go on from what is.
	if err := e.store.Save(changes, func(t *run.Task) logfile.Place { return e.place(t.Ref()) }); err != nil {
		e.leave(err)
		return changes, err
	}
	for _, effect := range changes.Effects {
		e.start(effect)
	}
	e.settle(changes)
	return changes, nil
}

func (e *engine) place(ref run.Ref) logfile.Place {
	l := e.runs[ref.Run]
	earlier, known := l.places[ref.Task]
	if !known {
		earlier, _ = e.store.Place(ref) // at worst, the task's earlier lines don't show
	}
	l.places[ref.Task] = l.log.Place(ref.Task, earlier)
	return l.places[ref.Task]
}

// settle tidies up after an event, and tells those who wait for it.
func (e *engine) settle(changes run.Changes) {
	moving, urgent := false, false
	for _, r := range changes.Runs {
		urgent = urgent || r.Summary.Finished || r.Summary.Stuck || r.Summary.Sleeping
		if r.Summary.Finished {
			e.trimPool(r)
			e.cleanRemote(r)
			_ = e.runs[r.ID].log.Close()
			e.setEnv(r.ID, nil)
			delete(e.runs, r.ID)
		}
	}
	for _, r := range e.state.Runs() {
		moving = moving || !r.Summary.Stuck
	}
	if moving && e.letSleep == nil {
		e.letSleep = proc.KeepAwake(os.Environ())
	} else if !moving && e.letSleep != nil {
		e.letSleep()
		e.letSleep = nil
	}
	close(e.changed)
	e.changed = make(chan struct{})
	if urgent {
		close(e.urgent)
		e.urgent = make(chan struct{})
	}
	e.leaveIfIdle()
}

// lingering is how long an idle engine stays, for the command that often follows.
const lingering = 100 * time.Millisecond

// aside does slow work that belongs to no job. The engine stays, and goes on serving, until it is done.
func (e *engine) aside(work func()) {
	e.clients++
	e.effects.Go(func() {
		work()
		e.mu.Lock()
		defer e.mu.Unlock()
		e.clients--
		e.leaveIfIdle()
	})
}

func (e *engine) idle() bool { return e.clients == 0 && len(e.state.Runs()) == 0 }

func (e *engine) leaveIfIdle() {
	if e.idle() {
		e.linger.Reset(lingering)
	}
}
