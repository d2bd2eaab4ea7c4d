package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cdg/internal/plain"
)

// maxDenials is how many denials an Outcome lists.
const maxDenials = 100

// approvals is the agent's open requests. They go to Turn.Ask one at a time, while its output is still read.
type approvals struct {
	open   []*approval
	asked  *approval // the one that Turn.Ask has
	answer chan Answer
	cancel context.CancelFunc
	closed bool // nothing more is asked
}

type approval struct {
	id      string // the agent's name for the request
	request Request
	reply   func(Answer)
}

// ask queues a request. Unless it is withdrawn first, reply is called with the answer.
func (c *conversation) ask(id string, r Request, reply func(Answer)) {
	switch {
	case c.turn.ReadOnly && !r.Question:
		c.settle(&approval{id, r, reply}, Answer{Text: "You may only read here."})
	case len(c.approvals.open) >= maxBacklog:
		c.end(Failed, fmt.Sprintf("%s has more than %d requests open", c.turn.Agent.Name, maxBacklog))
	default:
		c.approvals.open = append(c.approvals.open, &approval{id, r, reply})
	}
}

// askQuestions asks each in turn. It stops at the first that gets no answer, and gives reply that refusal.
func (c *conversation) askQuestions(id string, questions []question, reply func(answers []string, refusal *Answer)) {
	var answers []string
	var next func()
	next = func() {
		if len(answers) == len(questions) {
			reply(answers, nil)
			return
		}
		q := questions[len(answers)]
		r := Request{Question: true, Detail: q.Question}
		for _, option := range q.Options {
			r.Options = append(r.Options, option.Label)
		}
		c.ask(id, r, func(a Answer) {
			if !a.Allow {
				reply(answers, &a)
				return
			}
			answers = append(answers, a.toQuestion())
			next()
		})
	}
	next()
}

// question has the same form in Claude Code and Codex.
type question struct {
	ID       string
	Question string
	Options  []struct{ Label string }
}

func (c *conversation) askNext(ctx context.Context) {
	a := &c.approvals
	if a.closed || a.asked != nil || len(a.open) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	request, answer, ask := a.open[0].request, make(chan Answer, 1), c.turn.Ask
	a.asked, a.answer, a.cancel = a.open[0], answer, cancel
	go func() {
		defer cancel()
		answer <- ask(ctx, request)
	}()
}

func (c *conversation) answered(ctx context.Context, d dialect, answer Answer) {
	a := &c.approvals
	asked := a.asked
	a.asked, a.answer = nil, nil
	// What Ask returns because its context has ended is nobody's answer.
	if len(a.open) > 0 && a.open[0] == asked && ctx.Err() == nil {
		a.open = a.open[1:]
		c.settle(asked, answer)
		// No protocol has room for a word in an approval.
		if answer.Allow && answer.Text != "" && !asked.request.Question {
			c.say("From a person: " + answer.Text)
			d.steer(answer.Text)
		}
	}
}

func (c *conversation) settle(a *approval, answer Answer) {
	r := a.request
	switch {
	case r.Question && answer.Allow:
		c.say("Question: " + r.Detail + "\nAnswer: " + answer.Text)
	case r.Question:
		c.say("Question: " + r.Detail + "\nNot answered.")
	case answer.Allow:
		c.say("Approved " + r.summary())
	default:
		c.denied(r)
	}
	a.reply(answer)
}

// denied records a denial, once however many ways it is reported. An agent reports what an interrupt cut short as
// denied too, which nobody did.
func (c *conversation) denied(r Request) {
	if text := r.summary(); !c.approvals.closed && len(c.out.Denials) < maxDenials && !slices.Contains(c.out.Denials, text) {
		c.out.Denials = append(c.out.Denials, text)
		c.say("Denied " + text)
	}
}

func (r Request) summary() string { return plain.Line(r.Tool+": "+r.Detail, 200) }

// withdraw drops a request that the agent no longer needs answered.
func (a *approvals) withdraw(id string) {
	a.open = slices.DeleteFunc(a.open, func(open *approval) bool { return open.id == id })
	if a.asked != nil && a.asked.id == id {
		a.cancel()
	}
}

// close asks nothing more, and waits for Turn.Ask to return.
func (a *approvals) close() {
	if a.asked != nil {
		a.cancel()
		<-a.answer
	}
	a.asked, a.answer, a.closed = nil, nil, true
}

// toQuestion is what the agent is told in reply to a question.
func (a Answer) toQuestion() string {
	if !a.Allow {
		return a.refusal()
	}
	return cmp.Or(a.Text, "Use your own judgment.")
}

// refusal is what the agent is told of a denial.
func (a Answer) refusal() string {
	return "Your request was denied: " + cmp.Or(a.Text, "go on without it.")
}
