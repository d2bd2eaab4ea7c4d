package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"cdg/internal/run"
	"cdg/internal/stage"
)

// pauseLimit is how long a verdict with --pause waits for an agent to finish its turn.
const pauseLimit = 60 * time.Second

// review applies a verdict. Everything that could refuse it is looked at before anything is stopped or changed.
func (e *engine) review(ctx context.Context, c Command) (Receipt, error) {
	var ids []int64
	for _, g := range c.Review.Targets {
		ids = append(ids, g.Run)
	}
	if _, err := e.ready(ctx, ids); err != nil {
		return Receipt{}, err
	}
	cases, err := c.Review.Cases(e.state)
	if err != nil {
		return Receipt{}, err
	}
	var trials []stage.Trial
	for _, verdict := range cases {
		trials = append(trials, stage.NewTrial(verdict))
	}
	e.state.DropFinished()
	e.mu.Unlock()
	runner := stage.NewRunner(e.project, c.Env, e.token, &stage.Memory{})
	for _, trial := range trials {
		err = errors.Join(err, runner.Try(ctx, trial))
	}
	go runner.Close()
	e.mu.Lock()
	if err != nil {
		return Receipt{}, err
	}
	for _, verdict := range cases {
		if err := e.stopFor(ctx, c, verdict); err != nil {
			return Receipt{}, err
		}
	}
	if c.Review.Action != run.Accept {
		for _, verdict := range cases {
			if err := e.loadBuiltOn(verdict.Run); err != nil {
				return Receipt{}, err
			}
		}
	}
	return e.move(ctx, c, c.Review, ids...)
}

// loadBuiltOn loads the runs that hold a run's result, because they started from it or from one that does.
func (e *engine) loadBuiltOn(r *run.Run) error {
	if r.Delivered() == "" {
		return nil
	}
	results := map[string]bool{r.Delivered(): true}
	heads, err := e.store.Latest()
	if err != nil {
		return err
	}
	for _, h := range heads {
		if h.ID <= r.ID {
			continue
		}
		later, err := e.store.LoadTask(h.ID, 0)
		if err == nil && later.Base != "" && results[later.Base] {
			results[later.Delivered()], err = true, e.load(h.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stopFor kills or pauses the running tasks of a verdict, and waits for them. For a verdict on the workflow, it stops
// those that haven't started too, which would otherwise take the freed slots.
func (e *engine) stopFor(ctx context.Context, c Command, verdict run.Case) error {
	working := func(t *run.Task) bool { return t.State == run.Working }
	if c.Review.Stop == "" || !slices.ContainsFunc(verdict.Tasks, working) {
		return nil
	}
	target, tasks := run.Target{Run: verdict.Run.ID}, verdict.Run.Tasks
	if verdict.Tasks[0].ID != 0 {
		target.Tasks, tasks = &run.Selection{}, verdict.Tasks
		for _, t := range tasks {
			if working(t) || t.State == run.Blocked {
				target.Tasks.Only = append(target.Tasks.Only, t.ID)
			}
		}
	}
	var stop run.Event = run.Kill{Target: target}
	if c.Review.Stop == run.Paused {
		stop = run.Pause{Target: target}
	}
	if _, err := e.apply(stop, nil); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pauseLimit,
		errors.New("the agent hasn't finished its turn in 60 s, so no verdict was given; it pauses when it does\n  To end it now, use  -k"))
	defer cancel()
	return e.await(ctx, func() bool { return !slices.ContainsFunc(tasks, func(t *run.Task) bool { return t.Job != nil }) })
}
