package api

import (
	"cmp"
	"context"
	"fmt"
	"net"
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

// examineRemote only warns, since tasks without runOn need none of it.
func (c *Client) examineRemote(ctx context.Context, u *Checkup, s *settings.Settings) {
	if s.Remote == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	report := func(err error, fine, fix string) {
		if err != nil {
			u.add("remote", LevelWarning, err.Error(), fix)
		} else {
			u.add("remote", LevelOK, fine, "")
		}
	}
	helper, err := remote.Find(c.Env)
	report(err, helper, "put it beside cdg; the release archives have both")
	connection, err := (&net.Dialer{Timeout: 3 * time.Second}).DialContext(ctx, "tcp", s.Remote.Temporal)
	if err == nil {
		err = connection.Close()
	}
	report(err, s.Remote.Temporal+" takes connections", "start Temporal, or correct remote.temporal in the settings")
	_, err = c.repo.RemoteRefs(ctx, s.Remote.Git, run.PrivateRoot)
	report(err, s.Remote.Git+" can be read", "make that repository, or correct remote.git in the settings")
}
