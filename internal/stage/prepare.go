package stage

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// prepare gives a task a workspace that shows its work: at first, its baseline. Later it takes in what people did while
// the task waited, and moves the work to a new baseline if there is one.
func (j *job) prepare() error {
	if j.shared() {
		return j.prepareShared()
	}
	fresh := j.Work.Baseline == ""
	j.noticeLoss()
	if err := cmp.Or(j.nameBranch(), j.keepStash()); err != nil {
		return err
	}
	if err := j.acquire(); err != nil {
		return err
	}
	if err := j.bringUpToDate(j.Next == run.Executor); err != nil {
		return err
	}
	if !fresh {
		if err := j.landing.resumed(j); err != nil {
			return err
		}
	}
	if j.ws == nil {
		return nil
	}
	if !j.entered() {
		name := j.Work.Branch
		if j.whole() || j.Next != run.Executor {
			name = ""
		}
		if err := j.enter(name, j.Work.Head, j.Work.Tree); err != nil {
			return err
		}
		j.logf("Working in %s, on %s", j.ws.Dir, j.Work.Branch)
	}
	if j.reading != nil {
		return nil // the agent has an operation of its own to finish
	}
	if err := j.setUp(j.Work.Tree); err != nil {
		return err
	}
	return j.noteGiven()
}

// sync merges the target ahead of a resume. If it fails, the branch and the workspace are as they were.
func (j *job) sync() error {
	j.noticeLoss()
	if j.Work.Dir == "" && j.ws != nil {
		j.ws.Touched() // it hasn't been entered, so the prepare that follows must read it
	}
	err := j.bringUpToDate(j.attached())
	if conflict, ok := errors.AsType[*conflictError](err); ok {
		conflict.hold.Diagnostic += "; nothing was changed\n  To hand those files to the conflict agent, add  --on-conflict agent"
		if len(conflict.Of) == 0 {
			conflict.hold.Diagnostic += "\n  To take the target's side, after a snapshot, add  --on-conflict target"
		}
	}
	return err
}

// noticeLoss deals with a workspace that was deleted while the task waited.
func (j *job) noticeLoss() {
	if j.ws != nil || j.Work.Dir == "" {
		return
	}
	j.remark("The workspace %s was gone. The work is taken from its checkpoint; what was only on disk is lost.", j.Work.Dir)
	j.Work.Dir, j.Work.Conflict, j.Work.Unsettled = "", nil, false
}

// nameBranch settles the branch's name, and holds the task if someone else has it.
func (j *job) nameBranch() error {
	w := &j.Work
	if w.Tip != "" {
		return nil
	}
	w.Branch = branch.OfTask(&j.Setting, &j.Spec)
	if j.whole() {
		w.Tip = j.Setting.Base
		return nil
	}
	if j.Spec.BranchName == "" && j.Setting.Item == nil {
		return nil // the run's prefix is free, and the branch is made only if it doesn't exist
	}
	if j.Workspace.Kind == run.Clone {
		defer func(clone string) { w.Clone = clone }(w.Clone)
		w.Clone = j.Workspace.Dir
	}
	tip, err := j.home().Resolve(git.Heads + w.Branch)
	if err != nil {
		return err
	}
	if tip != "" {
		if mine, err := j.mayReuse(tip); mine || err != nil {
			w.Tip = tip
			return err
		}
	}
	holders, err := branch.Holders(j.ctx, j.project, j.Setting.Clones, j.gitEnv, w.Branch)
	if len(holders) > 0 {
		return hold(run.BranchNameConflict, "the name %s is taken: %s", w.Branch, strings.Join(holders, "; "))
	}
	return err
}

// mayReuse reports whether an existing branch is the one that this job made before a crash, or that an item's earlier run left.
func (j *job) mayReuse(tip string) (bool, error) {
	if made, err := j.home().Resolve(j.pin(tip).Ref); made != "" || err != nil || j.Setting.Item == nil {
		return made != "" && j.Again, err
	}
	target, err := j.landing.tip(j)
	if err != nil {
		return false, err
	}
	if known, _ := j.repo.Resolve(tip); known == "" {
		return false, nil
	}
	return j.repo.Contains(j.ctx, target, tip)
}

// acquire claims a workspace that the task hasn't entered yet.
func (j *job) acquire() (err error) {
	if j.Workspace.Dir == "" || j.entered() {
		return nil
	}
	if j.ws == nil && j.Workspace.Kind != run.Pooled {
		return &workspace.UnfitError{Hold: *hold(run.WorkspaceDirty, "%s is gone", j.Workspace.Dir)}
	}
	if j.ws == nil {
		commit := cmp.Or(j.Work.Baseline, j.Setting.Base)
		if commit == "" {
			commit = git.Heads + j.Setting.Item.Target
		}
		if j.ws, err = workspace.Create(j.ctx, j.commits.Primary, j.Workspace.Dir, commit); err != nil {
			return err
		}
	}
	rescued, err := j.ws.Acquire(j.ctx, j.Setting.TaskRefs(j.Task), j.furnishing())
	if rescued != "" {
		j.logf("The idle workspace %s held changes. They are kept as %s", j.ws.Dir, rescued)
	}
	if err == nil && j.Workspace.Kind == run.Clone && !j.whole() {
		j.Work.Clone = j.ws.Dir
	}
	return err
}

// enter checks out head, as the branch name if that is set, with tree as its uncommitted files.
func (j *job) enter(name, head, tree string) error {
	if err := j.send(j.repo, j.ws.Repo, head); err != nil {
		return err
	}
	if err := j.ws.Enter(j.ctx, name, head, j.furnishing()); err != nil {
		return err
	}
	if !j.committed(version{head: head, tree: tree}) {
		if err := j.send(j.repo, j.ws.Repo, j.Work.Checkpoint); err != nil {
			return err
		}
		if err := j.ws.Show(j.ctx, tree, nil); err != nil {
			return err
		}
	}
	if err := j.ws.Copy(j.ctx, j.furnishing()); err != nil {
		return err
	}
	j.Work.Dir, j.Work.Given, j.Work.Tampered = j.ws.Dir, nil, nil
	return nil
}

func (j *job) setUp(tree string) error {
	return j.ws.Setup(j.ctx, j.furnishing(), tree, func() error {
		j.logf("Setting up: %s", j.Spec.Setup)
		result, err := j.shell(j.Spec.Setup, "setup", 0)
		if err == nil && !result.passed() {
			return hold(run.SetupFailed, "workspace.setup: %s", result)
		}
		return err
	})
}

// bringUpToDate takes in people's edits and a new baseline, and shows the result.
func (j *job) bringUpToDate(attach bool) error {
	if err := j.settle(); err != nil {
		return err
	}
	if j.Work.Conflict != nil {
		if err := j.resumeConflict(); err != nil {
			return err
		}
	}
	v, err := j.examine()
	if err != nil {
		return err
	}
	if r := j.reading; r != nil && r.Operation != "" {
		if j.Next != run.Executor || j.Sync != nil {
			return halfDone(*r, j.ws.Dir)
		}
		return nil
	}
	if r := j.examined; r != nil && j.Next != run.Executor {
		if err := j.refuseForeign(*r); err != nil {
			return err
		}
	}
	if v, err = j.rebase(v); err != nil {
		return err
	}
	return j.show(v, attach)
}

// rebase moves a version to the baseline that the task should have now.
func (j *job) rebase(v version) (version, error) {
	want := run.Baseline{Inputs: v.Inputs, Synced: v.Synced}
	if j.Job.Stage == run.Prepare {
		want.Inputs = commitsOf(j.Inputs)
	}
	if err := j.landing.wanted(j, &v, &want); err != nil {
		return v, err
	}
	if v.Commit != "" && want.Synced == v.Synced && slices.Equal(want.Inputs, v.Inputs) {
		return v, nil
	}
	// A conflict takes over the workspace, so the work is committed first.
	if v.Commit != "" && j.mayResolve() {
		sealed, err := j.seal(v, j.message())
		if err != nil {
			return v, err
		}
		if err := j.show(sealed, false); err != nil {
			return v, err
		}
		v = j.current()
	}
	commit, err := j.landing.baseline(j, v, want)
	if want.Commit = commit; err != nil {
		return v, err
	}
	if v.Commit == "" {
		v.Baseline = want
		return j.at(v, commit)
	}
	return j.moveOnto(v, want)
}

// mayResolve reports whether a conflict goes to an agent. Otherwise it refuses the sync that met it.
func (j *job) mayResolve() bool {
	return j.Job.Stage == run.Prepare && (j.Sync == nil || j.whole() || j.Sync.OnConflict == run.AskAgent)
}

func commitsOf(inputs []run.Input) (commits []string) {
	for _, input := range inputs {
		commits = append(commits, input.Commit)
	}
	return commits
}

// prepareShared takes the present files as the baseline, and changes none.
func (j *job) prepareShared() error {
	if j.ws == nil {
		return nil
	}
	r, err := j.ws.Recall(j.ctx)
	if err != nil {
		return err
	}
	v := j.current()
	if v.Commit == "" {
		if v.Commit, err = j.checkpoint(j.ws.Repo, r.Head, r.Tree); err != nil {
			return err
		}
		v.head, j.Work.Head, j.Work.Tree, j.Work.Checkpoint = v.Commit, v.Commit, r.Tree, v.Commit
	}
	v.tree, j.Work.Dir = r.Tree, j.ws.Dir
	return errors.Join(j.adopt(v), j.noteGiven())
}
