package agent

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"cdg/internal/plain"
	"cdg/internal/proc"
)

// exitUsageLimit is EX_TEMPFAIL.
const exitUsageLimit = 75

// runText runs a plain command, whose exit code is all that it has for an event.
func runText(ctx context.Context, t Turn) Outcome {
	message, complaint := newMessage(), newComplaint()
	outLines, errLines := plain.NewLineWriter(t.OnText), plain.NewLineWriter(t.OnText)
	var mu sync.Mutex
	exit, err := proc.Run(ctx, t.command(), strings.NewReader(t.Prompt),
		&textStream{&mu, t.OnActivity, io.MultiWriter(message, outLines)},
		&textStream{&mu, t.OnActivity, io.MultiWriter(complaint, errLines)})
	_, _ = outLines.Close(), errLines.Close()

	var out Outcome
	switch {
	case err != nil && ctx.Err() != nil:
		out = interrupted(ctx)
	case err != nil:
		out = failed("%v", err)
	case exit == 0:
		out.Ending = Succeeded
	default:
		out = failed("%s", withComplaint(fmt.Sprintf("%s exited with code %d", t.Agent.Name, exit), complaint))
		if exit == exitUsageLimit {
			out.Ending = UsageLimit
		}
	}
	out.Message = strings.TrimSpace(message.String())
	return out
}

// textStream takes one output of a command. The lock, shared with the other output, keeps the callbacks from overlapping.
type textStream struct {
	mu         *sync.Mutex
	onActivity func()
	to         io.Writer
}

func (s *textStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onActivity()
	return s.to.Write(p)
}

// newMessage keeps as much as an Outcome has room for, of a message that comes in pieces.
func newMessage() *plain.Excerpt { return plain.NewExcerpt(112<<10, 16<<10) }

// newComplaint keeps as much of an agent's standard error as a diagnostic has room for.
func newComplaint() *plain.Excerpt { return plain.NewExcerpt(500, 1500) }

func withComplaint(diagnostic string, complaint *plain.Excerpt) string {
	if text := strings.TrimSpace(complaint.String()); text != "" {
		return diagnostic + ": " + text
	}
	return diagnostic
}
