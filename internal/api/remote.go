package api

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"cdg/internal/remote"
	"cdg/internal/run"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

// remote says how a plan's tasks reach their workers, and refuses one that has no way to.
func (c *Client) remote(plan *workflow.Plan, s *settings.Settings) (run.Remote, error) {
	if s.Remote == nil {
		return run.Remote{}, nil
	}
	if slices.ContainsFunc(plan.Tasks, func(t workflow.Task) bool { return t.RunOn != "" }) {
		if _, err := remote.Find(c.Env); err != nil {
			return run.Remote{}, fmt.Errorf("cannot submit %s: %w", plan.Name, err)
		}
	}
	r := run.Remote(*s.Remote)
	r.LostAfter = cmp.Or(r.LostAfter, 30*time.Second)
	return r, nil
}
