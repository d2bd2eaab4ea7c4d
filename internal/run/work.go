package run

import (
	"maps"
	"slices"
	"time"

	"cdg/internal/agent"
)

// Work is what the stages know of a task's work. They change it; the rules only read it, or drop it to start afresh.
type Work struct {
	Branch string `json:"branch,omitempty"`
	// Clone is the clone that has the branch and its snapshots. Empty is the primary.
	Clone string `json:"clone,omitempty"`
	// Dir is the workspace whose files are this work.
	Dir string `json:"dir,omitempty"`

	// Worker last had a job of the task, in its workspace WorkerDir. Waiting says why the present job can't get to one.
	Worker    string `json:"worker,omitempty"`
	WorkerDir string `json:"workerDir,omitempty"`
	Waiting   string `json:"waiting,omitempty"`

	// Baseline is the base with the commits Inputs, and then Synced, merged in.
	Baseline string   `json:"baseline,omitempty"`
	Inputs   []string `json:"inputs,omitempty"`
	Synced   string   `json:"synced,omitempty"`
	// Head is the last commit of the work, and Tree its whole content, committed or not. Checkpoint holds both.
	Head       string `json:"head,omitempty"`
	Tree       string `json:"tree,omitempty"`
	Checkpoint string `json:"checkpoint,omitempty"`
	// Sealed is Head, if cdg made that commit of the uncommitted files.
	Sealed string `json:"sealed,omitempty"`
	// Tip is where cdg last left the branch.
	Tip string `json:"tip,omitempty"`
	// Output is the commit that goes downstream once the task is accepted.
	Output string `json:"output,omitempty"`
	// Unsettled is set while the workspace may not show Head and Tree, because cdg is changing it or has lent it to a check.
	Unsettled bool `json:"unsettled,omitempty"`
	// Files counts the own changes, and Changed lists the first of them.
	Changed  []string  `json:"changed,omitempty"`
	Files    int       `json:"files,omitempty"`
	Conflict *Conflict `json:"conflict,omitempty"`
	// Resolved holds the merges whose conflicts were resolved in this task, for the whole run to use.
	Resolved  []Resolution `json:"resolved,omitempty"`
	Snapshots []string     `json:"snapshots,omitempty"`

	Session  Session   `json:"session,omitzero"`
	Attempts []Attempt `json:"attempts,omitempty"`
	// Executed is the token of the executor job whose agent last succeeded.
	Executed string   `json:"executed,omitempty"`
	Message  string   `json:"message,omitempty"`
	Denials  []string `json:"denials,omitempty"`

	// Given holds digests of the protected files that no commit holds, as the agent got them. Tampered lists those that it changed.
	Given    map[string]string `json:"given,omitempty"`
	Tampered []string          `json:"tampered,omitempty"`
	// Protected maps each protected path that the guard found to a digest of its content. Approved holds those that a person allowed.
	Protected map[string]string `json:"protected,omitempty"`
	Approved  map[string]string `json:"approved,omitempty"`
	// Checks are the results on the tree Checked.
	Checks  []CheckResult `json:"checks,omitempty"`
	Checked string        `json:"checked,omitempty"`
	// Report is the reporter's, if one has run since the executor last did.
	Report string `json:"report,omitempty"`
	// Common describes what all worktrees share with the user's checkout, as it was at the start.
	Common map[string]string `json:"common,omitempty"`
	// Remarks are what a person should know, though nothing has stopped.
	Remarks []string `json:"remarks,omitempty"`
}

// Session is an agent's conversation.
type Session struct {
	Agent string      `json:"agent"`
	ID    string      `json:"id,omitempty"`
	Spent agent.Usage `json:"spent,omitzero"`
}

// Conflicts is the role of the agent that resolves a merge. The others are named for their stage.
const Conflicts Stage = "conflict"

// Attempt is one start of an agent or of a run task's command.
type Attempt struct {
	Stage   Stage        `json:"stage"`
	Agent   string       `json:"agent,omitempty"`
	Session string       `json:"session,omitempty"`
	Started time.Time    `json:"started"`
	Ended   time.Time    `json:"ended,omitzero"`
	Ending  agent.Ending `json:"ending,omitempty"`
	Usage   agent.Usage  `json:"usage,omitzero"`
	// Unheard is set if its engine died. The agent may have used more than anybody heard of.
	Unheard bool `json:"unheard,omitempty"`
}

// CheckResult is how a check ended.
type CheckResult struct {
	ID      string `json:"id"`
	Run     string `json:"run"`
	Passed  bool   `json:"passed"`
	Skipped bool   `json:"skipped,omitempty"` // no own change matches its paths
	Hook    bool   `json:"hook,omitempty"`
	// Outcome is "exit 1" or the like, and Summary the start and the end of the output.
	Outcome         string        `json:"outcome,omitempty"`
	Summary         string        `json:"summary,omitempty"`
	FailsOnBaseline bool          `json:"failsOnBaseline,omitempty"`
	Duration        time.Duration `json:"duration,omitempty"`
}

// Failed reports whether the check ran and didn't pass.
func (c CheckResult) Failed() bool { return !c.Passed && !c.Skipped }

// Conflict is a merge that waits in the workspace to be finished.
type Conflict struct {
	Ours   string   `json:"ours"`
	Theirs string   `json:"theirs"`
	Tree   string   `json:"tree"` // as the merge left it
	Paths  []string `json:"paths"`
	// Of lists the results that are being merged. It is empty when the work itself is moving to Onto.
	Of   []string  `json:"of,omitempty"`
	Onto *Baseline `json:"onto,omitempty"`
	// Merge is the commit of the last try, once one has got as far as the checks. Checking is set while they run.
	Merge    string `json:"merge,omitempty"`
	Checking bool   `json:"checking,omitempty"`
}

// Baseline is a baseline and what it was made of.
type Baseline struct {
	Commit string   `json:"commit"`
	Inputs []string `json:"inputs,omitempty"`
	Synced string   `json:"synced,omitempty"`
}

// Copy returns a Work that shares nothing that a stage changes in place.
func (w Work) Copy() Work {
	w.Snapshots, w.Attempts, w.Remarks = slices.Clone(w.Snapshots), slices.Clone(w.Attempts), slices.Clone(w.Remarks)
	w.Checks, w.Denials, w.Approved = slices.Clone(w.Checks), slices.Clone(w.Denials), maps.Clone(w.Approved)
	if w.Conflict != nil {
		w.Conflict = new(*w.Conflict)
	}
	return w
}

// Usage adds up every attempt.
func (w *Work) Usage() agent.Usage {
	var total agent.Usage
	for _, a := range w.Attempts {
		total = total.Plus(a.Usage)
	}
	return total
}

// Count is the number of attempts in one role.
func (w *Work) Count(role Stage) int {
	n := 0
	for _, a := range w.Attempts {
		if a.Stage == role {
			n++
		}
	}
	return n
}

// Failures returns the checks that failed.
func (w *Work) Failures() []CheckResult {
	return slices.DeleteFunc(slices.Clone(w.Checks), func(c CheckResult) bool { return !c.Failed() })
}

// vouched reports whether a check of the project's ran on the present tree, and none failed.
func (w *Work) vouched() bool {
	return w.Checked == w.Tree && len(w.Failures()) == 0 && slices.ContainsFunc(w.Checks, func(c CheckResult) bool { return c.Passed && !c.Hook })
}
