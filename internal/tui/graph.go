package tui

import (
	"slices"
	"strings"

	"cdg/internal/api"
)

// mostLanes bounds the drawing's width. The last lane stands for all that don't fit, and is dotted.
const mostLanes = 7

// node is a task's row of the graph, with the drawing to the left and to the right of its dot.
type node struct {
	id               int
	left, dot, right string
}

// layOut draws the graph as git log --graph does, one row a task. A lane runs from a task's dot down to its last dependant.
// A task that has none gets a hollow dot, so that it doesn't seem to lead to the dot below.
func layOut(tasks []api.Task) []node {
	dependants := map[int]int{}
	for _, t := range tasks {
		for _, id := range t.Dependencies {
			dependants[id]++
		}
	}
	var lanes []int // the task that each comes from, or 0
	var rows [][]rune
	nodes, widest := []node{}, 0
	for _, t := range inOrder(tasks) {
		above, joined := slices.Clone(lanes), map[int]bool{}
		own := -1
		for _, id := range t.Dependencies {
			lane := slices.Index(above, id)
			if lane < 0 {
				continue
			}
			joined[min(lane, mostLanes-1)] = true
			if dependants[id]--; dependants[id] == 0 {
				if lanes[lane] = 0; own < 0 || lane < own {
					own = lane
				}
			}
		}
		if own < 0 {
			if own = slices.Index(lanes, 0); own < 0 {
				own, lanes, above = len(lanes), append(lanes, 0), append(above, 0)
			}
		}
		n := node{id: t.ID, dot: "○"}
		if dependants[t.ID] > 0 {
			n.dot, lanes[own] = "●", t.ID
		}
		row := drawRow(above, lanes, joined, min(own, mostLanes-1))
		nodes, rows, widest = append(nodes, n), append(rows, row), max(widest, len(row))
	}
	for i, row := range rows {
		nodes[i].left, nodes[i].right, _ = strings.Cut(string(row)+strings.Repeat(" ", widest-len(row)), "*")
	}
	return nodes
}

// drawRow draws the lanes as they come from above and go on below, with a * in the task's own.
func drawRow(above, below []int, joined map[int]bool, own int) []rune {
	from, to := own, own
	for lane := range joined {
		from, to = min(from, lane), max(to, lane)
	}
	var row []rune
	for lane := range min(len(below), mostLanes) {
		comes, goes, cell := above[lane] != 0, below[lane] != 0, ' '
		crowded := lane == mostLanes-1 && slices.ContainsFunc(below[lane+1:], func(id int) bool { return id != 0 })
		side := 1 // of the joining line: its left end, its middle or its right end
		switch lane {
		case from:
			side = 0
		case to:
			side = 2
		}
		switch {
		case lane == own:
			cell = '*'
		case joined[lane] && (goes || crowded):
			cell = []rune("├┼┤")[side]
		case joined[lane]:
			cell = []rune("╰┴╯")[side]
		case crowded:
			cell = '┊'
		case comes:
			cell = '│'
		case from < lane && lane < to:
			cell = '─'
		}
		if row = append(row, cell, ' '); from <= lane && lane < to {
			row[len(row)-1] = '─'
		}
	}
	return row
}

// inOrder returns the tasks by id, but each after its dependencies.
func inOrder(tasks []api.Task) (ordered []*api.Task) {
	left := make(map[int]*api.Task, len(tasks))
	for i := range tasks {
		left[tasks[i].ID] = &tasks[i]
	}
	var visit func(id int)
	visit = func(id int) {
		if t := left[id]; t != nil {
			delete(left, id)
			for _, dependency := range t.Dependencies {
				visit(dependency)
			}
			ordered = append(ordered, t)
		}
	}
	for _, t := range tasks {
		visit(t.ID)
	}
	return ordered
}
