package agent

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// probe is a turn that records what it is told.
type probe struct {
	Turn
	t        testing.TB
	log      strings.Builder
	session  string
	requests []Request
	reported Usage
}

func newProbe(t testing.TB, turn Turn) *probe {
	p := &probe{Turn: turn, t: t}
	p.OnText = func(text string) { p.log.WriteString(text + "\n") }
	p.OnUsage = func(u Usage) { p.reported = u }
	p.OnSession = func(id string) error {
		p.session = id
		return nil
	}
	return p
}

func (p *probe) answer(a Answer) {
	p.Ask = func(_ context.Context, r Request) Answer {
		p.requests = append(p.requests, r)
		return a
	}
}

func (p *probe) run(prompt string, want Ending) Outcome {
	p.t.Helper()
	return p.runUntil(p.t.Context(), prompt, want)
}

func (p *probe) runUntil(ctx context.Context, prompt string, want Ending) Outcome {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	p.Prompt = prompt
	out := Run(ctx, p.Turn)
	if out.Ending != want || (out.Diagnostic == "") != (want == Succeeded) {
		p.t.Fatalf("the turn ended as %s (%s), want %s; its log:\n%s", out.Ending, out.Diagnostic, want, excerpt(p.log.String()))
	}
	return out
}

// file is the content of a file in the agent's folder, or "absent".
func (p *probe) file(name string) string {
	data, err := os.ReadFile(filepath.Join(p.Dir, name))
	if err != nil {
		return "absent"
	}
	return string(data)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func contains(t testing.TB, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, excerpt(got))
		}
	}
}

// tokens is input and output, with -1 for unknown.
func tokens(u Usage) [2]int64 {
	both := [2]int64{-1, -1}
	for i, n := range []*int64{u.InputTokens, u.OutputTokens} {
		if n != nil {
			both[i] = *n
		}
	}
	return both
}
