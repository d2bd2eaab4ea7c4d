package stage

import (
	"context"
	"errors"
	"fmt"

	"cdg/internal/branch"
	"cdg/internal/run"
	"cdg/internal/workflow"
	"cdg/internal/workspace"
)

// Trial is a copy of what a verdict will touch, to find out beforehand whether it can apply to every task.
type Trial struct {
	setting run.Setting
	verdict run.Verdict
	tasks   []trialTask
}

type trialTask struct {
	spec      workflow.Task
	work      run.Work
	workspace run.Workspace
	state     run.State
}

// NewTrial copies a case, so that the state may change while it is tried.
func NewTrial(c run.Case) Trial {
	trial := Trial{setting: c.Run.Setting, verdict: c.Verdict}
	tasks, reopens := c.Tasks, false
	for _, t := range c.Tasks {
		reopens = reopens || t.ID != 0 && t.State == run.Decided && c.Verdict.Action != run.Accept
	}
	if whole := c.Run.Whole(); reopens && whole.Work.Output != "" {
		tasks = append([]*run.Task{whole}, tasks...)
	}
	for _, t := range tasks {
		trial.tasks = append(trial.tasks, trialTask{*t.Spec, t.Work.Copy(), t.Workspace, t.State})
	}
	return trial
}

// Try refuses a verdict that would move a branch that a person has checked out, use a workspace that they have open, or
// make a commit that the repository won't have.
func (r *Runner) Try(ctx context.Context, trial Trial) error {
	v := trial.verdict
	if trial.setting.Plan.Shared {
		return nil
	}
	branches := map[string][]string{} // by repository
	own := map[string]bool{}
	for _, t := range trial.tasks {
		own[t.workspace.Dir] = true
		if err := r.tryWorkspace(t); err != nil {
			return err
		}
		if t.work.Tip == "" || v.Action == run.Accept && t.state == run.Decided || v.Action == run.Revise && v.Code == run.None && t.spec.ID != 0 {
			continue
		}
		if v.Code == run.Commit && v.Action.Final() && v.Message != "" && t.spec.ID != 0 {
			commits, err := r.committer(ctx, &t.spec)
			if err == nil {
				_, err = commits.Message(ctx, v.Message)
			}
			if err != nil {
				return fmt.Errorf("cannot %s with that message: %w", v.Action, err)
			}
		}
		branches[t.work.Clone] = append(branches[t.work.Clone], t.work.Branch)
	}
	pooled := ours(&trial.setting, run.Workspace{})
	for clone, names := range branches {
		err := branch.RefuseCheckedOut(ctx, r.repoAt(clone), func(dir string) bool { return own[dir] || pooled(dir) }, names...)
		if h, held := errors.AsType[*run.Hold](err); held && !r.movesNothing(ctx, trial) {
			return fmt.Errorf("cannot %s: %s", v.Action, h.Diagnostic)
		} else if err != nil && !held {
			return err
		}
	}
	return nil
}

func (r *Runner) tryWorkspace(t trialTask) error {
	if t.workspace.Dir == "" || t.state == run.Working {
		return nil
	}
	lock, err := workspace.Lock(r.project, t.workspace.Dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return errors.Join(err, fmt.Errorf("cannot give a verdict: the workspace %s is open in  cdg task view", t.workspace.Dir))
	}
	return nil
}

// movesNothing reports whether the verdict accepts work just as it is on its branches, which a person may well be trying out.
func (r *Runner) movesNothing(ctx context.Context, trial Trial) bool {
	for _, t := range trial.tasks {
		if trial.verdict.Action != run.Accept || t.state != run.Done || trial.verdict.Message != "" && t.spec.ID != 0 {
			return false
		}
		if t.workspace.Dir != "" {
			if tree, _ := workspace.Content(ctx, r.project, r.gitEnv, t.workspace.Dir); tree != t.work.Tree {
				return false
			}
		}
	}
	return true
}
