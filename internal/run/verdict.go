package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cdg/internal/workflow"
)

// Action is the kind of a verdict.
type Action string

// The verdicts. The first three are final, and apply to workflows too.
const (
	Accept         Action = "accept"
	Cancel         Action = "cancel"
	Defer          Action = "defer"
	Revise         Action = "revise"
	RequestChanges Action = "request-changes"
	Rework         Action = "rework"
)

// What a verdict does with the code.
const (
	Commit   = "commit"
	Snapshot = "snapshot"
	Discard  = "discard"
	None     = "none"
)

// What a verdict does to what is downstream.
const (
	Proceed        = "proceed"
	HoldDownstream = "hold"
	Cascade        = "cascade"
)

// Verdict is a person's judgement of a task or a workflow.
type Verdict struct {
	Action     Action `json:"action"`
	Code       string `json:"code,omitempty"`
	Downstream string `json:"downstream,omitempty"`
	Message    string `json:"message,omitempty"`
	// KeepMessage makes Message a note alone, and no commit's message.
	KeepMessage    bool `json:"keepMessage,omitempty"`
	SkipChecks     bool `json:"skipChecks,omitempty"`
	AllowProtected bool `json:"allowProtected,omitempty"`
	// Purge keeps nothing of discarded work, not even for undo.
	Purge bool `json:"purge,omitempty"`
	// At is when it was given, which is how undo knows the parts of one command.
	At time.Time `json:"at,omitzero"`
	// Spec is the task as its files now describe it, for a rework.
	Spec *workflow.Task `json:"spec,omitempty"`
}

// Final reports whether the verdict decides.
func (a Action) Final() bool { return a == Accept || a == Cancel || a == Defer }

func (a Action) result() Result {
	switch a {
	case Cancel:
		return Cancelled
	case Defer:
		return Deferred
	}
	return Accepted
}

// Codes lists the values that --code takes with the action, the default first.
func (a Action) Codes(onWorkflow bool) []string {
	switch {
	case a == Accept:
		return []string{Commit}
	case a == Rework, a.Final() && onWorkflow:
		return []string{Snapshot, Discard}
	case a.Final():
		return []string{Snapshot, Commit, Discard}
	case a == Revise:
		return []string{None, Commit, Snapshot, Discard}
	case a == RequestChanges:
		return []string{Commit, None}
	}
	return nil
}

// Downstreams lists the values that --downstream takes with the action.
func (a Action) Downstreams() []string {
	if a.Final() {
		return []string{Proceed, HoldDownstream, Cascade}
	}
	return nil
}

// Question is a refusal that an answer from the person lifts.
type Question struct {
	Text string `json:"text"`
	// Flag is the one that answers it: "downstream", "yes", or "kill" for a choice between --kill and --pause.
	Flag    string   `json:"flag"`
	Choices []string `json:"choices,omitempty"`
}

func (q *Question) Error() string {
	switch q.Flag {
	case "yes":
		return q.Text + "\n  To agree, add  -y"
	case "kill":
		return q.Text + "\n  Add  -k (--kill) to end it now, or  -p (--pause) to let it finish its turn"
	}
	return fmt.Sprintf("%s\n  Add  --%s %s", q.Text, q.Flag, strings.Join(q.Choices, "|"))
}

// complete fills in the verdict's defaults, and refuses what doesn't go together.
func (v Verdict) complete(r *Run, onWorkflow bool) (Verdict, error) {
	codes := v.Action.Codes(onWorkflow)
	switch {
	case codes == nil || onWorkflow && !v.Action.Final():
		return v, fmt.Errorf("%q is not a verdict that applies here", v.Action)
	case r.Plan.Shared && v.Action == Rework:
		return v, errors.New("cannot rework in shared-workspace mode: there is no baseline to go back to")
	case r.Plan.Shared && v.Code != "":
		return v, errors.New("--code has no meaning in shared-workspace mode: the files stay where they are")
	case v.Code != "" && !slices.Contains(codes, v.Code):
		return v, fmt.Errorf("%s takes --code %s, not %q", v.Action, strings.Join(codes, " or "), v.Code)
	case v.Downstream != "" && !v.Action.Final():
		return v, fmt.Errorf("%s takes no --downstream: the task isn't decided by it", v.Action)
	case v.Downstream != "" && !slices.Contains(v.Action.Downstreams(), v.Downstream):
		return v, fmt.Errorf("--downstream takes %s, not %q", strings.Join(v.Action.Downstreams(), " or "), v.Downstream)
	case v.Action == RequestChanges && strings.TrimSpace(v.Message) == "":
		return v, errors.New("request-changes needs the changes:  -m TEXT")
	case (v.SkipChecks || v.AllowProtected) && v.Action != Accept:
		return v, errors.New("--skip-checks and --allow-protected go with accept")
	case v.Purge && v.Code != Discard:
		return v, errors.New("--purge goes with --code discard")
	}
	v.Code = cmp.Or(v.Code, codes[0])
	switch v.Action {
	case Accept:
		v.Downstream = cmp.Or(v.Downstream, Proceed)
	case Defer:
		v.Downstream = cmp.Or(v.Downstream, Cascade)
	}
	return v, nil
}
