package stage

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"cdg/internal/agent"
	"cdg/internal/plain"
	"cdg/internal/run"
)

// maxMessage bounds the part of an agent's last message that is stored. The log has all of it.
const maxMessage = 16 << 10

// execute has the agent work, or the command run, and checkpoints the result however that ends.
func (j *job) execute() error {
	if j.remote() {
		return j.executeRemotely()
	}
	w := &j.Work
	var failure error
	if w.Executed != j.Job.Token {
		if j.Again {
			// What the agent of a dead engine wrote is safe before the next one can overwrite it.
			if _, err := j.rescue(); err != nil {
				return err
			}
			if err := j.ws.Unwedge(w.Branch); err != nil {
				return err
			}
		}
		w.Output, w.Report = "", ""
		if failure = j.work(); failure == nil {
			w.Executed = j.Job.Token
			failure = j.save()
		}
	}
	err := j.capture()
	if _, held := errors.AsType[*run.Hold](err); held && failure != nil && j.ws != nil {
		return failure
	}
	return cmp.Or(err, failure)
}

func (j *job) work() error {
	if j.Spec.Run != "" {
		return j.runCommand()
	}
	w := &j.Work
	if w.Session.Agent != j.Agent.Name {
		w.Session = run.Session{Agent: j.Agent.Name}
	}
	out, err := j.turn(j.executorTurn())
	if errors.Is(err, errNoSession) {
		j.logf("The session can't be continued, so a new one starts with the task and the handoff")
		w.Session = run.Session{Agent: j.Agent.Name}
		out, err = j.turn(j.executorTurn())
	}
	w.Message, w.Denials = excerpt(out.Message), nil
	for _, denial := range out.Denials[:min(len(out.Denials), run.MaxListed)] {
		w.Denials = append(w.Denials, plain.Line(denial, 300))
	}
	return err
}

func (j *job) executorTurn() turnRequest {
	req := turnRequest{role: run.Executor, agent: j.Agent, session: &j.Work.Session, prompt: j.Prompt}
	if j.whole() {
		req.role = run.Conflicts
	}
	switch {
	case j.Work.Session.ID != "":
		req.prompt = cmp.Or(j.FollowUp, "Go on with the task, and finish it.")
	case j.FollowUp != "":
		req.prompt = strings.TrimRight(j.Prompt, "\n") + "\n\n" + j.FollowUp + "\n"
	}
	return req
}

func excerpt(text string) string {
	kept := plain.NewExcerpt(maxMessage/2, maxMessage/2)
	_, _ = kept.Write([]byte(text))
	return strings.TrimSpace(kept.String())
}

func (j *job) runCommand() error {
	number, err := j.beginAttempt(run.Executor, "")
	if err != nil {
		return err
	}
	result, err := j.shell(j.Spec.Run, string(run.Executor), j.Spec.Timeout, number)
	a := j.attempt()
	a.Ended, a.Ending, j.Work.Message = time.Now(), agent.Failed, result.summary
	switch {
	case err != nil:
		a.Ending = agent.Interrupted
		return err
	case result.timeout > 0:
		return hold(run.Timeout, "the command %s", result)
	case result.code != 0:
		return hold(run.AgentFailed, "the command failed: %s", result)
	}
	a.Ending = agent.Succeeded
	return nil
}
