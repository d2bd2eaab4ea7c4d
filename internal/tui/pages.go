package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/words"
)

const (
	mostLogLines = 5000
	// longestLine is how many bytes are shown of a line of a log or a diff.
	longestLine = 4096
)

// clip cuts a long line, and says so. The result shares no memory with it.
func clip(text string) string {
	if len(text) <= longestLine {
		return strings.Clone(text)
	}
	end := longestLine
	for end > longestLine-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%s… (%d more bytes)", text[:end], len(text)-end)
}

// logWriter takes whole lines of a log. Of their prefix it keeps the time of day and, if they are of several tasks, the task.
type logWriter struct {
	several bool
	deliver func([]line, error)
}

func (w *logWriter) Write(data []byte) (int, error) {
	var lines []line
	for text := range strings.Lines(string(data)) {
		task, moment, text := words.LogLine(text)
		_, gutter, _ := strings.Cut(moment, " ")
		if w.several {
			gutter += fmt.Sprintf(" %3d", task)
		}
		lines = append(lines, line{gutter: plain.Text(gutter) + " ", text: plain.Text(clip(text))})
	}
	w.deliver(lines, nil)
	// Each delivery makes a frame, so lines that come one by one are left to gather.
	if len(data) < 16<<10 {
		time.Sleep(leastPause)
	}
	return len(data), nil
}

func checkLines(t *api.Task) (lines []line) {
	for i, c := range t.Checks {
		tint, sign := words.Green, "✓"
		if c.Failed() {
			tint, sign = words.Red, "✗"
		} else if c.Skipped {
			tint, sign = words.Dim, "-"
		}
		if i > 0 {
			lines = append(lines, line{})
		}
		heading := fmt.Sprintf("%s %s %s, in %s", sign, c.ID, words.CheckOutcome(c), words.Duration(c.Duration))
		lines = append(lines, line{text: plain.Line(heading, 0), tint: tint, heading: true})
		lines = slices.Concat(lines, prose(words.Dim, "  $ ", c.Run), prose(words.Normal, "  ", c.Summary))
	}
	return lines
}

// reportLines has a task's report or, for a workflow, those of all its tasks.
func reportLines(w *api.Workflow, t *api.Task) []line {
	lines := prose(words.Normal, "", t.Report)
	for i := 0; t.ID == 0 && i < len(w.Tasks); i++ {
		if each := &w.Tasks[i]; each.Report != "" {
			lines = append(lines, line{text: plain.Text(words.Subject(w, each)), tint: words.Bold, heading: true})
			lines = append(append(lines, prose(words.Normal, "  ", each.Report)...), line{})
		}
	}
	return lines
}

func infoLines(w *api.Workflow, t *api.Task) (lines []line) {
	facts := words.Facts(t)
	if t.ID == 0 {
		facts = append([]words.Fact{{Name: "File", Value: w.File}, {Name: "Reason", Value: t.Reason}, {Name: "Diagnostic", Value: t.Diagnostic}}, words.WorkflowFacts(w)...)
	}
	facts = slices.DeleteFunc(facts, func(fact words.Fact) bool { return fact.Value == "" || fact.Name == "Report" })
	width := 0
	for _, fact := range facts {
		width = max(width, len(fact.Name)+2)
	}
	for _, fact := range facts {
		lines = append(lines, prose(words.Normal, fit(fact.Name, width), fact.Value)...)
	}
	for _, hint := range t.Next {
		lines = slices.Concat(lines, []line{{}}, prose(words.Normal, "", hint.Text+":"), prose(words.Bold, "  ", hint.Command))
	}
	return lines
}
