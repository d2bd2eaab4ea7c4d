// Package workflow reads and validates workflow files, and resolves them with the settings into plans.
package workflow

import (
	"time"

	"cdg/internal/agent/catalog"
)

// Plan is a workflow with every default, setting and flag applied. It is stored with the run, so its JSON is a stored format.
type Plan struct {
	Name string `json:"name"`
	// File is the path under dags/, with its extension and forward slashes.
	File              string   `json:"file"`
	Shared            bool     `json:"shared,omitempty"` // executionMode: shared-workspace
	MaxConcurrency    int      `json:"maxConcurrency"`   // 0 is no limit
	AutoAccepted      bool     `json:"autoAccepted,omitempty"`
	BaseRef           string   `json:"baseRef,omitempty"`
	ExcludeWorkspaces []string `json:"excludeWorkspaces,omitempty"`
	Budget            Budget   `json:"budget,omitzero"`
	// Integration is how the merged result is checked and repaired. Its ID is 0, and its Agent is its ConflictAgent.
	Integration Task   `json:"-"`
	Tasks       []Task `json:"-"` // in id order
}

// Task is everything that the pipeline needs to know about one piece of work.
type Task struct {
	ID           int    `json:"id"`
	Title        string `json:"title"`
	Description  string `json:"description,omitempty"`
	Prompt       string `json:"prompt,omitempty"`
	Run          string `json:"run,omitempty"`
	Dependencies []int  `json:"dependencies,omitempty"` // sorted, each once
	BranchName   string `json:"branchName,omitempty"`
	RunOn        string `json:"runOn,omitempty"` // a queue of workers; empty is here
	AutoAccepted bool   `json:"autoAccepted,omitempty"`
	AllowEmpty   bool   `json:"allowEmpty,omitempty"`
	// CommitMessage is the task's own, or else CommitTemplate filled with the title.
	CommitMessage  string `json:"commitMessage"`
	CommitTemplate string `json:"commitTemplate"`

	// Agent is zero for a run task. ConflictAgent is zero if no agent is installed.
	Agent         catalog.Agent   `json:"agent,omitzero"`
	Fallbacks     []catalog.Agent `json:"fallbacks,omitempty"`
	ConflictAgent catalog.Agent   `json:"conflictAgent,omitzero"`
	Reporter      catalog.Agent   `json:"reporter,omitzero"`

	Timeout        time.Duration `json:"timeout,omitempty"`
	SilenceTimeout time.Duration `json:"silenceTimeout,omitempty"`
	RetryDelay     time.Duration `json:"retryDelay,omitempty"`
	Budget         Budget        `json:"budget,omitzero"`

	Checks       []Check `json:"checks,omitempty"`
	RepairRounds int     `json:"repairRounds,omitempty"`
	Hooks        bool    `json:"hooks,omitempty"`
	// Protect holds the patterns of the settings, to be applied after the built-in ones.
	Protect        []string `json:"protect,omitempty"`
	AllowProtected []string `json:"allowProtected,omitempty"`

	Copy        []string `json:"copy,omitempty"`
	Setup       string   `json:"setup,omitempty"`
	SetupInputs []string `json:"setupInputs,omitempty"`
}

// Check is a command that must pass on a result.
type Check struct {
	ID      string        `json:"id"`
	Run     string        `json:"run"`
	Timeout time.Duration `json:"timeout,omitempty"`
	Paths   []string      `json:"paths,omitempty"`
}

// Budget limits what agents may consume. A zero field is no limit.
type Budget struct {
	Tokens int64   `json:"tokens,omitempty"`
	USD    float64 `json:"usd,omitempty"`
}
