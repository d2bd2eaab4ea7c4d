// Package stage does the jobs that the rules order: the stages of the pipeline, and what verdicts do to branches.
//
// Every job can be repeated after a crash. A workflow's task and a register item go through the same code, and differ only
// in their landing.
package stage

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"cdg/internal/agent"
	"cdg/internal/committer"
	"cdg/internal/gate"
	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/workflow"
	"cdg/internal/workspace"
)

// ProjectEnv is set, to the primary's folder, for everything that runs in a task. That project's commands then only read.
const ProjectEnv = "CDG_PROJECT"

// Host is a job's link to whoever ordered it.
type Host interface {
	// Save records progress that must survive a crash.
	Save(run.Work) error
	Log(text string) error
	// Ask waits for a person's answer, or for ctx to end.
	Ask(ctx context.Context, request agent.Request) agent.Answer
	Messages() <-chan string
}

// Memory is what the jobs of one run share, to save each other work. Losing it loses nothing.
type Memory struct {
	merges sync.Map // *merge by set of commits
	passes sync.Map // by tree and command
	// resolving lets one conflict be resolved at a time, so that the next task finds the resolution.
	resolving   gate.Gate
	mu          sync.Mutex
	resolutions []run.Resolution
}

// Runner does jobs of one run, side by side.
type Runner struct {
	project *project.Project
	// env is that of agents and checks. gitEnv has the engine's mark too.
	env, gitEnv []string
	memory      *Memory
	repo        *git.Repo

	mu         sync.Mutex
	repos      map[string]*git.Repo
	committers map[string]*committer.Committer
	workspaces map[string]*workspace.Workspace
}

// NewRunner returns a runner whose jobs get that environment. token marks the Git processes that they start.
func NewRunner(p *project.Project, env []string, token string, memory *Memory) *Runner {
	r := &Runner{
		project: p, env: git.CleanEnv(env), gitEnv: proc.Marked(env, token), memory: memory,
		repos: map[string]*git.Repo{}, committers: map[string]*committer.Committer{}, workspaces: map[string]*workspace.Workspace{},
	}
	r.repo = r.repoAt(p.Root)
	return r
}

// Close ends the runner's Git processes.
func (r *Runner) Close() {
	for _, repo := range r.repos {
		repo.Close()
	}
}

// repoAt returns the repository in a folder. With none, it is the primary.
func (r *Runner) repoAt(dir string) *git.Repo {
	if dir == "" {
		return r.repo
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.repos[dir] == nil {
		r.repos[dir] = git.Open(dir, r.gitEnv)
	}
	return r.repos[dir]
}

func (r *Runner) committer(ctx context.Context, spec *workflow.Task) (*committer.Committer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := fmt.Sprint(spec.Hooks, spec.CommitTemplate)
	if r.committers[key] == nil {
		primary, err := r.repo.Worktree(r.project.Root)
		if err != nil {
			return nil, err
		}
		r.repo.Start()
		c, err := committer.New(ctx, primary, r.gitEnv, spec.Hooks, spec.CommitTemplate)
		if err != nil {
			return nil, err
		}
		r.committers[key] = c
	}
	return r.committers[key], nil
}

// Do does a job. When ctx ends, its agent, check or hook is interrupted; Git commands are left to finish.
func (r *Runner) Do(ctx context.Context, order run.Order, host Host) run.Outcome {
	j := &job{Runner: r, memory: r.memory, Order: order, host: host, stop: ctx, ctx: context.WithoutCancel(ctx), landing: integration{}, passedOn: order.Work.Tree}
	if order.Setting.Item != nil {
		j.landing = item{order.Setting.Item}
	}
	err := j.do()
	j.close()
	j.outcome.Work = j.Work
	unfit, isUnfit := errors.AsType[*workspace.UnfitError](err)
	hold, isHold := errors.AsType[*run.Hold](err)
	switch {
	case err == nil:
	case errors.Is(err, errNeedsWorkspace):
		j.outcome.NeedsWorkspace = true
	case isUnfit:
		j.outcome.Hold, j.outcome.Unfit = &unfit.Hold, true
	case isHold:
		j.outcome.Hold = hold
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		j.outcome.Interrupted = true
	default:
		j.outcome.Hold = &run.Hold{Reason: blame(order.Job.Stage, err), Diagnostic: err.Error()}
	}
	return j.outcome
}

// blame picks the hold reason for an error that has none of its own.
func blame(stage run.Stage, err error) run.Reason {
	if _, rejected := errors.AsType[*committer.RejectedError](err); rejected {
		return run.CheckFailed
	}
	if _, overwrite := errors.AsType[*git.OverwriteError](err); overwrite {
		return run.WorkspaceDirty
	}
	if _, busy := errors.AsType[*git.BusyError](err); busy {
		return run.OperationInProgress
	}
	switch stage {
	case run.Begin:
		return run.StartupFailed
	case run.Prepare:
		return run.SetupFailed
	case run.Executor:
		return run.AgentFailed
	case run.Guard, run.Checks:
		return run.CheckFailed
	case run.Reporter:
		return run.ReportFailed
	}
	return run.CheckoutFailed
}
