package remote

import (
	"context"
	"reflect"

	"cdg/internal/run"
)

// asking is a worker's question that has been put to a person.
type asking struct {
	id     string
	cancel context.CancelFunc
	done   chan struct{}
}

// hear takes a report, unless it is from a worker that has lost the job.
func (j *Job) hear(h *helper, r Report) error {
	if r.Attempt < j.attempt {
		return nil
	}
	if r.Unable != "" {
		return j.wait(r.Unable)
	}
	if err := j.log(r.Attempt, r.Lines); err != nil {
		return err
	}
	if progress := (run.Work{Worker: r.Worker, Session: r.Session, Attempts: r.Attempts}); !reflect.DeepEqual(progress, j.progress) {
		if j.progress = progress; j.Host.Save(progress) != nil {
			return nil //nolint:nilerr // the engine is leaving
		}
	}
	if j.asking != nil && (r.Question == nil || r.Question.ID != j.asking.id) {
		j.withdraw()
	}
	if j.asking == nil && r.Question != nil {
		j.ask(h, *r.Question)
	}
	return nil
}

func (j *Job) log(attempt int, lines Lines) error {
	if attempt != j.attempt {
		j.attempt, j.logged = attempt, 0
	}
	for i, text := range lines.Log {
		if n := lines.From + i; n >= j.logged {
			if err := j.Host.Log(text); err != nil {
				return err
			}
			j.logged = n + 1
		}
	}
	return nil
}

// wait shows why the job isn't moving.
func (j *Job) wait(why string) error {
	if why == j.progress.Waiting {
		return nil
	}
	if j.progress.Waiting = why; why != "" {
		if err := j.Host.Log("Waiting: " + why); err != nil {
			return err
		}
	}
	return j.Host.Save(j.progress)
}

func (j *Job) ask(h *helper, q Question) {
	ctx, cancel := context.WithCancel(j.Stop)
	a := &asking{q.ID, cancel, make(chan struct{})}
	j.asking = a
	go func() {
		defer close(a.done)
		// An engine that is leaving has no answer, and the next one is asked again.
		if answer := j.Host.Ask(ctx, q.Request); ctx.Err() == nil && j.Leaving.Err() == nil {
			h.send(Command{Token: j.ticket.Token, Mail: &Mail{ID: q.ID, Answer: &answer}})
		}
	}()
}

func (j *Job) withdraw() {
	if j.asking != nil {
		j.asking.cancel()
		<-j.asking.done
		j.asking = nil
	}
}
