// Package agent runs one turn of a coding agent and says, from the agent's structured events alone, how it ended.
package agent

import (
	"context"
	"time"

	"cdg/internal/agent/catalog"
)

// Turn is one prompt to an agent, in a new session or an earlier one.
type Turn struct {
	Agent  catalog.Agent
	Dir    string
	Env    []string // the agent's whole environment
	Token  string   // marks every process of the turn; see package proc
	Prompt string
	// Session is the session to continue. Empty starts a new one.
	Session string
	// Spent is what the earlier turns of Session reported, for agents whose counts accumulate.
	Spent Usage
	// ReadOnly replaces the agent's mode with its narrowest one that can read the folder.
	ReadOnly bool
	// Messages carries a person's words to the agent while it works. It may be nil.
	Messages <-chan string

	// OnSession gets the session's id before the agent can change a file. An error ends the turn.
	OnSession func(id string) error
	// OnText gets what the agent said, ran and edited, as readable text of one or more lines.
	OnText func(text string)
	// OnActivity is called for any sign of life, also one that has no text.
	OnActivity func()
	// OnUsage gets the turn's usage so far, each time it grows.
	OnUsage func(Usage)
	// Ask blocks until the request is answered or ctx ends. Calls never overlap. When it is nil, every request is denied.
	Ask func(ctx context.Context, r Request) Answer
}

// Request is an agent's request for permission, or its question.
type Request struct {
	Question bool     `json:"question,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	Detail   string   `json:"detail"` // the exact command, edit or question
	Options  []string `json:"options,omitempty"`
}

// Answer replies to a Request. Text is the answer to a question, the reason for a denial, or a word to go with an approval.
type Answer struct {
	Allow bool   `json:"allow"`
	Text  string `json:"text,omitempty"`
}

// Usage is what an agent consumed. A nil field is unknown, which is not zero.
type Usage struct {
	InputTokens  *int64   `json:"inputTokens,omitempty"` // cached ones included
	OutputTokens *int64   `json:"outputTokens,omitempty"`
	USD          *float64 `json:"usd,omitempty"`
}

// Ending is how a turn ended.
type Ending string

// Only Succeeded is success.
const (
	Succeeded    Ending = "succeeded"
	Failed       Ending = "failed"       // it reported a failure, could not start, or sent a malformed stream
	Interrupted  Ending = "interrupted"  // the context ended first
	UsageLimit   Ending = "usage-limit"  // see Outcome.ResetsAt
	APIError     Ending = "api-error"    // an overload, a server error or a cut stream: worth another try
	Unauthorized Ending = "unauthorized" // a missing or refused login
	NoResult     Ending = "no-result"    // it exited without saying how the turn ended
	NoSession    Ending = "no-session"   // Turn.Session does not exist, and nothing ran
	Unsupported  Ending = "unsupported"  // the program is too old
)

// Outcome is the end of a turn. By then no process of the turn is left.
type Outcome struct {
	Ending     Ending
	Diagnostic string // the cause, when Ending is not Succeeded
	Message    string // the agent's last message
	Denials    []string
	Usage      Usage     // of this turn alone
	ResetsAt   time.Time // when a usage limit lifts, if the agent said
}
