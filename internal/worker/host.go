package worker

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"cdg/internal/agent"
	"cdg/internal/proc"
	"cdg/internal/remote"
	"cdg/internal/run"
)

const (
	// maxEntry and maxBatch bound a report. Even as JSON escapes, it stays under Temporal's 2 MB.
	maxEntry = 64 << 10
	maxBatch = 128 << 10
	// maxUnsent is how much log is held for an engine that is slow or away. Past it, the agent's output waits.
	maxUnsent = 8 << 20
)

// host is a job's link to its engine. Only a question ever waits for the engine.
type host struct {
	*attempt
	messages chan string
	// news holds a value when there is something to report.
	news    chan struct{}
	hangUp  context.CancelFunc
	listens bool
	// pushed is the latest checkpoint, and failing says that the try after it failed.
	pushed  run.Work
	failing bool

	mu       sync.Mutex
	work     run.Work
	lines    remote.Lines
	unsent   int
	question *remote.Question
	answer   chan agent.Answer
	got      []string
}

func newHost(a *attempt, order run.Order) *host {
	ctx, hangUp := context.WithCancel(context.Background())
	h := &host{
		attempt: a, messages: make(chan string, 16), news: make(chan struct{}, 1), hangUp: hangUp,
		work: order.Work.Copy(), listens: agent.TakesMessages(order.Agent.Protocol),
	}
	go h.keepReporting(ctx)
	return h
}

// close ends the reports, and returns the lines that are left.
func (h *host) close() remote.Lines {
	h.hangUp()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lines
}

func (h *host) change(apply func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	apply()
	select {
	case h.news <- struct{}{}:
	default:
	}
}

// Save implements stage.Host.
func (h *host) Save(w run.Work) error {
	h.change(func() { h.work = w.Copy() })
	return nil
}

// Log implements stage.Host.
func (h *host) Log(text string) error {
	for h.full() && pause(h.stop, 20*time.Millisecond) {
	}
	h.change(func() {
		for _, entry := range entries(text) {
			h.lines.Log, h.unsent = append(h.lines.Log, entry), h.unsent+weight(entry)
		}
	})
	return nil
}

func (h *host) full() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.unsent > maxUnsent
}

// Messages implements stage.Host.
func (h *host) Messages() <-chan string { return h.messages }

// Ask implements stage.Host.
func (h *host) Ask(ctx context.Context, request agent.Request) agent.Answer {
	size := len(request.Tool) + len(request.Detail)
	for _, option := range request.Options {
		size += weight(option)
	}
	if size > maxBatch {
		return agent.Answer{Text: "That request is too large to be shown to a person. Make it in smaller steps."}
	}
	answers := make(chan agent.Answer, 1)
	h.change(func() { h.question, h.answer = &remote.Question{ID: proc.NewToken(), Request: request}, answers })
	defer h.change(func() { h.question = nil })
	select {
	case answer := <-answers:
		return answer
	case <-ctx.Done():
		return agent.Answer{}
	}
}

// Pace implements stage.Worker.
func (h *host) Pace() time.Duration { return h.Options.Checkpoint }

// Checkpoint implements stage.Worker.
func (h *host) Checkpoint(commit, head string) {
	h.mu.Lock()
	w := portable(h.work.Copy())
	h.mu.Unlock()
	tree, err := h.clone.repo.TreeOf(commit)
	w.Checkpoint, w.Head, w.Tree, w.Executed = commit, head, tree, ""
	if err == nil && !reflect.DeepEqual(w, h.pushed) {
		if _, err = h.deliver(h.stop, remote.Parcel{Outcome: run.Outcome{Work: w}}); err == nil {
			h.pushed = w
		}
	}
	if err != nil && h.stop.Err() == nil && !h.failing {
		_ = h.Log("Cannot push a checkpoint, so for now the work is on " + h.Name + " alone: " + err.Error())
	}
	h.failing = err != nil
}

func (h *host) keepReporting(ctx context.Context) {
	const gather = 200 * time.Millisecond
	for behind := false; behind || pause(ctx, gather); {
		if behind = h.report(ctx); behind {
			continue
		}
		// Mail comes only with a reply, and a new engine knows only what it is told.
		idle := 5 * time.Second
		if h.mu.Lock(); h.listens || h.question != nil || len(h.lines.Log) > 0 {
			idle = 800 * time.Millisecond
		}
		h.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-h.news:
		case <-time.After(idle):
		}
	}
}

// report makes one call, and says whether another should follow at once.
func (h *host) report(ctx context.Context) bool {
	h.mu.Lock()
	n, size := 0, 0
	for ; n < len(h.lines.Log) && size+weight(h.lines.Log[n]) <= maxBatch; n++ {
		size += weight(h.lines.Log[n])
	}
	r := remote.Report{
		Attempt: h.number, Lines: remote.Lines{From: h.lines.From, Log: h.lines.Log[:n]},
		Worker: h.Name, Session: h.work.Session, Attempts: h.work.Attempts, Question: h.question, Got: h.got,
	}
	h.mu.Unlock()

	mail, err := h.call(ctx, r)
	if err != nil {
		return false
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.lines, h.unsent = remote.Lines{From: r.From + n, Log: h.lines.Log[n:]}, h.unsent-size
	delivered := false
	for _, m := range mail {
		if !slices.Contains(h.got, m.ID) && h.take(m) {
			h.got, delivered = append(h.got[max(0, len(h.got)-8):], m.ID), true
		}
	}
	return delivered || h.unsent > maxBatch/2
}

func (h *host) take(m remote.Mail) bool {
	if m.Answer != nil {
		if h.question != nil && h.question.ID == m.ID {
			h.answer <- *m.Answer
		}
		return true
	}
	select {
	case h.messages <- m.Text:
		return true
	default:
		return false
	}
}
