package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cdg/internal/agent"
	"cdg/internal/branch"
	"cdg/internal/proc"
	"cdg/internal/run"
)

// command carries out a command, and returns when it has taken effect.
func (e *engine) command(ctx context.Context, c Command) (Receipt, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.state.DropFinished()
	switch {
	case c.Submit != nil:
		return e.submit(ctx, c)
	case c.Pause != nil:
		return e.move(ctx, c, c.Pause, c.Pause.Run)
	case c.Unpause != nil:
		return e.move(ctx, c, c.Unpause, c.Unpause.Run)
	case c.Kill != nil:
		return e.move(ctx, c, c.Kill, c.Kill.Run)
	case c.Recover != nil:
		return e.move(ctx, c, c.Recover, c.Recover.Run)
	case c.Clear != nil:
		return e.move(ctx, c, c.Clear, c.Clear.Runs...)
	case c.Respond != nil:
		return e.move(ctx, c, c.Respond, c.Respond.Run)
	case c.Review != nil:
		return e.review(ctx, c)
	case c.Send != nil:
		return Receipt{}, e.send(*c.Send)
	}
	return Receipt{}, nil
}

func (e *engine) submit(ctx context.Context, c Command) (Receipt, error) {
	id, err := e.store.LastID()
	if err != nil {
		return Receipt{}, err
	}
	event := run.Submit{Earlier: map[string]*run.Run{}}
	var ids []int64
	for _, s := range c.Submit {
		s.Setting.Plan.Tasks, s.Setting.Plan.Integration = s.Tasks, s.Integration
		s.Setting.Key = strings.ReplaceAll(branch.Stamp(time.Now()), "-", "") + proc.NewToken()[:12]
		r := run.New(s.Setting)
		id++
		r.ID, r.Parallel, r.Group = id, r.Parallel || s.Parallel, s.Group
		event.Runs, ids = append(event.Runs, r), append(ids, id)
		earlier, err := e.store.Find(r.Name())
		if earlier != 0 {
			event.Earlier[r.Name()], err = e.store.Load(earlier)
		}
		if err != nil {
			return Receipt{}, err
		}
	}
	changes, err := e.apply(event, func() {
		for _, id := range ids {
			e.setEnv(id, c.Env)
		}
	})
	if err != nil {
		return Receipt{}, err
	}
	// The base is resolved before the command returns, so that what the user does next can't change it.
	return Receipt{Remarks: remarks(changes)}, e.await(ctx, func() bool {
		return !slices.ContainsFunc(changes.Runs, func(r *run.Run) bool { return r.Whole().Settling() })
	})
}

// ready loads the runs of a command. A task shows as stopped a moment before its item's status is committed or its replica
// is back, and a command that comes in that moment waits rather than being refused.
func (e *engine) ready(ctx context.Context, ids []int64) (runs []*run.Run, err error) {
	err = e.await(ctx, func() bool {
		return !slices.ContainsFunc(ids, func(id int64) bool { r := e.state.Run(id); return r != nil && r.Tidying() })
	})
	for _, id := range ids {
		if err == nil {
			err = e.load(id)
			runs = append(runs, e.state.Run(id))
		}
	}
	return runs, err
}

// move gives the rules an event about some runs, and waits for the jobs that are part of it.
func (e *engine) move(ctx context.Context, c Command, event run.Event, ids ...int64) (Receipt, error) {
	runs, err := e.ready(ctx, ids)
	if err != nil {
		return Receipt{}, err
	}
	changes, err := e.apply(event, func() {
		for _, r := range runs {
			if c.Recover != nil || e.live(r).env == nil {
				e.setEnv(r.ID, c.Env)
			}
		}
	})
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Remarks: remarks(changes)}
	known := make([]int, len(changes.Asked))
	for i, t := range changes.Asked {
		known[i] = len(t.Work.Remarks)
	}
	if err := e.await(ctx, func() bool {
		return !slices.ContainsFunc(changes.Asked, (*run.Task).Settling) && !slices.ContainsFunc(runs, (*run.Run).Settling)
	}); err != nil {
		return receipt, err
	}
	var refusals []error
	var applied []string
	for i, t := range changes.Asked {
		if t.Refused() == nil && t.ID != 0 {
			applied = append(applied, fmt.Sprint(t.ID))
		}
		receipt.Tasks, receipt.Remarks = append(receipt.Tasks, t.Ref()), append(receipt.Remarks, t.Work.Remarks[known[i]:]...)
		refusals = append(refusals, t.Refused())
	}
	if err = errors.Join(refusals...); err != nil && len(applied) > 0 {
		err = fmt.Errorf("%w\n  It did take effect on these tasks: %s", err, strings.Join(applied, ", "))
	}
	return receipt, err
}

func remarks(changes run.Changes) (texts []string) {
	for _, effect := range changes.Effects {
		if remark, ok := effect.(run.Remark); ok {
			texts = append(texts, remark.Text)
		}
	}
	return texts
}

// await lets go of the mutex until a condition holds.
func (e *engine) await(ctx context.Context, met func() bool) error {
	for !met() {
		changed := e.changed
		e.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-e.leaving.Done():
		}
		e.mu.Lock()
		if err := errors.Join(context.Cause(ctx), context.Cause(e.leaving)); err != nil && !met() {
			return err
		}
	}
	return nil
}

func (e *engine) send(m Message) error {
	r, j := e.state.Run(m.Run), e.jobs[m.Ref]
	if r == nil || j == nil || r.Task(m.Task).Job.Stage != run.Executor {
		return fmt.Errorf("cannot send to task %d: its agent isn't running", m.Task)
	}
	if a := r.Task(m.Task).Agent(); !agent.TakesMessages(a.Protocol) {
		return fmt.Errorf("cannot send to task %d: its agent takes no message while it works", m.Task)
	}
	select {
	case j.messages <- m.Text:
		return j.Log("From a person: " + m.Text)
	default:
		return fmt.Errorf("cannot send to task %d: its agent hasn't read the earlier messages", m.Task)
	}
}
