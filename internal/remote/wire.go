// Package remote is the engine's side of a job that runs on a worker, and what the two sides say to each other. It knows
// nothing of Temporal: the engine talks JSON lines with a helper, cdg-worker, that does.
package remote

import (
	"time"

	"cdg/internal/agent"
	"cdg/internal/git"
	"cdg/internal/run"
)

// Ticket is all that Temporal stores of a job.
type Ticket struct {
	// Token is the job's, and the id of its Temporal workflow. Key is its run's.
	Token, Key string
	Queue      string
	// Prefer is the worker that last had the task.
	Prefer string
	// Git is the remote, and Order the commit there that holds the order.
	Git, Order string
	LostAfter  time.Duration
	// LFS is the filter of the engine's repository, so that the same files are pointers on the worker.
	LFS git.LFSFilter
}

// Result names the parcel that counts. A job that was cancelled with no worker at it has none.
type Result struct {
	Attempt int
	Commit  string
	Failure string
}

// Report is a worker's call to the engine. But for its lines, each replaces the one before.
type Report struct {
	Attempt int
	Lines
	Worker   string
	Session  run.Session
	Attempts []run.Attempt
	Question *Question
	// Got lists the mail that needn't be sent again.
	Got []string
	// Unable, if set, is why the worker has turned the job down. The report holds nothing else.
	Unable string
}

// Lines is a stretch of an attempt's log. From counts the entries before it, so that none is logged twice.
type Lines struct {
	From int
	Log  []string
}

// Question is a request that waits for a person.
type Question struct {
	ID      string
	Request agent.Request
}

// Mail is the answer to the Question with its ID, or else a person's message.
type Mail struct {
	ID     string
	Answer *agent.Answer
	Text   string
}

// Command is a line from the engine to its helper.
type Command struct {
	Token string
	// Start starts the job, or attaches to it.
	Start  *Ticket
	Cancel bool
	Mail   *Mail
}

// Event is a line from the helper to the engine. With no Report and no Result, it says why the job waits, or that it no longer does.
type Event struct {
	Token   string
	Waiting string
	Report  *Report
	Result  *Result
}
