package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"cdg/internal/plain"
	"cdg/internal/proc"
)

const (
	// exitGrace is how long an agent has to save its session and exit, once its turn has ended.
	exitGrace = 2 * time.Second
	// interruptGrace is how long it has for all of that when it is interrupted.
	interruptGrace = time.Second
	// maxBacklog bounds whatever an agent can make pile up: unread input, open requests, unfinished tool calls.
	maxBacklog = 1000
)

// dialect is one protocol. Its methods run on the conversation's goroutine, and end the turn through it.
type dialect interface {
	command() proc.Command
	begin()
	// handle takes a JSON object. An error means that the stream is malformed.
	handle(event []byte) error
	steer(text string)
	// interrupt asks the agent to stop, and reports whether an answer is worth waiting for.
	interrupt() bool
}

type object = map[string]any

// conversation is a turn with an agent that reads and writes one JSON object a line.
type conversation struct {
	turn Turn
	out  Outcome // its Ending is empty until the turn ends

	input       chan []byte
	approvals   approvals
	versionSeen bool
}

func (c *conversation) run(ctx context.Context, d dialect) Outcome {
	p, err := proc.Start(d.command())
	if err != nil {
		return failed("%v", err)
	}
	c.input = make(chan []byte, maxBacklog)
	events, stop, complaint := make(chan event), make(chan struct{}), newComplaint()
	var pumps sync.WaitGroup
	pumps.Go(func() { feed(p.Stdin, c.input) })
	pumps.Go(func() { pump(p.Stdout, events, stop) })
	pumps.Go(func() { _, _ = io.Copy(complaint, p.Stderr) })

	d.begin()
	c.listen(ctx, d, events, p)
	c.approvals.close()
	grace := exitGrace
	if c.out.Ending == "" && ctx.Err() != nil {
		deadline := time.Now().Add(interruptGrace)
		if d.interrupt() {
			patience, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
			c.turn.Messages = nil
			c.listen(patience, d, events, p)
			cancel()
		}
		stopped := interrupted(ctx)
		c.out.Ending, c.out.Diagnostic, c.out.ResetsAt = stopped.Ending, stopped.Diagnostic, time.Time{}
		grace = time.Until(deadline)
	}

	close(stop)
	close(c.input)
	select {
	case <-p.Exited():
	case <-time.After(grace):
	}
	survivors := p.Survivors()
	pumps.Wait()

	switch {
	case survivors != nil:
		c.out.Ending, c.out.Diagnostic = Failed, survivors.Error()
	case c.out.Ending == "":
		c.end(NoResult, withComplaint(fmt.Sprintf("%s exited with code %d and no result", c.turn.Agent.Name, p.ExitCode()), complaint))
	}
	c.out.Message = strings.TrimSpace(plain.Text(c.out.Message))
	return c.out
}

// listen handles what happens until the turn, the output or ctx ends.
func (c *conversation) listen(ctx context.Context, d dialect, events <-chan event, p *proc.Process) {
	exited := p.Exited()
	for c.out.Ending == "" && ctx.Err() == nil {
		c.askNext(ctx)
		select {
		case ev := <-events:
			if !c.receive(d, ev) {
				return
			}
		case answer := <-c.approvals.answer:
			c.answered(ctx, d, answer)
		case text, ok := <-c.turn.Messages:
			if !ok {
				c.turn.Messages = nil
				continue
			}
			d.steer(text)
		case <-exited:
			// Its output ends only when its background children let go of the pipe.
			exited = nil
			p.End()
		case <-ctx.Done():
		}
	}
}

// receive handles one event, and reports whether more can follow.
func (c *conversation) receive(d dialect, ev event) bool {
	if errors.Is(ev.err, io.EOF) || errors.Is(ev.err, io.ErrUnexpectedEOF) {
		return false
	}
	c.turn.OnActivity()
	if ev.cut > 0 {
		c.say(fmt.Sprintf("[… %d bytes cut from a long event]", ev.cut))
	}
	if ev.err == nil {
		ev.err = d.handle(ev.data)
	}
	if ev.err != nil {
		c.end(Failed, fmt.Sprintf("cannot read the output of %s: %v", c.turn.Agent.Name, ev.err))
	}
	return ev.err == nil
}

// pump sends events until an error or stop. It reads on, so that a full pipe doesn't keep the agent from exiting.
func pump(r io.Reader, events chan<- event, stop <-chan struct{}) {
	defer func() { _, _ = io.Copy(io.Discard, r) }()
	for reader := newEventReader(r); ; {
		ev := reader.next()
		select {
		case events <- ev:
		case <-stop:
			return
		}
		if ev.err != nil {
			return
		}
	}
}

// feed ignores write errors: the agent's output says why it stopped reading.
func feed(w io.WriteCloser, lines <-chan []byte) {
	for line := range lines {
		_, _ = w.Write(line)
	}
	_ = w.Close()
}

// send never blocks, since the agent may be waiting for its output to be read.
func (c *conversation) send(message object) {
	line, err := json.Marshal(message)
	if err != nil {
		c.end(Failed, fmt.Sprintf("cannot write to %s: %v", c.turn.Agent.Name, err))
		return
	}
	select {
	case c.input <- append(line, '\n'):
	default:
		c.end(Failed, c.turn.Agent.Name+" has stopped reading its input")
	}
}

// end ends the turn. The first ending stands.
func (c *conversation) end(ending Ending, diagnostic string) {
	if c.out.Ending == "" {
		c.out.Ending, c.out.Diagnostic = ending, excerpt(diagnostic)
	}
}

// recordSession reports whether the turn may go on.
func (c *conversation) recordSession(id string) bool {
	if id == "" {
		c.end(Failed, c.turn.Agent.Name+" gave its session no id")
	} else if err := c.turn.OnSession(id); err != nil {
		c.end(Failed, fmt.Sprintf("cannot record the session: %v", err))
	}
	return c.out.Ending == ""
}

func (c *conversation) setUsage(u Usage) {
	before := c.out.Usage
	c.out.Usage = u
	if grew(before.Tokens(), u.Tokens()) || grew(before.USD, u.USD) {
		c.turn.OnUsage(u)
	}
}

func grew[T int64 | float64](before, after *T) bool {
	return after != nil && (before == nil || *after > *before)
}

// remember sets a key that the agent chose, unless the map is full.
func remember[K comparable, V any](m map[K]V, key K, value V) {
	if _, known := m[key]; known || len(m) < maxBacklog {
		m[key] = value
	}
}
