package engine

import (
	"context"
	"os"
	"time"

	"cdg/internal/agent"
	"cdg/internal/crashpoint"
	"cdg/internal/logfile"
	"cdg/internal/run"
	"cdg/internal/stage"
)

func (e *engine) start(effect run.Effect) {
	switch effect := effect.(type) {
	case run.Order:
		e.startJob(effect)
	case run.Interrupt:
		if j := e.jobs[effect.Ref]; j != nil {
			j.interrupt()
		}
	case run.Reply:
		if j := e.jobs[effect.Ref]; j != nil {
			j.answers <- effect.Answer
		}
	case run.Wake:
		// A timer stands still while the machine sleeps, so the clock is read again every minute.
		e.alarm.Reset(min(time.Until(effect.At.Round(0)), time.Minute))
	case run.Notice:
		e.notify(effect)
	}
}

func (l *live) environment() []string {
	if l.env == nil {
		return os.Environ()
	}
	return l.env
}

// sharedRunner counts the jobs that use a runner, so that a run that only waits holds no process.
type sharedRunner struct {
	*stage.Runner
	jobs int
}

// job is a running job's link to the engine.
type job struct {
	engine    *engine
	ref       run.Ref
	log       *logfile.Writer
	interrupt context.CancelFunc
	answers   chan agent.Answer
	messages  chan string
}

func (e *engine) startJob(order run.Order) {
	l := e.runs[order.Run]
	if l.runner == nil {
		l.runner = &sharedRunner{Runner: stage.NewRunner(e.project, l.environment(), e.token, &l.memory)}
	}
	runner := l.runner
	runner.jobs++
	ctx, cancel := context.WithCancel(e.leaving)
	j := &job{e, order.Ref, l.log, cancel, make(chan agent.Answer, 1), make(chan string, 16)}
	e.jobs[order.Ref] = j
	e.effects.Go(func() {
		defer cancel()
		crashpoint.Within(order.Job.Token)
		outcome := runner.Do(ctx, order, j)

		e.mu.Lock()
		delete(e.jobs, order.Ref)
		_, _ = e.apply(run.Ended{Ref: order.Ref, Outcome: outcome}, nil) // on an error the engine is leaving, and the next one repeats the job
		runner.jobs--
		unused := runner.jobs == 0
		if unused && l.runner == runner {
			l.runner = nil
		}
		e.mu.Unlock()
		if unused {
			runner.Close()
			l.link.Rest()
		}
	})
}

// Save implements stage.Host.
func (j *job) Save(work run.Work) error {
	return j.engine.handle(run.Progress{Ref: j.ref, Work: work.Copy()})
}

// Log implements stage.Host.
func (j *job) Log(text string) error {
	defer crashpoint.At("line logged")
	return j.log.Print(j.ref.Task, text)
}

// Messages implements stage.Host.
func (j *job) Messages() <-chan string { return j.messages }

// Ask implements stage.Host.
func (j *job) Ask(ctx context.Context, request agent.Request) agent.Answer {
	if j.engine.handle(run.Asked{Ref: j.ref, Request: &request}) != nil {
		return agent.Answer{}
	}
	select {
	case answer := <-j.answers:
		return answer
	case <-ctx.Done():
	}
	_ = j.engine.handle(run.Asked{Ref: j.ref})
	// An answer that came just too late must not be taken for that of the next request.
	select {
	case <-j.answers:
	default:
	}
	return agent.Answer{}
}
