package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// frontEnds runs the front ends' own benchmarks, which need a browser and a terminal. Each has 1,000 tasks, a 100 MB log
// and a 20,000-line diff.
func (b *bench) frontEnds() {
	limits := map[string]time.Duration{"FirstScreen": time.Second, "StateChange": 100 * time.Millisecond}
	for _, front := range []string{"tui", "web"} {
		out := execute(".", nil, "go", "test", "./internal/"+front, "-run=^$", "-bench=.", fmt.Sprintf("-benchtime=%dx", b.rounds), "-cpu=2")
		for line := range strings.Lines(out) {
			fields := strings.Fields(line)
			name, ok := strings.CutPrefix(line, "Benchmark")
			if !ok || len(fields) < 4 {
				continue
			}
			name, _, _ = strings.Cut(name, "-2")
			kind, _, _ := strings.Cut(name, "/")
			for i := 2; i+1 < len(fields); i += 2 {
				work, value, unit := front+": "+name, fields[i], fields[i+1]
				if limit := limits[kind]; unit == "ms" && limit > 0 {
					row(work, value+" ms", "", "", "≤ "+limit.String(), must(strconv.ParseFloat(value, 64)) <= float64(limit.Milliseconds()))
				} else if unit != "max-ms" && unit != "ns/op" {
					row(work, value+" "+unit, "", "", "", false)
				}
			}
		}
	}
}
