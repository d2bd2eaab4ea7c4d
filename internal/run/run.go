// Package run holds every rule about the state of runs and tasks: what starts next, what a stage's outcome means, what a
// verdict does. It has no clock, disk or process. Decide takes an event, and says what changed and what must be done.
//
// The JSON of Run and Task is the stored format.
package run

import (
	"fmt"
	"slices"
	"time"

	"cdg/internal/agent"
	"cdg/internal/workflow"
)

// Setting is what a run's stages need to know of the run. It doesn't change once the run has started.
type Setting struct {
	// Key is unique among all runs of a repository, even if the store is lost.
	Key  string        `json:"key"`
	Plan workflow.Plan `json:"plan"`
	Item *Item         `json:"item,omitempty"`
	// From, if set, is the commit to start from in place of the plan's baseRef.
	From string `json:"from,omitempty"`
	Start
	// Places are the replicas or the shared workspace. With none, tasks take workspaces from the folder Pool.
	Places []Workspace `json:"places,omitempty"`
	Pool   string      `json:"pool,omitempty"`
	// MaxIdle and IdleTimeout say how many idle workspaces the pool keeps once the run has ended, and for how long.
	MaxIdle     int           `json:"maxIdle,omitempty"`
	IdleTimeout time.Duration `json:"idleTimeout,omitempty"`
	// Clones lists every registered clone, also those that the run excludes.
	Clones     []string `json:"clones,omitempty"`
	Unattended bool     `json:"unattended,omitempty"`
	Notify     []string `json:"notify,omitempty"`
	Remote     Remote   `json:"remote,omitzero"`
}

// Start is what is fixed when a run starts.
type Start struct {
	Base string `json:"base,omitempty"`
	// Origin is the branch that the base was taken from, if any.
	Origin string `json:"origin,omitempty"`
	// Prefix is the folder of the run's branches, such as cdg/feature.
	Prefix string `json:"prefix,omitempty"`
}

// Item is the register item that a run of one task works on.
type Item struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Run is one submission of a workflow or an item.
type Run struct {
	ID int64 `json:"id"`
	Setting
	Parallel bool `json:"parallel,omitempty"`
	// Group names the runs that share their slots.
	Group string `json:"group,omitempty"`
	// After is the run whose result this one starts from.
	After     int64     `json:"after,omitempty"`
	Submitted time.Time `json:"submitted"`
	// Verdict is a verdict on the workflow that waits for those on its tasks.
	Verdict *Verdict `json:"verdict,omitempty"`
	// Cleared is set when a reviewed run has gone back to planning, whole or in part.
	Cleared     bool         `json:"cleared,omitempty"`
	Resolutions []Resolution `json:"resolutions,omitempty"`
	// Allowed holds the requests that a person approved for the rest of the run.
	Allowed []agent.Request `json:"allowed,omitempty"`
	Summary Summary         `json:"summary"`

	// Tasks is in id order. Tasks[0] is the workflow's own: it starts the run, merges and checks the results, and takes
	// the workflow's verdict.
	Tasks []*Task `json:"-"`

	books
}

// Resolution is a merge whose conflicts were resolved.
type Resolution struct {
	Of     []string `json:"of"` // the results that it merges, sorted
	Commit string   `json:"commit"`
}

// ItemName is the name of an item's runs. No workflow's name has a slash.
func ItemName(id string) string { return "exec/" + id }

// Name is the workflow's name, or the ItemName.
func (s *Setting) Name() string {
	if s.Item != nil {
		return ItemName(s.Item.ID)
	}
	return s.Plan.Name
}

// PrivateRoot holds the refs that keep work reachable without showing among the branches.
const PrivateRoot = "refs/cdg-private/"

// Private returns the full name of one of the run's private refs.
func (s *Setting) Private(name string) string { return PrivateRoot + "runs/" + s.Key + "/" + name }

// TaskRefs is the prefix of a task's private refs.
func (s *Setting) TaskRefs(id int) string { return s.Private(fmt.Sprintf("t%d/", id)) }

// MergedMark is the private ref that says that the run's result has landed.
func (s *Setting) MergedMark() string { return s.Private("merged") }

// Whole returns the workflow's own task.
func (r *Run) Whole() *Task { return r.Tasks[0] }

// Task returns the task with that id, or nil.
func (r *Run) Task(id int) *Task {
	if i, ok := slices.BinarySearchFunc(r.Tasks, id, func(t *Task, id int) int { return t.ID - id }); ok {
		return r.Tasks[i]
	}
	return nil
}

// Finished reports whether the run has its verdict and nothing is left to do.
func (r *Run) Finished() bool { return r.Whole().State == Decided && len(r.running) == 0 }

func (r *Run) started() bool { return r.Prefix != "" }

// Workspace is a folder that tasks run in.
type Workspace struct {
	Dir  string        `json:"dir"`
	Kind WorkspaceKind `json:"kind"`
}

func (w Workspace) borrowed() bool { return w.Kind == Replica || w.Kind == Clone }

// WorkspaceKind says whose a workspace is.
type WorkspaceKind string

// A pooled workspace is cdg's own. The others are the user's.
const (
	Pooled  WorkspaceKind = "pool"
	Replica WorkspaceKind = "worktree"
	Clone   WorkspaceKind = "clone"
	Shared  WorkspaceKind = "shared"
)
