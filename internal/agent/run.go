package agent

import (
	"context"
	"fmt"

	"cdg/internal/agent/catalog"
	"cdg/internal/proc"
)

// Run runs the turn to its end. The turn's callbacks never overlap, except that Ask runs beside the others, and none is
// called after Run returns.
func Run(ctx context.Context, t Turn) Outcome {
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	if len(t.Agent.Command) == 0 {
		return failed("cannot start %s: it has no command", t.Agent.Name)
	}
	if err := catalog.CheckMode(t.Agent.Protocol, t.Agent.Mode); err != nil {
		return failed("cannot start %s: %v", t.Agent.Name, err)
	}
	t.fillCallbacks()

	c := &conversation{turn: t}
	var out Outcome
	switch t.Agent.Protocol {
	case catalog.Text:
		return runText(ctx, t)
	case catalog.Claude:
		out = c.run(ctx, newClaude(c))
	case catalog.Codex:
		defer watchMountPoints(t.Dir)()
		out = c.run(ctx, newCodex(c))
	case catalog.ACP:
		out = c.run(ctx, newACP(c))
	default:
		return failed("cannot start %s: %q is not a protocol", t.Agent.Name, t.Agent.Protocol)
	}
	if !c.versionSeen && (out.Ending == Failed || out.Ending == NoResult) {
		out = blameVersion(ctx, t, out)
	}
	return out
}

// HasSession reports whether a later turn can continue an earlier one. An ACP agent that can't load a session ends such
// a turn with NoSession.
func HasSession(p catalog.Protocol) bool { return p != catalog.Text }

// TakesMessages reports whether Turn.Messages reaches the agent. An ACP agent gets them when it has finished its prompt.
func TakesMessages(p catalog.Protocol) bool { return p != catalog.Text }

func (t *Turn) fillCallbacks() {
	if t.OnSession == nil {
		t.OnSession = func(string) error { return nil }
	}
	if t.OnText == nil {
		t.OnText = func(string) {}
	}
	if t.OnActivity == nil {
		t.OnActivity = func() {}
	}
	if t.OnUsage == nil {
		t.OnUsage = func(Usage) {}
	}
	if t.Ask == nil {
		t.Ask = func(context.Context, Request) Answer { return Answer{Text: "Nobody is here to ask. Go on without it."} }
	}
}

func (t *Turn) command(args ...string) proc.Command {
	return proc.Command{Args: append(append([]string(nil), t.Agent.Command...), args...), Dir: t.Dir, Env: t.Env, Token: t.Token}
}

func failed(format string, args ...any) Outcome {
	return Outcome{Ending: Failed, Diagnostic: fmt.Sprintf(format, args...)}
}

func interrupted(ctx context.Context) Outcome {
	return Outcome{Ending: Interrupted, Diagnostic: context.Cause(ctx).Error()}
}

// statusEnding is the meaning of an HTTP status from a model's API.
func statusEnding(status int) Ending {
	switch {
	case status == 401 || status == 403:
		return Unauthorized
	case status == 429:
		return UsageLimit
	case status == 408 || status >= 500 && status < 600:
		return APIError
	}
	return Failed
}
