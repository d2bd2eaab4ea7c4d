package cli

import (
	"fmt"
	"slices"
	"strings"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/words"
)

// mostStops is how many stopped tasks a report on a workflow explains.
const mostStops = 10

// stops explains each task of a workflow that isn't moving.
func (p *printer) stops(w *api.Workflow) {
	stopped := slices.DeleteFunc(slices.Clone(words.AllTasks(w)), func(t api.Task) bool { return !t.WaitsForPerson && t.RetryAt.IsZero() })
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
	who, now := bold.of(words.Subject(w, t)), state(t.Status)
	cause, more, _ := strings.Cut(strings.TrimSpace(plain.Text(t.Diagnostic)), "\n")
	if failed := slices.DeleteFunc(slices.Clone(t.Checks), func(c run.CheckResult) bool { return !c.Failed() }); t.Reason == string(run.CheckFailed) && len(failed) > 0 {
		cause, more = failures(failed)
	} else {
		more = words.Ends(more)
	}
	switch {
	case t.Request != nil:
		p.request(w, t)
	case now.text == words.OnHold:
		p.printf("%s is %s (%s): %s\n", who, now.colour.of("on hold"), t.Reason, sentence(cause))
	case now.text == words.Blocked && t.Reason != "":
		p.printf("%s %s (%s): %s\n", who, yellow.of("can't start yet"), t.Reason, sentence(cause))
	case now.text == words.Done && t.Reason != "":
		p.printf("%s %s (%s): %s\n", who, now.colour.of("waits for a verdict"), t.Reason, sentence(cause))
	case now.text == words.Done:
		p.printf("%s is done, and %s.\n", who, now.colour.of("waits for a verdict"))
	case t.Reason != "":
		p.printf("%s is %s, and was on hold (%s): %s\n", who, now, t.Reason, sentence(cause))
	default:
		p.printf("%s is %s.\n", who, now)
	}
	p.block(4, more)
	if !t.RetryAt.IsZero() {
		p.printf("  The next try is at %s.\n", words.Moment(t.RetryAt))
	}
	p.hints(t.Next...)
}

func failures(failed []run.CheckResult) (cause, output string) {
	var causes, outputs []string
	for _, c := range failed {
		causes = append(causes, fmt.Sprintf("check %q %s", c.ID, words.CheckOutcome(c)))
		if summary := words.Ends(c.Summary); summary != "" {
			outputs = append(outputs, summary)
		}
	}
	return strings.Join(causes, "; "), strings.Join(outputs, "\n\n")
}

func sentence(text string) string { return strings.TrimRight(text, ".:") + "." }

// request shows in full what an agent asks.
func (p *printer) request(w *api.Workflow, t *api.Task) {
	p.printf("%s %s:\n", bold.of(words.Subject(w, t)), yellow.of(words.Asks(t.Request)))
	p.block(4, words.Request(t.Request))
}

// engineDown says so if a workflow is among those that would move if an engine were running.
func (p *printer) engineDown(workflows ...api.Workflow) {
	if i := slices.IndexFunc(workflows, func(w api.Workflow) bool { return w.EngineDown && !w.NeedsPerson }); i >= 0 {
		p.printf("\n%s, so nothing moves.\n", yellow.of("The engine isn't running"))
		p.hints(hint("To start it and go on", "cdg dag wait", workflows[i].Workflow))
	}
}
