package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"cdg/internal/agent"
	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
)

const (
	// mostStops is how many stopped tasks a report on a workflow explains, and mostLines how much it quotes for each.
	mostStops = 10
	mostLines = 16
)

// stops explains each task of a workflow that isn't moving.
func (p *printer) stops(w *api.Workflow) {
	stopped := slices.DeleteFunc(slices.Clone(allTasks(w)), func(t api.Task) bool { return !t.WaitsForPerson && t.RetryAt.IsZero() })
	for i := range stopped[:min(len(stopped), mostStops)] {
		p.printf("\n")
		p.stop(w, &stopped[i])
	}
	if more := len(stopped) - mostStops; more > 0 {
		p.printf("\nAnd %d more.\n", more)
		p.hints(api.Hint{Text: "To see them all", Command: "cdg inbox"})
	}
}

// stop says why a task isn't moving, and what to run next.
func (p *printer) stop(w *api.Workflow, t *api.Task) {
	who, now := bold.of(subject(w, t)), state(t.Status)
	cause, more, _ := strings.Cut(strings.TrimSpace(plain.Text(t.Diagnostic)), "\n")
	if failed := slices.DeleteFunc(slices.Clone(t.Checks), func(c run.CheckResult) bool { return !c.Failed() }); t.Reason == string(run.CheckFailed) && len(failed) > 0 {
		cause, more = failures(failed)
	} else {
		more = ends(more)
	}
	switch {
	case t.Request != nil:
		p.request(w, t)
	case now.text == onHold:
		p.printf("%s is %s (%s): %s\n", who, now.colour.of("on hold"), t.Reason, sentence(cause))
	case now.text == done && t.Reason != "":
		p.printf("%s %s (%s): %s\n", who, now.colour.of("waits for a verdict"), t.Reason, sentence(cause))
	case now.text == done:
		p.printf("%s is done, and %s.\n", who, now.colour.of("waits for a verdict"))
	default:
		p.printf("%s is %s.\n", who, now)
	}
	p.block(4, more)
	if !t.RetryAt.IsZero() {
		p.printf("  The next try is at %s.\n", moment(t.RetryAt))
	}
	p.hints(t.Next...)
}

func failures(failed []run.CheckResult) (cause, output string) {
	var causes, outputs []string
	for _, c := range failed {
		causes = append(causes, fmt.Sprintf("check %q %s", c.ID, checkOutcome(c)))
		if summary := ends(c.Summary); summary != "" {
			outputs = append(outputs, summary)
		}
	}
	return strings.Join(causes, "; "), strings.Join(outputs, "\n\n")
}

func checkOutcome(c run.CheckResult) string {
	switch {
	case c.Skipped:
		return "skipped"
	case c.Passed:
		return "passed"
	case c.FailsOnBaseline:
		return "failed (" + c.Outcome + "), and fails on the baseline too"
	}
	return "failed (" + c.Outcome + ")"
}

// ends keeps the first and the last lines of a long text.
func ends(text string) string {
	lines := strings.Split(strings.Trim(text, "\n"), "\n")
	if cut := len(lines) - mostLines; cut > 1 {
		lines = slices.Replace(lines, mostLines/2, mostLines/2+cut, fmt.Sprintf("… %d more lines", cut))
	}
	return strings.Join(lines, "\n")
}

func sentence(text string) string { return strings.TrimRight(text, ".:") + "." }

// request shows in full what an agent asks.
func (p *printer) request(w *api.Workflow, t *api.Task) {
	asks := "asks for permission"
	if t.Request.Question {
		asks = "has a question"
	} else if t.Request.Tool != "" {
		asks = "asks to use " + plain.Line(t.Request.Tool, 80)
	}
	p.printf("%s %s:\n", bold.of(subject(w, t)), yellow.of(asks))
	p.block(4, requestText(t.Request))
}

// requestText spells out what can't be seen. Taking it away, as plain does, would hide a part of what is approved.
func requestText(r *agent.Request) string {
	if r == nil {
		return ""
	}
	text := r.Detail
	for i, option := range r.Options {
		text += fmt.Sprintf("\n%d. %s", i+1, option)
	}
	return escape(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) })
}

// engineDown says so if a workflow is among those that would move if an engine were running.
func (p *printer) engineDown(workflows ...api.Workflow) {
	if i := slices.IndexFunc(workflows, func(w api.Workflow) bool { return w.EngineDown && !w.NeedsPerson }); i >= 0 {
		p.printf("\n%s, so nothing moves.\n", yellow.of("The engine isn't running"))
		p.hints(hint("To start it and go on", "cdg dag wait", workflows[i].Workflow))
	}
}
