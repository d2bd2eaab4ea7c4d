package run

import (
	"fmt"
	"time"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/workflow"
)

// State is where a task stands.
type State string

// The states of a task.
const (
	Blocked State = "blocked" // waits for upstream, a slot, a workspace or the queue
	Working State = "working"
	Held    State = "held"
	Paused  State = "paused"
	Killed  State = "killed"
	Done    State = "done" // waits for a verdict
	Decided State = "decided"
)

// Result is the final verdict on a task or a run.
type Result string

// The results.
const (
	Accepted     Result = "accepted"
	AutoAccepted Result = "auto-accepted"
	Cancelled    Result = "cancelled"
	Deferred     Result = "deferred"
	Unreviewed   Result = "unreviewed"
)

// Wanted reports whether the result goes downstream.
func (r Result) Wanted() bool { return r == Accepted || r == AutoAccepted }

// Stage is a step of the pipeline, or another job that the engine does for a task.
type Stage string

// The stages of the pipeline, in order.
const (
	Prepare   Stage = "prepare"
	Executor  Stage = "executor"
	Guard     Stage = "guard"
	Checks    Stage = "checks"
	Reporter  Stage = "reporter"
	Integrate Stage = "integrate"
)

// The jobs outside the pipeline. A task keeps its state while one runs.
const (
	Begin    Stage = "start"    // resolve a run's base and make its integration branch
	Judge    Stage = "verdict"  // do to the branch what a verdict says
	Sync     Stage = "sync"     // merge the target before a resume, which is refused if that fails
	Announce Stage = "announce" // tell the landing that the task has stopped
	Release  Stage = "release"  // give a replica back
)

// Reason is why a task is held.
type Reason string

// The hold reasons.
const (
	WorkspaceDirty      Reason = "workspace-dirty"
	OperationInProgress Reason = "git-operation-in-progress"
	BranchNameConflict  Reason = "branch-name-conflict"
	CheckoutFailed      Reason = "branch-checkout-failed"
	Drifted             Reason = "integration-branch-drifted"
	StartupFailed       Reason = "dag-startup-failed"
	MergeConflict       Reason = "merge-conflict"
	IntegrationConflict Reason = "integration-merge-conflict"
	DownstreamHold      Reason = "downstream-hold"
	MirrorUnavailable   Reason = "mirror-unavailable"
	APIError            Reason = "agent-api-error"
	SessionEnded        Reason = "agent-session-ended"
	VersionUnsupported  Reason = "agent-version-unsupported"
	AgentFailed         Reason = "agent-failed"
	SetupFailed         Reason = "setup-failed"
	Timeout             Reason = "timeout"
	UsageLimit          Reason = "usage-limit"
	BudgetExceeded      Reason = "budget-exceeded"
	CheckFailed         Reason = "check-failed"
	ConfigWrite         Reason = "agent-config-write"
	ReportFailed        Reason = "report-failed"
)

// Hold is why a task stopped. As an error, it is how a stage says so.
type Hold struct {
	Reason     Reason `json:"reason"`
	Diagnostic string `json:"diagnostic,omitempty"`
	// Passing is set for an API error that is worth another try.
	Passing bool `json:"passing,omitempty"`
	// Agent is the one that reached a usage limit.
	Agent string `json:"agent,omitempty"`
	// RetryAt is when the task goes on by itself.
	RetryAt time.Time `json:"retryAt,omitzero"`
}

func (h *Hold) Error() string { return string(h.Reason) + ": " + h.Diagnostic }

// The marks of a task that would have been accepted by itself, but waits for a verdict.
const (
	ZeroOutput  = "zero output"
	DeniedTools = "denied tools"
)

// Job is the recorded intent to do something for a task. After a crash it is done again, so every job can be repeated.
type Job struct {
	Stage Stage     `json:"stage"`
	At    time.Time `json:"at"`
	// Token marks the processes that the job starts.
	Token   string   `json:"token"`
	Verdict *Verdict `json:"verdict,omitempty"`
	Resume  *Resume  `json:"resume,omitempty"`
}

func (j *Job) inPipeline() bool {
	switch j.Stage {
	case Begin, Judge, Sync, Announce, Release:
		return false
	}
	return true
}

// stop is what becomes of a working task when its job ends.
type stop struct {
	State State `json:"state,omitempty"`
	Hold  *Hold `json:"hold,omitempty"`
}

// Task is one piece of work in a run.
type Task struct {
	ID     int            `json:"id"`
	Spec   *workflow.Task `json:"-"`
	State  State          `json:"state"`
	Result Result         `json:"result,omitempty"`
	// Stage is the one that it is in or stopped in, and Next the one that it goes on at once its workspace is ready.
	Stage Stage `json:"stage,omitempty"`
	Next  Stage `json:"next,omitempty"`
	Hold  *Hold `json:"hold,omitempty"`
	// Mark is ZeroOutput or DeniedTools.
	Mark string `json:"mark,omitempty"`
	Job  *Job   `json:"job,omitempty"`
	Jobs int    `json:"jobs,omitempty"`
	Stop stop   `json:"stop,omitzero"`
	// Asking is the agent's request that waits for a person.
	Asking *agent.Request `json:"asking,omitempty"`

	Workspace Workspace `json:"workspace,omitzero"`
	// WantsWorkspace is set when the workflow's own task, or a remote one, has met a conflict or a hook. Until then it needs none.
	WantsWorkspace bool `json:"wantsWorkspace,omitempty"`
	Work           Work `json:"work,omitzero"`

	// Feedback is every review message so far, and Notes every note given at a resume.
	Feedback []string `json:"feedback,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	// Requests are those of them that the executor has yet to satisfy, and Handoff tells it why it is started again.
	Requests []string `json:"requests,omitempty"`
	Handoff  string   `json:"handoff,omitempty"`
	// Repairs counts the repair rounds that are left, and Retries the passing failures in a row.
	Repairs int `json:"repairs,omitempty"`
	Retries int `json:"retries,omitempty"`
	// Sync is a merge of the target that the next prepare must make.
	Sync *SyncOptions `json:"sync,omitempty"`
	// Verdict is an accept or a revise that waits for the pipeline.
	Verdict *Verdict `json:"verdict,omitempty"`
	// Stale is set when a result that the task was built on has been taken back.
	Stale bool `json:"stale,omitempty"`
	// Note is the message of the final verdict, and Overrides lists what people approved in spite of the pipeline.
	Note      string   `json:"note,omitempty"`
	Overrides []string `json:"overrides,omitempty"`
	// Cleared is set on a task of a reviewed run that the next submission runs again.
	Cleared bool      `json:"cleared,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`

	refusal string
	entry
}

func (t *Task) whole() bool { return t.ID == 0 }

// begun reports whether the task has work or a workspace that a verdict must deal with.
func (t *Task) begun() bool {
	return t.Work.Baseline != "" || t.Workspace.Dir != "" || t.Job != nil && t.Job.inPipeline()
}

// concluding reports whether a final verdict is being applied to the task's branch.
func (t *Task) concluding() bool {
	return t.Job != nil && t.Job.Stage == Judge && t.Job.Verdict.Action.Final()
}

// WaitsForPerson reports whether the task stays as it is until a person does something.
func (t *Task) WaitsForPerson() bool {
	return t.Asking != nil || t.State == Done || t.State == Paused || t.State == Killed || t.State == Held && t.Hold.RetryAt.IsZero()
}

// Agent returns the agent that has the task's session or, if none has, the task's own.
func (t *Task) Agent() catalog.Agent {
	for _, a := range t.Spec.Fallbacks {
		if a.Name == t.Work.Session.Agent && a.Name != t.Spec.Agent.Name {
			return a
		}
	}
	return t.Spec.Agent
}

// Refused returns why the last command on the task had no effect, if that came to light only in its job.
func (t *Task) Refused() error {
	if t.refusal == "" {
		return nil
	}
	return fmt.Errorf("%s: %s", t.label(), t.refusal)
}

// Tidying reports whether a task that has stopped still has a job that no command asked for.
func (r *Run) Tidying() bool {
	for t := range r.running {
		if t.Job.Stage == Announce || t.Job.Stage == Release {
			return true
		}
	}
	return false
}

// Settling reports whether a verdict on the workflow has yet to take its effect.
func (r *Run) Settling() bool { return r.Verdict != nil || r.Whole().Settling() }

// Settling reports whether a command on the task has yet to take its effect.
func (t *Task) Settling() bool {
	return t.Job != nil && (!t.Job.inPipeline() || t.Verdict != nil || t.Stop.State == Killed)
}
