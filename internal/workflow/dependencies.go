package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// checkDependencies reports duplicate ids, unknown dependencies, cycles and unconnected parts. An id of 0 has been reported already.
func (l *loader) checkDependencies() {
	tasks := l.file.Tasks
	index := make(map[int]int, len(tasks))
	for i, t := range tasks {
		if first, taken := index[t.ID]; taken {
			l.Error(t.At("id").Pos(), "duplicate-id", fmt.Sprintf("task %d is already defined on line %d", t.ID, tasks[first].Pos().Line), "give it an id that no other task has")
		} else if t.ID != 0 {
			index[t.ID] = i
		}
	}
	complete := len(index) == len(tasks)
	upstream := make([][]int, len(tasks))
	for i, t := range tasks {
		list := t.At("dependencies")
		for n, id := range t.Dependencies {
			if j, ok := index[id]; ok {
				upstream[i] = append(upstream[i], j)
				continue
			}
			complete = false
			if id != 0 {
				l.Error(list.Item(n).Pos(), "unknown-dependency", fmt.Sprintf("there is no task %d to depend on", id), "use the id of a task in this file, or remove it")
			}
		}
	}
	for _, cycle := range cycles(upstream) {
		ids := make([]string, len(cycle))
		for n, i := range cycle {
			ids[n] = strconv.Itoa(tasks[i].ID)
		}
		l.Error(tasks[cycle[0]].At("dependencies").Pos(), "cycle",
			fmt.Sprintf("tasks wait for each other in a cycle: %s -> %s", strings.Join(ids, " -> "), ids[0]), "remove one of these dependencies")
	}
	// A fault in an id or a dependency may be all that splits the graph.
	if firsts := parts(upstream); complete && len(firsts) > 1 {
		second := tasks[firsts[1]]
		l.Warn(second.Pos(), "disconnected-dag",
			fmt.Sprintf("the tasks form %d groups with no dependency between them: nothing connects task %d to task %d", len(firsts), second.ID, tasks[0].ID),
			"add dependencies if one needs another's code; otherwise they run side by side")
	}
}

// cycles returns cycles that share no node, and at least one wherever nodes wait for each other. Each node is followed by its upstream.
func cycles(upstream [][]int) [][]int {
	const unseen, finished = 0, -1
	var (
		found [][]int
		path  []int
		visit func(node, floor int) (used int)
	)
	depth := make([]int, len(upstream)) // a node's place on the path, from 1
	// floor is how much of the path lies at or above a cycle that has been reported.
	visit = func(node, floor int) int {
		path = append(path, node)
		depth[node] = len(path)
		for _, next := range upstream[node] {
			if depth[next] == unseen {
				floor = visit(next, floor)
			} else if depth[next] > floor {
				found, floor = append(found, slices.Clone(path[depth[next]-1:])), len(path)
			}
		}
		path, depth[node] = path[:len(path)-1], finished
		return min(floor, len(path))
	}
	for node := range upstream {
		if depth[node] == unseen {
			visit(node, 0)
		}
	}
	return found
}

// parts returns the first node of each connected part of the graph.
func parts(upstream [][]int) []int {
	parent := make([]int, len(upstream))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for i, list := range upstream {
		for _, j := range list {
			a, b := root(i), root(j)
			parent[max(a, b)] = min(a, b)
		}
	}
	var firsts []int
	for i, p := range parent {
		if i == p {
			firsts = append(firsts, i)
		}
	}
	return firsts
}
