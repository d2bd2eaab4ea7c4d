package run

import (
	"strings"
	"time"
)

// RemoteFailed holds a task whose job couldn't get to a worker, or back.
const RemoteFailed Reason = "remote-failed"

// Remote is how a run reaches its workers.
type Remote struct {
	Temporal  string `json:"temporal"`
	Namespace string `json:"namespace,omitempty"`
	Git       string `json:"git"`
	// LostAfter is the silence after which a worker's job goes to another.
	LostAfter time.Duration `json:"lostAfter"`
}

// remote reports whether the task's executor, checks and reporter run on a worker. It then needs a workspace here only for
// a conflict, a hook or a person's edits.
func (t *Task) remote() bool { return t.Spec.RunOn != "" }

func (t *Task) revising() bool { return t.Verdict != nil && t.Verdict.Action == Revise }

// Succeeding returns the order with which a worker goes on from the checkpoint of one that was lost.
func (o Order) Succeeding(lost Work) Order {
	o.Work = lost
	if o.Job.Stage == Executor {
		o.FollowUp = strings.TrimSpace(o.FollowUp + "\n\n" + interruptedHandoff("") +
			" The files are those of the last checkpoint, so your latest edits may be gone: look before you rely on them.")
	}
	return o
}
