package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/engine"
	"cdg/internal/run"
)

// Ending is how a wait ended. Its value is the exit code.
type Ending int

// The endings.
const (
	Accepted    Ending = 0
	NeedsPerson Ending = 3
	SetAside    Ending = 4 // cancelled or deferred
)

// WaitRequest names the runs to wait for.
type WaitRequest struct {
	// Workflows may hold one empty name, for the head of the queue.
	Workflows []string
	// NoWait ends the wait at a usage limit that would lift by itself.
	NoWait bool
	// Approvals keeps waiting while an agent's request is open, for a front end that is asking the person.
	Approvals bool
	// OnChange, if set, is called with each run's view and its changed tasks: all of them the first time.
	OnChange func(w *Workflow, changed []Task)
}

// Wait returns when the runs have ended or only a person can move them. If no engine is running, it starts one.
func (c *Client) Wait(ctx context.Context, req WaitRequest) (Ending, []*Workflow, error) {
	var views []*Workflow
	for _, name := range req.Workflows {
		f, err := c.findRun(name, true)
		if err != nil {
			return 0, nil, err
		}
		views = append(views, &Workflow{Workflow: f.name, runID: f.runID})
	}
	var failure error
	// over reports whether the wait is over. Only a running engine's word counts for a run that isn't finished.
	over := func(engineUp bool) bool {
		waiting := false
		for _, w := range views {
			changed, err := c.Refresh(w)
			if failure = err; err != nil {
				return true
			}
			if req.OnChange != nil {
				req.OnChange(w, changed)
			}
			asking := req.Approvals && (w.Counts["awaiting-approval"] > 0 || w.Integration.Request != nil)
			waiting = waiting || !w.Finished && (!engineUp || asking || !w.NeedsPerson && (!w.Sleeping || !req.NoWait))
		}
		return !waiting
	}
	for stalls, ended := 0, over(false); !ended; stalls++ {
		conn, err := c.reach(ctx)
		if err != nil {
			return 0, views, errors.Join(err, ctx.Err())
		}
		before := progress(views)
		conn.Changes(ctx, func() bool { ended = over(true); return !ended })
		if ctx.Err() != nil {
			return 0, views, ctx.Err()
		}
		if ended = ended || over(false); progress(views) != before {
			stalls = 0
		}
		if stalls > 20 {
			return 0, views, fmt.Errorf("the engine keeps stopping; see %s", c.Project.EngineLog())
		}
	}
	if i := slices.IndexFunc(views, func(w *Workflow) bool { return w.Phase == run.Planning }); i >= 0 && failure == nil {
		failure = fmt.Errorf("workflow %[1]s hasn't been submitted since it was cleared\n  To run it:  cdg run %[1]s", views[i].Workflow)
	}
	return endingOf(views), views, failure
}

// progress changes when a task gets on. A restart alone, which is written to the store too, leaves it as it is.
func progress(views []*Workflow) string {
	var text strings.Builder
	for _, w := range views {
		for _, t := range append(slices.Clip(w.Tasks), *w.Integration) {
			fmt.Fprintln(&text, t.Substatus, t.Stage)
		}
	}
	return text.String()
}

// reach connects to the engine. An agent may wait for a run, but not start an engine with its own environment.
func (c *Client) reach(ctx context.Context) (*engine.Conn, error) {
	if c.ReadOnly() != nil {
		return engine.Dial(ctx, c.Project)
	}
	return c.connect(ctx)
}

func endingOf(views []*Workflow) Ending {
	switch {
	case slices.ContainsFunc(views, func(w *Workflow) bool { return !w.Finished }):
		return NeedsPerson
	case slices.ContainsFunc(views, func(w *Workflow) bool { return !w.Result.Wanted() }):
		return SetAside
	}
	return Accepted
}
