package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/run"
)

// turnRequest is one start of an agent.
type turnRequest struct {
	role   run.Stage
	agent  catalog.Agent
	prompt string
	// session, if set, is continued if it has an id, and is kept up to date.
	session *run.Session
}

// beginAttempt records an attempt, and returns the variable that tells it its number.
func (j *job) beginAttempt(role run.Stage, name string) (string, error) {
	w := &j.Work
	j.endAttempts()
	w.Attempts = append(w.Attempts, run.Attempt{Stage: role, Agent: name, Started: time.Now()})
	if err := j.host.Log(fmt.Sprintf("Starting %s (%s, attempt %d)", cmp.Or(name, j.Spec.Run), role, w.Count(role))); err != nil {
		return "", err
	}
	return fmt.Sprint("CDG_ATTEMPT=", w.Count(role)), j.save()
}

func (j *job) attempt() *run.Attempt { return &j.Work.Attempts[len(j.Work.Attempts)-1] }

// turn runs an agent in the workspace. Anything but its own word of success is an error.
func (j *job) turn(req turnRequest) (agent.Outcome, error) {
	number, err := j.beginAttempt(req.role, req.agent.Name)
	if err != nil {
		return agent.Outcome{}, err
	}
	session := cmp.Or(req.session, &run.Session{})
	spent := session.Spent
	ctx, cancel := context.WithCancelCause(j.stop)
	defer cancel(nil)
	watch := newWatchdog(j.Spec.Timeout, j.Spec.SilenceTimeout, cancel)
	defer watch.pause()
	output := &relay{host: j.host, end: cancel}

	count := func(u agent.Usage) { j.attempt().Usage, session.Spent = u, spent.Plus(u) }
	t := agent.Turn{
		Agent: req.agent, Dir: j.ws.Dir, Env: append(j.environment(string(req.role)), number), Token: j.Job.Token,
		Prompt: req.prompt, Session: session.ID, Spent: spent, ReadOnly: req.role == run.Reporter, Messages: j.host.Messages(),
		OnActivity: watch.heard,
		OnSession: func(id string) error {
			session.ID, j.attempt().Session = id, id
			return j.save()
		},
		OnText: func(text string) {
			watch.heard()
			output.log(text)
		},
		OnUsage: func(u agent.Usage) {
			count(u)
			_ = j.save() // if that fails, the engine is leaving and has ended ctx
		},
	}
	if !j.Setting.Unattended && req.role != run.Reporter {
		t.Ask = func(ctx context.Context, r agent.Request) agent.Answer {
			watch.pause()
			defer watch.resume()
			return j.host.Ask(ctx, r)
		}
	}
	j.ws.Touched()
	out := agent.Run(ctx, t)
	if out.Usage.Tokens() != nil || out.Usage.USD != nil {
		count(out.Usage)
	}
	j.attempt().Ended, j.attempt().Ending = time.Now(), out.Ending
	return out, cmp.Or(j.failure(ctx, req.agent, out), output.err)
}

var errNoSession = errors.New("the session is gone")

func (j *job) failure(ctx context.Context, a catalog.Agent, out agent.Outcome) error {
	h := hold(run.AgentFailed, "%s", out.Diagnostic)
	switch out.Ending {
	case agent.Succeeded:
		return nil
	case agent.Interrupted:
		return cmp.Or(j.stop.Err(), context.Cause(ctx), error(h))
	case agent.NoSession:
		return errNoSession
	case agent.UsageLimit:
		h.Reason, h.Agent, h.RetryAt = run.UsageLimit, a.Name, out.ResetsAt
	case agent.APIError, agent.Unauthorized:
		h.Reason, h.Passing = run.APIError, out.Ending == agent.APIError
	case agent.NoResult:
		h.Reason = run.SessionEnded
	case agent.Unsupported:
		h.Reason = run.VersionUnsupported
	}
	return h
}
