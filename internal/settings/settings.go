// Package settings reads and edits a project's shared and local settings.
package settings

import (
	"time"

	"cdg/internal/document"
)

// Settings is the shared settings with the local ones laid over them. Start from Load or Default, which fill in the defaults.
type Settings struct {
	document.Place `json:"-"`
	// Dir is the .codedag folder.
	Dir   string `json:"-"`
	local document.Place

	SchemaURL        string     `json:"$schema,omitempty" jsonschema:"Where an editor finds this schema."`
	MaxConcurrency   *int       `json:"maxConcurrency,omitempty" near:"concurrency" jsonschema:"How many tasks of a workflow run at once; 0 or less is no limit. Default 4, or 1 in a shared workspace."`
	TaskAutoAccepted Acceptance `json:"taskAutoAccepted,omitempty" jsonschema:"With none, a finished task waits for a verdict. Default always."`
	DagAutoAccepted  Acceptance `json:"dagAutoAccepted,omitempty" jsonschema:"With none, a finished workflow waits for a verdict. Default done."`

	AvailableAgents []string                `json:"availableAgents,omitempty" jsonschema:"The built-in agents that tasks may use. Default all."`
	DefaultAgent    string                  `json:"defaultAgent,omitempty" jsonschema:"The agent of a task that names none. Default the first installed of codex and claude."`
	Agents          map[string]CustomAgent  `json:"agents,omitempty" jsonschema:"Your own agents, by name."`
	AgentDefaults   map[string]AgentOptions `json:"agentDefaults,omitempty" jsonschema:"By agent name, the mode, model and effort that a task leaves unset."`
	FallbackAgents  []string                `json:"fallbackAgents,omitempty" jsonschema:"The agents that take over, in order, when a task's agent reaches its usage limit."`
	Reporter        *Reporter               `json:"reporter,omitempty" jsonschema:"An agent that writes each task's report, read-only."`
	RetryDelay      time.Duration           `json:"retryDelay,omitempty" jsonschema:"The first wait after a usage limit with no reset time. After a passing API error it is a quarter of that. Default 1m."`
	SilenceTimeout  time.Duration           `json:"silenceTimeout,omitempty" jsonschema:"An agent that prints nothing for so long is held; 0 is off. Default 30m."`

	Checks         []Check  `json:"checks,omitempty" jsonschema:"Commands that must pass on every result."`
	RepairRounds   int      `json:"repairRounds,omitempty" min:"0" jsonschema:"How often an agent is handed failed checks before the task is held. Default 2."`
	Hooks          bool     `json:"hooks,omitempty" jsonschema:"Whether the repository's commit hooks run on results. Default true."`
	Protect        []string `json:"protect,omitempty" format:"glob" near:"protected" jsonschema:"More paths that agents may not change. A leading ! takes paths away."`
	CommitTemplate string   `json:"commitTemplate,omitempty" jsonschema:"The message of a task's commit, with {title} for its title. Default {title}."`

	Workspace       Workspace `json:"workspace,omitzero" jsonschema:"How workspaces are prepared and kept."`
	ReplicaWorkdirs []string  `json:"replicaWorkdirs,omitempty" jsonschema:"Worktrees or clones that replace the pool. Belongs in the local settings."`
	Register        Register  `json:"register,omitzero" jsonschema:"Where items are kept, and where their work lands."`
	Remote          *Remote   `json:"remote,omitempty" jsonschema:"How tasks with runOn reach their workers."`
	Notify          Command   `json:"notify,omitempty" jsonschema:"Runs when work needs a person or ends: a shell command, or a program and its arguments."`
}

// CustomAgent is an agent that the settings define.
type CustomAgent struct {
	Command  []string `json:"command" jsonschema:"The program and its arguments."`
	Protocol string   `json:"protocol,omitempty" enum:"text,acp" jsonschema:"text (the default) reads the prompt on standard input; acp speaks the Agent Client Protocol."`
}

// AgentOptions is what a piece of work can choose about its agent.
type AgentOptions struct {
	document.Place `json:"-"`

	Mode   string `json:"mode,omitempty" jsonschema:"What the agent may do without asking."`
	Model  string `json:"model,omitempty" jsonschema:"The model, as the agent names it."`
	Effort string `json:"effort,omitempty" jsonschema:"The reasoning effort, as the agent names it."`
}

// Reporter is the agent that writes reports.
type Reporter struct {
	Agent  string `json:"agent" jsonschema:"The agent's name."`
	Model  string `json:"model,omitempty" jsonschema:"The model, as the agent names it."`
	Effort string `json:"effort,omitempty" jsonschema:"The reasoning effort, as the agent names it."`
}

// Workspace is how workspaces are prepared and how long the pool keeps them.
type Workspace struct {
	Copy        []string      `json:"copy,omitempty" format:"glob" jsonschema:"Ignored files to copy from the primary, afresh for each task."`
	Setup       string        `json:"setup,omitempty" jsonschema:"A shell command that runs in a workspace before its first task."`
	SetupInputs []string      `json:"setupInputs,omitempty" format:"glob" jsonschema:"Files whose change makes setup run again."`
	MaxIdle     int           `json:"maxIdle,omitempty" min:"0" jsonschema:"How many idle workspaces the pool keeps. Default 8."`
	IdleTimeout time.Duration `json:"idleTimeout,omitempty" jsonschema:"How long the pool keeps an idle workspace. Default 336h."`
}

// Register is where the items are and where their work lands.
type Register struct {
	Dir    string `json:"dir,omitempty" jsonschema:"The folder of the items, from the repository's root."`
	Target string `json:"target,omitempty" jsonschema:"The branch that items land on. Default the one checked out when an item first runs."`
}

// Default is the settings of a project that has no settings file.
func Default() *Settings {
	return &Settings{
		TaskAutoAccepted: Always,
		DagAutoAccepted:  Done,
		RetryDelay:       time.Minute,
		SilenceTimeout:   30 * time.Minute,
		RepairRounds:     2,
		Hooks:            true,
		CommitTemplate:   "{title}",
		Workspace:        Workspace{MaxIdle: 8, IdleTimeout: 14 * 24 * time.Hour},
	}
}

// At is the place of a setting in whichever file it comes from.
func (s *Settings) At(key string) document.Place {
	if s.local.Has(key) {
		return s.local.At(key)
	}
	return s.Place.At(key)
}

// Schema is the JSON Schema of both settings files.
func Schema() ([]byte, error) { return document.Schema[Settings]("cdg settings") }
