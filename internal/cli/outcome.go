package cli

import (
	"strings"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (p *printer) outcomes(views []*api.Workflow) {
	for i, w := range views {
		if i > 0 {
			p.printf("\n")
		}
		p.outcome(w)
	}
}

// outcome says how a run ended or, if it hasn't, what it waits for.
func (p *printer) outcome(w *api.Workflow) {
	facts := []string{words.Tally(w.Counts)}
	if took := words.Elapsed(w.Status, w.Started, w.Ended); took != "" {
		facts = append(facts, took)
	}
	if used := words.Spent(words.Tokens, words.AllTasks(w)...); used != "" {
		facts = append(facts, "tokens "+used+", cost "+words.Spent(words.Cost, words.AllTasks(w)...))
	}
	if w.Item != "" {
		facts = facts[1:]
	}
	summary := ""
	if len(facts) > 0 {
		summary = " (" + strings.Join(facts, "; ") + ")"
	}
	who := bold.of(words.Name(w))
	switch {
	case w.Finished && w.Item != "" && w.Result.Wanted():
		p.printf("%s has %s on %s%s.\n", who, green.of("landed"), w.Target, summary)
		p.hints(hint("Read it", "cdg exec diff", w.Item), hint("Close it", "cdg register close", w.Item))
	case w.Finished:
		p.printf("%s is %s%s.\n", who, state(w.Status), summary)
		p.result(w)
	case w.Sleeping:
		p.printf("%s %s%s.\n", who, yellow.of("waits to try again"), summary)
	case w.Counts[words.Blocked] == len(w.Tasks) && w.Started.IsZero() && !w.Integration.WaitsForPerson:
		p.printf("%s %s behind one that needs you.\n", who, yellow.of("waits in the queue"))
		p.hints(api.Hint{Text: "To see what waits for you", Command: "cdg inbox"})
	default:
		p.printf("%s %s%s.\n", who, yellow.of("needs you"), summary)
	}
	p.stops(w)
}

// result says where the work of a finished workflow is.
func (p *printer) result(w *api.Workflow) {
	switch {
	case w.Shared:
		p.printf("Its changes are in the shared workspace, uncommitted.\n")
	case w.Result.Wanted() && w.Integration.Commit == w.BaseCommit:
		p.printf("No change was accepted, so there is nothing to merge.\n")
	case w.Result.Wanted() && w.IntegrationBranch != "":
		p.printf("The result is on %s.\n", bold.of(w.IntegrationBranch))
		p.hints(hint("Read it", "cdg dag diff", w.Workflow), hint("Merge it", "cdg dag merge", w.Workflow))
	case len(w.Snapshots) > 0:
		p.printf("Its work is saved as %s.\n", w.Snapshots[len(w.Snapshots)-1])
	}
}
