package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"cdg/internal/git"
	"cdg/internal/proc"
)

// Options says what a worker serves, and where.
type Options struct {
	Server
	Queue, Name string
	Slots       int
	// Dir holds its clones and their workspaces.
	Dir string
	// Checkpoint is the time between two looks at a working agent's files.
	Checkpoint time.Duration
}

// machine is a running worker.
type machine struct {
	Options
	client client.Client
	env    []string
	// serving ends when the worker is to stop.
	serving context.Context
	// slots is shared by the queue and by the jobs that ask for this very worker.
	slots chan struct{}

	mu     sync.Mutex
	clones map[string]*clone
}

// Serve does the jobs of a queue until ctx ends. It then checkpoints those at work, for other workers to go on with.
func Serve(ctx context.Context, o Options) error {
	if _, err := git.Version(ctx, os.Environ()); err != nil {
		return err
	}
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the worker's folder: %w", err)
	}
	lock := flock.New(filepath.Join(o.Dir, "lock"))
	if locked, err := lock.TryLock(); !locked {
		return errors.Join(err, fmt.Errorf("cannot use %s: another worker has it\n  Give this one its own  --name  or  --dir", o.Dir))
	}
	defer lock.Close()
	// Whatever a killed worker left running in this folder has this mark.
	mark := fmt.Sprintf("%.12x", sha256.Sum256([]byte(o.Dir)))
	if err := proc.EndMarked(mark); err != nil {
		return fmt.Errorf("cannot end the agents of an earlier worker: %w", err)
	}
	c, err := o.dialPatiently(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// Whoever has the worker's key can run commands on every worker, so agents don't get it.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TEMPORAL_") })
	m := &machine{Options: o, client: c, env: proc.Marked(env, mark), serving: ctx, slots: make(chan struct{}, o.Slots), clones: map[string]*clone{}}
	var fatal error
	var once sync.Once
	var stopping sync.WaitGroup
	defer stopping.Wait()
	for _, queue := range []string{ownQueue(o.Queue, o.Name), sharedQueue(o.Queue)} {
		w := worker.New(c, queue, worker.Options{
			Identity: o.Name, MaxConcurrentActivityExecutionSize: o.Slots, WorkerStopTimeout: time.Minute,
			// The idle polls for workflows on the shared queue are how an engine sees that it is served.
			DisableWorkflowWorker: queue != sharedQueue(o.Queue),
			OnFatalError:          func(err error) { once.Do(func() { fatal = o.unreachable(err) }); fail(err) },
		})
		w.RegisterActivityWithOptions(m.do, activity.RegisterOptions{Name: stageActivity})
		if err := w.Start(); err != nil {
			fail(err)
			return o.unreachable(err)
		}
		stopping.Go(func() { <-ctx.Done(); w.Stop() })
	}
	log.Printf("%s serves the queue %s with %d slots, in %s", o.Name, o.Queue, o.Slots, o.Dir)
	stopping.Wait()
	once.Do(func() {})
	return fatal
}

// startWait is how long a worker waits for a server that was started with it.
const startWait = 30 * time.Second

func (s Server) dialPatiently(ctx context.Context) (client.Client, error) {
	began := time.Now()
	for first := true; ; first = false {
		c, err := s.dial(ctx)
		if _, away := errors.AsType[*serviceerror.Unavailable](err); !away || time.Since(began) > startWait {
			return c, err
		}
		if first {
			log.Printf("%v; trying for %s", err, startWait)
		}
		if !pause(ctx, time.Second) {
			return nil, err
		}
	}
}
