// Package tui is the terminal dashboard. It shows what api returns, and turns keys into its calls.
//
// It uses Bubble Tea without Lip Gloss and Bubbles, whose initialisers would run in every command: the first reads terminfo
// and starts  tmux info,  and the text fields of the second search the PATH for clipboard programs.
package tui

import (
	"context"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"cdg/internal/api"
)

// Options says what to show first, and where.
type Options struct {
	// Workflow may be empty, for the head of the queue.
	Workflow string
	In, Out  *os.File
	Env      []string
	Coloured bool
}

// leastPause lies between two reads of a busy run, so that the dashboard leaves the processor to it.
const leastPause = 20 * time.Millisecond

// Run shows the dashboard until the person quits or ctx ends. Runs go on.
func Run(ctx context.Context, c *api.Client, o Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	m := &model{ctx: ctx, client: c, focus: onGraph, name: o.Workflow}
	first := m.read(true)()
	if got := first.(loaded); o.Workflow != "" && got.problem != nil {
		return got.problem
	}
	profile := colorprofile.Ascii
	if o.Coloured {
		profile = colorprofile.ANSI
	}
	program := tea.NewProgram(m, tea.WithInput(o.In), tea.WithOutput(o.Out), tea.WithEnvironment(o.Env),
		tea.WithColorProfile(profile), tea.WithoutSignalHandler(), tea.WithFPS(120))
	m.send, m.first = program.Send, first
	go func() {
		for range c.Watch(ctx) {
			program.Send(changed{})
			time.Sleep(leastPause)
		}
		program.Quit()
	}()
	_, err := program.Run()
	return err
}
