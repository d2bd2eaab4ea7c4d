// Package words is the wording that the command line and the dashboard share.
package words

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cdg/internal/api"
	"cdg/internal/plain"
)

// Detail says why a task has stopped, or else where it is at work.
func Detail(t *api.Task) string {
	if t.Reason == "" && t.Status.Status == InProgress {
		switch {
		case t.Waiting != "":
			return plain.Line(t.Waiting, 80)
		case t.Worker != "" && slices.Contains([]string{"executor", "checks", "reporter"}, string(t.Stage)):
			return string(t.Stage) + " on " + plain.Line(t.Worker, 40)
		}
		return string(t.Stage)
	}
	return t.Reason
}

// Subject names a task at the start of a sentence.
func Subject(w *api.Workflow, t *api.Task) string {
	title := `"` + plain.Line(t.Title, 80) + `"`
	switch {
	case t.ID == 0:
		return Name(w)
	case w.Item != "":
		return w.Item + " " + title
	}
	return fmt.Sprintf("Task %d %s", t.ID, title)
}

// Name names a workflow or an item at the start of a sentence.
func Name(w *api.Workflow) string {
	if w.Item != "" {
		return w.Item
	}
	return "Workflow " + w.Workflow
}

// Tally words the number of tasks in each state.
func Tally(counts map[string]int) string {
	var parts []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return strings.Join(parts, ", ")
}

// Count words a number of things: "1 task", "2 tasks".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}

// AllTasks returns a workflow's tasks, and last its own.
func AllTasks(w *api.Workflow) []api.Task {
	if w.Integration == nil {
		return w.Tasks
	}
	return append(slices.Clip(w.Tasks), *w.Integration)
}

// IDs lists task ids.
func IDs(ids []int) string {
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = strconv.Itoa(id)
	}
	return strings.Join(list, ",")
}
