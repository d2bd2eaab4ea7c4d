package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"cdg/internal/agent"
	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/run"
)

// The states that the command line treats apart, as run.Status words them.
const (
	inProgress = "in-progress"
	blocked    = "blocked"
	onHold     = "on-hold"
	asking     = "awaiting-approval"
	done       = "done"
)

const unknown = "unknown"

// state is the most exact word for where something stands.
func state(s run.Status) styled {
	word, tint := cmp.Or(s.Substatus, string(s.Result), s.Phase), yellow
	switch {
	case s.Result.Wanted():
		tint = green
	case s.Phase != run.Submitted || word == blocked:
		tint = dim
	case word == onHold:
		tint = red
	case s.Status == inProgress && word != asking:
		tint = cyan
	}
	return tint.of(word)
}

// fullState is state with the status before it, as in pending/on-hold.
func fullState(s run.Status) styled {
	full := state(s)
	if s.Status != "" && s.Status != full.text {
		full.text = s.Status + "/" + full.text
	}
	return full
}

// detail says why a task has stopped, or else where it is at work.
func detail(t *api.Task) string {
	if t.Reason == "" && t.Status.Status == inProgress {
		return string(t.Stage)
	}
	return t.Reason
}

// subject names a task at the start of a sentence.
func subject(w *api.Workflow, t *api.Task) string {
	title := `"` + plain.Line(t.Title, 80) + `"`
	switch {
	case t.ID == 0:
		return name(w)
	case w.Item != "":
		return w.Item + " " + title
	}
	return fmt.Sprintf("Task %d %s", t.ID, title)
}

func name(w *api.Workflow) string {
	if w.Item != "" {
		return w.Item
	}
	return "Workflow " + w.Workflow
}

// tally words the number of tasks in each state.
func tally(counts map[string]int) string {
	var parts []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return strings.Join(parts, ", ")
}

// count words a number of things: "1 task", "2 tasks".
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}

// elapsed is the time from a start to its end or, while the work goes on, to now. Otherwise it is nothing.
func elapsed(s run.Status, started, ended time.Time) string {
	if s.Status == inProgress {
		ended = time.Now()
	}
	if started.IsZero() || ended.Before(started) {
		return ""
	}
	return duration(ended.Sub(started))
}

func duration(d time.Duration) string { return d.Round(time.Second).String() }

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

func tokens(u agent.Usage) string {
	if u.Tokens() == nil {
		return unknown
	}
	return humanize.Comma(*u.Tokens())
}

func cost(u agent.Usage) string {
	switch {
	case u.USD == nil:
		return unknown
	case *u.USD > 0 && *u.USD < 0.01:
		return fmt.Sprintf("$%.4f", max(*u.USD, 0.0001))
	}
	return fmt.Sprintf("$%.2f", *u.USD)
}

// spent words what the tasks' agents consumed. It is nothing if none has run, and "at least" a sum that has unknown parts.
func spent(word func(agent.Usage) string, tasks ...api.Task) string {
	var total agent.Usage
	ran, partial := false, false
	for _, t := range tasks {
		total = total.Plus(t.Usage)
		for _, attempt := range t.Attempts {
			if attempt.Agent != "" {
				ran, partial = true, partial || word(attempt.Usage) == unknown
			}
		}
	}
	switch sum := word(total); {
	case sum == unknown && !ran:
		return ""
	case sum != unknown && partial:
		return "at least " + sum
	default:
		return sum
	}
}

// allTasks returns a workflow's tasks, and last its own.
func allTasks(w *api.Workflow) []api.Task {
	if w.Integration == nil {
		return w.Tasks
	}
	return append(slices.Clip(w.Tasks), *w.Integration)
}
