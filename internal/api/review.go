package api

import (
	"context"
	"errors"
	"strings"

	"cdg/internal/document"
	"cdg/internal/engine"
	"cdg/internal/run"
)

// ReviewRequest is a verdict on some tasks of one workflow or, with no Tasks, on workflows.
type ReviewRequest struct {
	// Workflows may be empty, for the head of the queue.
	Workflows []string       `json:"workflows,omitempty"`
	Tasks     *run.Selection `json:"tasks,omitempty"`

	Action run.Action `json:"action"`
	// Code and Downstream take the values that Action.Codes and Action.Downstreams list.
	Code       string `json:"code,omitempty"`
	Downstream string `json:"downstream,omitempty"`
	Message    string `json:"message,omitempty"`
	// SkipChecks and AllowProtected let an accept override the checks and the guard.
	SkipChecks     bool `json:"skipChecks,omitempty"`
	AllowProtected bool `json:"allowProtected,omitempty"`
	// Purge keeps nothing of discarded work.
	Purge bool `json:"purge,omitempty"`

	// Yes, Kill and Pause answer a Question, as Downstream does.
	Yes   bool `json:"yes,omitempty"`
	Kill  bool `json:"kill,omitempty"`
	Pause bool `json:"pause,omitempty"`
}

// Answered returns the request with the answer to a question: one of its Choices or, if it has none, a yes.
func (req ReviewRequest) Answered(q *Question, choice string) ReviewRequest {
	switch q.Flag {
	case "yes":
		req.Yes = true
	case "kill":
		req.Kill, req.Pause = choice == "kill", choice == "pause"
	case "downstream":
		req.Downstream = choice
	}
	return req
}

// Review gives a verdict, and returns its effect on each workflow once it is complete. One that can't apply changes nothing.
func (c *Client) Review(ctx context.Context, req ReviewRequest) ([]Effect, error) {
	review := &run.Review{Yes: req.Yes, Verdict: run.Verdict{
		Action: req.Action, Code: req.Code, Downstream: req.Downstream, Message: req.Message,
		SkipChecks: req.SkipChecks, AllowProtected: req.AllowProtected, Purge: req.Purge,
	}}
	switch {
	case req.Kill && req.Pause:
		return nil, errors.New("give --kill or --pause, not both")
	case req.Kill:
		review.Stop = run.Killed
	case req.Pause:
		review.Stop = run.Paused
	}
	runs, err := c.findRuns(req.Workflows, req.Tasks)
	if err != nil {
		return nil, err
	}
	for _, f := range runs {
		review.Targets = append(review.Targets, run.Target{Run: f.runID, Tasks: req.Tasks})
		if err := c.refuseMerged(ctx, f); err != nil {
			return nil, err
		}
	}
	if req.Action == run.Rework {
		if review.Files, err = c.reread(runs[0]); err != nil {
			return nil, err
		}
	}
	return c.effects(ctx, runs, engine.Command{Review: review})
}

// Clear returns reviewed workflows, or some tasks of one, to planning. Their branches stay.
func (c *Client) Clear(ctx context.Context, workflows []string, tasks *run.Selection) ([]Effect, error) {
	runs, err := c.findRuns(workflows, tasks)
	if err != nil {
		return nil, err
	}
	event := &run.Clear{Tasks: tasks}
	for _, f := range runs {
		event.Runs = append(event.Runs, f.runID)
	}
	return c.effects(ctx, runs, engine.Command{Clear: event})
}

// ClearToRunAgain clears a reviewed workflow, unless its file can't be submitted: that must not cost the last run its verdict.
func (c *Client) ClearToRunAgain(ctx context.Context, workflow string) error {
	results, err := c.Validate(ctx, []string{workflow})
	if err == nil {
		err = document.Err(results[0].Problems)
	}
	if err == nil {
		_, err = c.Clear(ctx, []string{workflow}, nil)
	}
	return err
}

func (c *Client) findRuns(names []string, tasks *run.Selection) ([]found, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	if tasks != nil && len(names) > 1 {
		return nil, errors.New("tasks belong to one workflow; name only that")
	}
	var runs []found
	seen := map[int64]bool{}
	for _, name := range names {
		f, err := c.findRun(name, false)
		if err != nil {
			return nil, err
		}
		if !seen[f.runID] {
			runs, seen[f.runID] = append(runs, f), true
		}
	}
	return runs, nil
}

func (c *Client) effects(ctx context.Context, runs []found, command engine.Command) ([]Effect, error) {
	receipt, err := c.do(ctx, command)
	if err != nil {
		return nil, err
	}
	effects := make([]Effect, len(runs))
	for i, f := range runs {
		if effects[i], err = c.effect(f, receipt); err != nil {
			return nil, err
		}
	}
	effects[0].Remarks = receipt.Remarks
	return effects, nil
}

// refuseMerged refuses a verdict on a finished run whose result has landed, since no verdict could take that back.
func (c *Client) refuseMerged(ctx context.Context, f found) error {
	r, err := f.store.LoadTask(f.runID, 0)
	if err != nil || !r.Summary.Finished {
		return err
	}
	merged, err := c.merged(ctx, r)
	if merged {
		err = errors.New("cannot give a verdict on " + f.name + ": its result has been merged\n  Revert it with Git or, right after  cdg dag merge,  use  cdg undo")
	}
	return err
}

// merged reports whether a run's result has landed: by cdg, or by a plain merge into the branch that it started from or the present one.
func (c *Client) merged(ctx context.Context, r *run.Run) (bool, error) {
	result := r.Whole().Work.Output
	if mark, err := c.repo.Resolve(r.MergedMark()); mark != "" || err != nil {
		return err == nil, err
	}
	if result == "" || result == r.Base || r.Plan.Shared {
		return false, nil
	}
	holders, err := c.repo.Run(ctx, "for-each-ref", "--contains="+result, "--format=%(HEAD)%(refname:lstrip=2)", "refs/heads/")
	for holder := range strings.SplitSeq(holders, "\n") {
		if name := holder[min(1, len(holder)):]; name != "" && (name == r.Origin || holder[0] == '*' && !strings.HasPrefix(name, "cdg/")) {
			return true, nil
		}
	}
	return false, err
}
