package workflow

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"cdg/internal/plain"
)

// Graph draws a plan's tasks and dependencies. The format is "text", "mermaid" or "dot".
func Graph(plan *Plan, format string) (string, error) {
	var out []byte
	switch strings.ToLower(format) {
	case "text":
		out = textGraph(plan.Tasks)
	case "mermaid":
		out = appendGraph([]byte("flowchart TD\n"), plan.Tasks, "  t%d[\"%s\"]\n", "  t%d --> t%d\n", mermaidText)
	case "dot":
		out = fmt.Appendf(nil, "digraph \"%s\" {\n  node [shape=box];\n", dotText(plan.Name))
		out = append(appendGraph(out, plan.Tasks, "  t%d [label=\"%s\"];\n", "  t%d -> t%d;\n", dotText), "}\n"...)
	default:
		return "", fmt.Errorf("cannot draw the graph as %q: use text, mermaid or dot", format)
	}
	return string(out), nil
}

func appendGraph(out []byte, tasks []Task, node, edge string, escape func(string) string) []byte {
	for _, t := range tasks {
		out = fmt.Appendf(out, node, t.ID, escape(label(t)))
	}
	for _, t := range tasks {
		for _, id := range t.Dependencies {
			out = fmt.Appendf(out, edge, id, t.ID)
		}
	}
	return out
}

// textGraph groups the tasks into steps: each is in the step after its last dependency.
func textGraph(tasks []Task) []byte {
	upstream := make(map[int][]int, len(tasks))
	for _, t := range tasks {
		upstream[t.ID] = t.Dependencies
	}
	steps, last := map[int]int{}, 0
	var stepOf func(id int) int
	stepOf = func(id int) int {
		if steps[id] == 0 {
			step := 0
			for _, dependency := range upstream[id] {
				step = max(step, stepOf(dependency))
			}
			steps[id], last = step+1, max(last, step+1)
		}
		return steps[id]
	}
	lines := map[int][]byte{}
	for _, t := range tasks {
		step := stepOf(t.ID)
		line := append(append(lines[step], "  "...), label(t)...)
		for i, id := range t.Dependencies {
			if i == 0 {
				line = fmt.Appendf(line, "  <- %d", id)
			} else {
				line = fmt.Appendf(line, ", %d", id)
			}
		}
		lines[step] = append(line, '\n')
	}
	var out []byte
	for step := 1; step <= last; step++ {
		out = fmt.Appendf(out, "Step %d\n%s", step, lines[step])
	}
	return out
}

func label(t Task) string { return strconv.Itoa(t.ID) + " " + plain.Line(t.Title, 0) }

// mermaidText writes all ASCII punctuation that Mermaid, Markdown or HTML could act on as entities.
func mermaidText(s string) string {
	var out []byte
	for _, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' || r == ',' {
			out = append(out, string(r)...)
		} else {
			out = fmt.Appendf(out, "#%d;", r)
		}
	}
	return string(out)
}

func dotText(s string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(s)
}
