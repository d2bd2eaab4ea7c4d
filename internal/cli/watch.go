package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

// view reads something, and returns it as data and as a way to print it.
type view func() (data any, text func(*printer), err error)

// statusFlags gives a status command --json and --watch.
func (a *app) statusFlags(cmd *cobra.Command, watch *bool) *cobra.Command {
	cmd.Flags().BoolVar(watch, "watch", false, "show it again at each change, until Ctrl-C; with --json, a line for each")
	return a.jsonFlag(cmd)
}

// show prints a view once or, to watch it, at each change until ctx ends.
func (a *app) show(ctx context.Context, c *api.Client, watch bool, read view) error {
	data, text, err := read()
	if err != nil {
		return err
	}
	if !watch {
		return a.report(data, func() { text(a.out) })
	}
	live, last := &screen{printer: a.out}, ""
	var clock <-chan time.Time
	if a.out.terminal != nil && !a.json {
		clock = time.Tick(time.Second)
		defer func() { live.clear(); a.out.raw(last) }()
	}
	for changes := c.Watch(ctx); a.out.failure == nil; {
		if a.json {
			text = func(p *printer) { err = p.json(data, "") }
		}
		switch now := a.out.capture(text); {
		case err != nil:
			return err
		case clock != nil:
			last = now
			live.draw("", now)
		case now != last:
			if last != "" && !a.json {
				a.out.printf("\n")
			}
			last = now
			a.out.raw(now)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-clock:
		case <-changes:
			if data, text, err = read(); err != nil && ctx.Err() == nil {
				return err
			} else if err != nil {
				return nil //nolint:nilerr // the read was interrupted, which is how a watch ends
			}
		}
	}
	return nil
}
