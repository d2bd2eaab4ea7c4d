package main

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// frontRow is one figure of a front end's own benchmark, which is in milliseconds.
type frontRow struct {
	work, benchmark, unit string
	limit                 time.Duration
}

const (
	firstScreen = time.Second
	stateChange = 100 * time.Millisecond
)

// frontEnds runs the front ends' own benchmarks, which need a browser and a terminal. Each has 1,000 tasks, a 100 MB log
// and a 20,000-line diff.
func (b *bench) frontEnds() {
	b.frontEnd("tui", []frontRow{
		{"the dashboard's first screen", "FirstScreen", "ms", firstScreen},
		{"from there to the diff", "FirstScreen", "diff-ms", 0},
		{"a change of state in the dashboard", "StateChange", "ms", stateChange},
		{"the idle dashboard's CPU time in a second", "Idle", "ms", 0},
	})
	var rows []frontRow
	for _, screen := range []string{"inbox", "graph", "timeline", "log", "diff"} {
		rows = append(rows, frontRow{"the web page's first screen, the " + screen, "FirstScreen/" + screen, "ms", firstScreen})
	}
	b.frontEnd("web", append(rows,
		frontRow{"a change of state on the web page", "StateChange/shown", "ms", stateChange},
		frontRow{"the idle page's CPU time in a second", "StateChange/idle", "page-ms/s", 0},
		frontRow{"its server's", "StateChange/idle", "server-ms/s", 0}))
}

func (b *bench) frontEnd(name string, rows []frontRow) {
	out := execute(".", nil, "go", "test", "./internal/"+name, "-run=^$", "-bench=.", fmt.Sprintf("-benchtime=%dx", b.rounds), "-cpu=2")
	for _, r := range rows {
		figure := regexp.MustCompile(`(?m)^Benchmark` + r.benchmark + `-2\s.*\s([\d.]+) ` + r.unit + `(\s|$)`).FindStringSubmatch(out)
		if figure == nil {
			row(r.work, "not measured", "", "", "", false) // as when Chromium is missing
			continue
		}
		took, target := time.Duration(must(strconv.ParseFloat(figure[1], 64))*1e6), ""
		if r.limit > 0 {
			target = "≤ " + r.limit.String()
		}
		row(r.work, milliseconds(took), "", "", target, took <= r.limit)
	}
}
