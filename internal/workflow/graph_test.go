package workflow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGraphKeepsTitlesAsText(t *testing.T) {
	plan := &Plan{Name: "wf", Tasks: []Task{{ID: 1, Title: "\"]<b>\\\x1b[31m\n語", Dependencies: []int{2}}, {ID: 2, Title: "Base"}}}
	for format, want := range map[string]string{
		"text":    "Step 1\n  2 Base\nStep 2\n  1 \"]<b>\\ 語  <- 2\n",
		"mermaid": "flowchart TD\n  t1[\"1 #34;#93;#60;b#62;#92; 語\"]\n  t2[\"2 Base\"]\n  t2 --> t1\n",
		"dot":     "digraph \"wf\" {\n  node [shape=box];\n  t1 [label=\"1 \\\"]<b>\\\\ 語\"];\n  t2 [label=\"2 Base\"];\n  t2 -> t1;\n}\n",
	} {
		if got, err := Graph(plan, format); got != want || err != nil {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
	if _, err := Graph(plan, "png"); err == nil {
		t.Error("png was taken as a format")
	}
}

func TestCyclesAreRealAndFoundWheneverNoOrderExists(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		const n = 7
		upstream := make([][]int, n)
		for range random.IntN(12) {
			node := random.IntN(n)
			upstream[node] = append(upstream[node], random.IntN(n))
		}
		done := make([]bool, n)
		for i := range n * n {
			done[i%n] = !slices.ContainsFunc(upstream[i%n], func(j int) bool { return !done[j] })
		}
		found, used := cycles(upstream), map[int]bool{}
		if (len(found) > 0) != slices.Contains(done, false) {
			t.Fatalf("%v: got %v", upstream, found)
		}
		for _, cycle := range found {
			for i, node := range cycle {
				if used[node] || !slices.Contains(upstream[node], cycle[(i+1)%len(cycle)]) {
					t.Fatalf("%v: got %v", upstream, found)
				}
				used[node] = true
			}
		}
	}
}
