package workflow

import (
	_ "embed"
	"time"

	"cdg/internal/document"
	"cdg/internal/settings"
)

// Example is the commented workflow that init writes as untitled_dag.yaml.
//
//go:embed untitled_dag.yaml
var Example string

// Problem is one thing that is wrong with a workflow, with its place and its fix.
type Problem = document.Problem

// Schema is the JSON Schema of a workflow file.
func Schema() ([]byte, error) { return document.Schema[file]("cdg workflow") }

// file is a workflow as it is written. A nil or empty field leaves the choice to the settings.
type file struct {
	document.Place `json:"-"`

	SchemaURL          string              `json:"$schema,omitempty" jsonschema:"Where an editor finds this schema."`
	ExecutionMode      string              `json:"executionMode,omitempty" enum:"isolated-branches,shared-workspace" jsonschema:"isolated-branches (the default) gives each task a branch; shared-workspace runs all in one checkout and commits nothing."`
	MaxConcurrency     *int                `json:"maxConcurrency,omitempty" near:"concurrency,maxParallel" jsonschema:"How many tasks run at once; 0 or less is no limit. Default 4, or 1 in a shared workspace."`
	TaskAutoAccepted   settings.Acceptance `json:"taskAutoAccepted,omitempty" near:"autoAccepted" jsonschema:"With none, a finished task waits for a verdict. Default always."`
	DagAutoAccepted    settings.Acceptance `json:"dagAutoAccepted,omitempty" jsonschema:"With none, the finished workflow waits for a verdict. Default done."`
	BaseRef            string              `json:"baseRef,omitempty" near:"base,baseBranch" jsonschema:"The commit that the run starts from. Default the primary's HEAD."`
	RunOn              string              `json:"runOn,omitempty" near:"runsOn,queue" jsonschema:"The queue of workers for each task that names none. Default local."`
	ExcludeWorkspaces  []string            `json:"excludeWorkspaces,omitempty" jsonschema:"Registered workspaces not to use; . is the primary."`
	MergeConflictAgent conflictAgent       `json:"mergeConflictAgent,omitzero" near:"conflictAgent" jsonschema:"Who resolves conflicts. Default the task's own agent and model."`
	Checks             []settings.Check    `json:"checks,omitempty" jsonschema:"Replaces the checks of the settings; [] turns them off."`
	RepairRounds       *int                `json:"repairRounds,omitempty" min:"0" jsonschema:"How often an agent is handed failed checks before the task is held."`
	Timeout            time.Duration       `json:"timeout,omitempty" jsonschema:"The timeout of each task that sets none."`
	Budget             budget              `json:"budget,omitzero" jsonschema:"What all agents of the run may consume together."`
	Metadata           any                 `json:"metadata,omitempty" jsonschema:"Anything; cdg does not read it."`
	Tasks              []fileTask          `json:"tasks" max:"20000" near:"jobs,steps" jsonschema:"The work."`
}

type fileTask struct {
	document.Place `json:"-"`

	ID             int                 `json:"id" min:"1" jsonschema:"A positive whole number, unique in the workflow."`
	Title          string              `json:"title" jsonschema:"Names the task, its branch and its commit."`
	Prompt         string              `json:"prompt,omitempty" near:"instructions" jsonschema:"All that the agent is told."`
	Details        string              `json:"details,omitempty" jsonschema:"Another name for prompt; prompt wins."`
	Run            string              `json:"run,omitempty" near:"command,cmd,script" jsonschema:"A shell command in place of a prompt."`
	Description    string              `json:"description,omitempty" jsonschema:"For people only."`
	Dependencies   []int               `json:"dependencies,omitempty" min:"1" near:"dependsOn,dependOn,depends,dependency,deps,needs,after,requires,blockedBy" jsonschema:"The ids of the tasks whose accepted code this one starts with."`
	Agent          string              `json:"agent,omitempty" jsonschema:"A built-in agent, such as claude or codex, or one that the settings define."`
	Mode           string              `json:"mode,omitempty" near:"permissionMode" jsonschema:"What the agent may do without asking."`
	Model          string              `json:"model,omitempty" jsonschema:"The model, as the agent names it."`
	Effort         string              `json:"effort,omitempty" jsonschema:"The reasoning effort, as the agent names it."`
	AutoAccepted   settings.Acceptance `json:"autoAccepted,omitempty" near:"taskAutoAccepted" jsonschema:"With none or false, the finished task waits for a verdict."`
	RunOn          string              `json:"runOn,omitempty" near:"runsOn,queue" jsonschema:"The queue of workers that run its agent and its checks, or local."`
	BranchName     string              `json:"branchName,omitempty" near:"branch" jsonschema:"The task's branch, used as written."`
	Timeout        *time.Duration      `json:"timeout,omitempty" jsonschema:"Past this the task is held; 0 is no limit."`
	Budget         budget              `json:"budget,omitzero" jsonschema:"What this task's agents may consume."`
	AllowEmpty     bool                `json:"allowEmpty,omitempty" jsonschema:"Changing nothing is a fine result."`
	CommitMessage  string              `json:"commitMessage,omitempty" jsonschema:"The message of the task's commit, in place of commitTemplate."`
	Checks         []settings.Check    `json:"checks,omitempty" jsonschema:"Replaces the checks of the workflow; [] turns them off."`
	RepairRounds   *int                `json:"repairRounds,omitempty" min:"0" jsonschema:"How often the agent is handed failed checks before the task is held."`
	AllowProtected []string            `json:"allowProtected,omitempty" format:"glob" jsonschema:"Protected paths that this task may change."`
}

type conflictAgent struct {
	document.Place `json:"-"`

	Agent string `json:"agent,omitempty" jsonschema:"The agent's name."`
	Mode  string `json:"mode,omitempty" jsonschema:"Default the narrowest mode that can edit the workspace."`
	Model string `json:"model,omitempty" jsonschema:"The model, as the agent names it."`
}

type budget struct {
	Tokens int64   `json:"tokens,omitempty" min:"0" jsonschema:"The most tokens; 0 is no limit."`
	USD    float64 `json:"usd,omitempty" min:"0" near:"cost,dollars" jsonschema:"The most US dollars; 0 is no limit."`
}
