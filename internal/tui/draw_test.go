package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"cdg/internal/api"
	"cdg/internal/plain"
)

func drawing(dependencies ...[]int) string {
	var tasks []api.Task
	for i, ids := range dependencies {
		tasks = append(tasks, api.Task{ID: i + 1, Dependencies: ids})
	}
	var rows []string
	for _, n := range layOut(tasks) {
		rows = append(rows, fmt.Sprint(n.left, n.dot, n.right, n.id))
	}
	return strings.Join(rows, "\n")
}

func TestLanesLeadFromATaskToItsDependants(t *testing.T) {
	for want, got := range map[string]string{
		"●   1\n├─● 2\n● │ 3\n○─╯ 4":         drawing(nil, []int{1}, []int{1}, []int{2, 3}),
		"○ 1\n● 3\n○ 2":                      drawing(nil, []int{3}, nil),
		"●     1\n│ ●   2\n├─│─○ 3\n○─╯   4": drawing(nil, nil, []int{1}, []int{1, 2}),
	} {
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAWideGraphKeepsToItsLanes(t *testing.T) {
	graph, all := make([][]int, 100), []int{}
	for id := range graph {
		all = append(all, id+1)
	}
	rows := strings.Split(drawing(append(graph, all)...), "\n")
	if want := "○─┴─┴─┴─┴─┴─╯ 101"; rows[100] != want {
		t.Errorf("got %q, want %q", rows[100], want)
	}
}

func TestADiffNumbersItsLinesAndTakesNoneForAHeader(t *testing.T) {
	var got []string
	for _, l := range diffLines("diff --git a/日 本 b/日 本\nindex 1..2\n--- a/x\n+++ b/x\n@@ -7,2 +9,2 @@\n same\n--- old\n+++ new\x1b\n") {
		got = append(got, strings.TrimSpace(l.gutter)+"|"+l.text)
	}
	if want := []string{"|日 本  +1 -1", "|@@ -7,2 +9,2 @@", "9| same", "|--- old", `10|+++ new\x1b`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzDiffLines(f *testing.F) {
	f.Add("diff --git a/x b/x\n@@ -1 +1 @@\n-a\n+\x1b[2J\xff\n\\ No newline\n")
	f.Fuzz(func(t *testing.T, patch string) {
		for _, l := range diffLines(patch) {
			if plain.Text(l.text) != l.text {
				t.Errorf("%q is not plain", l.text)
			}
		}
	})
}

func TestScrollingPassesEveryRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(2, 12).Draw(t, "width"), rapid.IntRange(1, 6).Draw(t, "height")
		texts := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("ab日本")), 0, 30, -1), 1, 12).Draw(t, "texts")
		var p pager
		for _, text := range texts {
			p.lines = append(p.lines, line{text: text, exact: true})
		}
		seen, note := p.draw(width, height, "")
		for strings.Contains(note, "more") {
			var rows []string
			p.scroll(1)
			rows, note = p.draw(width, height, "")
			seen = append(seen, rows[height-1])
		}
		if strings.Join(seen, "") != strings.Join(texts, "") || slices.ContainsFunc(seen, func(row string) bool { return ansi.StringWidth(row) > width }) {
			t.Fatalf("saw %q", seen)
		}
	})
}

func TestTheScreenFillsAnyWindowExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a 日本\n\t\x1b[")), 0, 300, -1).Draw(t, "text")
		task := api.Task{ID: 1, Title: text, Report: text, Agent: text, Stop: api.Stop{Reason: "held", Diagnostic: text}, Actions: []string{"cancel", "recover"}}
		w := &api.Workflow{Workflow: text + "w", Tasks: []api.Task{task}}
		m := &model{name: w.Workflow, shown: w, queue: []api.Workflow{*w}, graph: layOut(w.Tasks), cursor: 1, focus: onGraph, detail: detail{tab: reportTab}}
		m.Update(tea.WindowSizeMsg{Width: rapid.IntRange(leastWidth, 160).Draw(t, "width"), Height: rapid.IntRange(leastHeight, 40).Draw(t, "height")})
		for _, key := range rapid.StringOfN(rapid.RuneFrom([]rune("xr?z5日")), 0, 3, -1).Draw(t, "keys") {
			m.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
		}
		rows := strings.Split(m.View().Content, "\n")
		if len(rows) != m.height || slices.ContainsFunc(rows[:m.height-1], func(row string) bool { return ansi.StringWidth(row) != m.width }) {
			t.Fatalf("the screen is\n%s", strings.Join(rows, "\n"))
		}
	})
}
