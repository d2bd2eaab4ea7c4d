package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cdg/internal/agent"
	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
)

// mostLines is how much of a long text Ends keeps.
const mostLines = 16

// Fact is a named value, which may be empty or have several lines. It has yet to be made plain.
type Fact struct{ Name, Value string }

// Facts lists all that is known of a task but its name and its state.
func Facts(t *api.Task) []Fact {
	var checks, attempts []string
	for _, c := range t.Checks {
		checks = append(checks, c.ID+": "+CheckOutcome(c))
		if c.Failed() && c.Summary != "" {
			checks = append(checks, "    "+strings.ReplaceAll(Ends(c.Summary), "\n", "\n    "))
		}
	}
	for _, at := range t.Attempts {
		line := strings.TrimSpace(fmt.Sprintf("%s %s %s", Moment(at.Started), at.Stage, at.Agent))
		if !at.Ended.IsZero() {
			line += fmt.Sprintf(": %s after %s", at.Ending, Duration(at.Ended.Sub(at.Started)))
		}
		if at.Agent != "" {
			line += fmt.Sprintf(", tokens %s, cost %s", Tokens(at.Usage), Cost(at.Usage))
		}
		attempts = append(attempts, line)
	}
	lines := func(list []string) string { return strings.Join(list, "\n") }
	return []Fact{
		{"Description", t.Description},
		{"Stage", string(t.Stage)},
		{"Reason", t.Reason},
		{"Diagnostic", t.Diagnostic},
		{"Next Try", Moment(t.RetryAt)},
		{"Request", Request(t.Request)},
		{"Dependencies", IDs(t.Dependencies)},
		{"Agent", t.Agent},
		{"Session", t.Session},
		{"Command", t.Run},
		{"Runs On", t.RunOn},
		{"Worker", t.Worker},
		{"Waiting", t.Waiting},
		{"Workspace", t.Workspace},
		{"Clone", t.Clone},
		{"Branch", t.Branch},
		{"Base Commit", t.BaseCommit},
		{"Commit", t.Commit},
		{"Snapshots", lines(t.Snapshots)},
		{"Conflicts", lines(t.Conflicts)},
		{"Protected", lines(t.Protected)},
		{"Checks", lines(checks)},
		{"Started", Moment(t.Started)},
		{"Time", Elapsed(t.Status, t.Started, t.Ended)},
		{"Tokens", Spent(Tokens, *t)},
		{"Cost", Spent(Cost, *t)},
		{"Attempts", lines(attempts)},
		{"Note", t.Note},
		{"Overrides", lines(t.Overrides)},
		{"Remarks", lines(t.Remarks)},
		{"Report", t.Report},
	}
}

// CheckOutcome says how a check ended.
func CheckOutcome(c run.CheckResult) string {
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

// Ends keeps the first and the last lines of a long text.
func Ends(text string) string {
	lines := strings.Split(strings.Trim(text, "\n"), "\n")
	if cut := len(lines) - mostLines; cut > 1 {
		lines = slices.Replace(lines, mostLines/2, mostLines/2+cut, fmt.Sprintf("… %d more lines", cut))
	}
	return strings.Join(lines, "\n")
}

// Request spells out what can't be seen. Taking it away, as plain does, would hide a part of what is approved.
func Request(r *agent.Request) string {
	if r == nil {
		return ""
	}
	text := r.Detail
	for i, option := range r.Options {
		text += fmt.Sprintf("\n%d. %s", i+1, option)
	}
	return plain.Escape(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) })
}

// WorkflowFacts lists what is known of a workflow but its name, its state and its tasks.
func WorkflowFacts(w *api.Workflow) []Fact {
	return []Fact{
		{"Tasks", Tally(w.Counts)},
		{"Integration Branch", w.IntegrationBranch},
		{"Base Commit", w.BaseCommit},
		{"Workspace", w.Workspace},
		{"Snapshots", strings.Join(w.Snapshots, "\n")},
		{"Time", Elapsed(w.Status, w.Started, w.Ended)},
		{"Tokens", Spent(Tokens, AllTasks(w)...)},
		{"Cost", Spent(Cost, AllTasks(w)...)},
		{"Remarks", strings.Join(w.Remarks, "\n")},
	}
}

// Asks says what kind of request an agent has, to follow its task's name.
func Asks(r *agent.Request) string {
	switch {
	case r.Question:
		return "has a question"
	case r.Tool != "":
		return "asks to use " + plain.Line(r.Tool, 80)
	}
	return "asks for permission"
}

// Answer returns what was typed or, for the number that Request gives an option, that option.
func Answer(r *agent.Request, typed string) string {
	if n, _ := strconv.Atoi(typed); n >= 1 && n <= len(r.Options) {
		return r.Options[n-1]
	}
	return typed
}

// LogLine takes a line of a log apart.
func LogLine(line string) (task int, moment, text string) {
	text = strings.TrimSuffix(line, "\n")
	if parts := strings.SplitN(text, "]", 3); len(parts) == 3 && strings.HasPrefix(line, "[Task ") {
		task, _ = strconv.Atoi(strings.TrimPrefix(parts[0], "[Task "))
		return task, strings.TrimPrefix(parts[1], " ["), strings.TrimPrefix(parts[2], " ")
	}
	return 0, "", text
}
