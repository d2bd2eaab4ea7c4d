package run

import (
	"cmp"
	"fmt"
	"strings"
)

// MaxListed bounds Work.Changed.
const MaxListed = 50

// Facts is the report that needs no reporter: the executor's last message, the changed files and the checks' results.
func (w *Work) Facts() string {
	parts := []string{strings.TrimSpace(w.Message), "No file changed."}
	if w.Files > 0 {
		parts[1] = "Changed files:\n- " + strings.Join(w.Changed, "\n- ")
	}
	if more := w.Files - len(w.Changed); more > 0 {
		parts[1] += fmt.Sprintf("\n- and %d more", more)
	}
	var checks []string
	for _, c := range w.Checks {
		switch {
		case c.Skipped:
			checks = append(checks, c.ID+": skipped")
		case c.Passed:
			checks = append(checks, c.ID+": passed")
		default:
			checks = append(checks, c.ID+": failed ("+c.Outcome+")")
		}
	}
	if len(checks) > 0 {
		parts = append(parts, "Checks:\n- "+strings.Join(checks, "\n- "))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// FullReport is the reporter's report or else the facts, and then whatever the agent was denied.
func (w *Work) FullReport() string {
	report := cmp.Or(w.Report, w.Facts())
	if len(w.Denials) > 0 {
		report += "\n\nDenied:\n- " + strings.Join(w.Denials, "\n- ")
	}
	return report
}
