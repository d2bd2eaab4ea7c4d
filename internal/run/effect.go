package run

import (
	"time"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/workflow"
)

// Ref names a task.
type Ref struct {
	Run  int64 `json:"run"`
	Task int   `json:"task"`
}

// Changes is what an event did. The engine stores the runs and tasks, and only then carries out the effects.
type Changes struct {
	Runs  []*Run
	Tasks []*Task
	// Specs are the tasks whose Spec is new.
	Specs   []*Task
	Effects []Effect
	// Asked are the tasks that a command was applied to.
	Asked []*Task
	// Durable asks that the changes reach the disk first, because an agent is about to write or a person will be answered.
	Durable bool
}

// Effect is one of Order, Interrupt, Wake, Reply, Log, Remark and Notice.
type Effect interface{ effect() }

// Order is everything that a job needs. It shares nothing with the state that either side changes.
type Order struct {
	Ref
	Job       Job
	Setting   Setting
	Spec      workflow.Task
	Work      Work
	Workspace Workspace
	// Again is set when an earlier engine may have done part of the job.
	Again bool
	// Handover is set when the workspace was read by a job that has only just ended, so that nobody can have edited it.
	Handover bool
	// Midway is set when a task that will go on gives its workspace up.
	Midway bool
	// Next is the stage that a prepare leads to.
	Next Stage

	// Inputs are the results to build on. They are known only if every task above has been decided.
	Inputs      []Input
	Resolutions []Resolution
	Sync        *SyncOptions

	// Agent is the executor. A new session gets Prompt and then FollowUp; one that goes on gets FollowUp alone.
	Agent            catalog.Agent
	Prompt, FollowUp string
	// Passed holds the commands that have passed on Work.Tree in this run.
	Passed []string
	// Verdict is the one that the job serves.
	Verdict *Verdict
	Notes   []string
	// Blockage is the one-line cause that an Announce reports.
	Blockage string
}

// Input is an accepted result, with the baseline that it was made on.
type Input struct {
	Task             int
	Commit, Baseline string
}

// Interrupt ends a task's job now.
type Interrupt struct{ Ref }

// Wake asks for a Tick at that time. It replaces any earlier one.
type Wake struct{ At time.Time }

// Reply answers the request that a task's agent waits on.
type Reply struct {
	Ref
	Answer agent.Answer
}

// Log is a line for the run's log.
type Log struct {
	Ref
	Text string
}

// Remark is a line for the log that the person who gave the command sees too.
type Remark struct{ Log }

// Notice says that a run has ended or, if Task is set or it hasn't, that it needs a person.
type Notice struct {
	Run  *Run
	Task *Task
}

func (Order) effect()     {}
func (Interrupt) effect() {}
func (Wake) effect()      {}
func (Reply) effect()     {}
func (Log) effect()       {}
func (Notice) effect()    {}

// Outcome is how a job ended.
type Outcome struct {
	Work Work
	// Hold is why it didn't succeed.
	Hold        *Hold
	Interrupted bool
	// Unfit is set, with Hold, when the workspace can't be used and another may do.
	Unfit bool
	// NeedsWorkspace is set when a job that was given none has met a conflict.
	NeedsWorkspace bool
	Start          Start
	// Aside lists the commits that an agent on a worker made and that aren't part of the work.
	Aside []string `json:",omitempty"`
}
