package stage

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
)

// show makes a version the task's: its record, its branch and, if it has entered one, its workspace.
// With attach the workspace has the branch checked out. Without, it holds no branch, so that a person can check it out.
func (j *job) show(v version, attach bool) error {
	if v.head != v.tip && !j.whole() || attach {
		if err := j.refuseCheckedOut(); err != nil {
			return err
		}
	}
	files := j.entered() && (v.tree != j.Work.Tree || j.reading != nil || j.Work.Unsettled)
	if files && j.Workspace.Kind != run.Pooled {
		changes, err := j.repo.Changes(j.shownTree(), v.tree)
		if err = cmp.Or(err, j.refuseOverwrite(changes)); err != nil {
			return err
		}
	}
	moves := v.head != j.Work.Head && v.head != j.Work.Checkpoint
	if err := j.adopt(v); err != nil {
		return err
	}
	if files || moves {
		j.Work.Unsettled = j.entered()
		if err := j.save(); err != nil {
			return err
		}
	}
	if err := j.send(j.repo, j.home(), j.Work.Checkpoint); err != nil {
		return err
	}
	if files {
		if err := j.send(j.repo, j.ws.Repo, j.Work.Checkpoint); err != nil {
			return err
		}
		if err := j.ws.Show(j.ctx, v.tree, j.reading); err != nil {
			return err
		}
	}
	if err := j.moveRefs(attach); err != nil {
		return err
	}
	j.Work.Unsettled, j.reading = false, nil
	return nil
}

func (j *job) shownTree() string {
	if j.reading != nil {
		return j.reading.Tree
	}
	return j.Work.Tree
}

// refuseOverwrite protects a replica's ignored files. Files that are new and not yet staged are in the way of nothing.
func (j *job) refuseOverwrite(changes []git.Change) error {
	if j.Work.Unsettled {
		return nil
	}
	return j.ws.RefuseOverwrite(j.ctx, changes)
}

// moveRefs puts the branch and the workspace's HEAD at Work.Head. The integration branch moves only when the results land.
func (j *job) moveRefs(attach bool) error {
	w := &j.Work
	attach = attach && !j.whole()
	var updates []git.RefUpdate
	if !j.whole() {
		tip, err := j.home().Resolve(git.Heads + w.Branch)
		if err != nil {
			return err
		}
		if tip != w.Head && tip != w.Tip && tip != "" {
			return hold(run.CheckoutFailed, "someone has just moved %s; a recover takes their commits in", w.Branch)
		}
		if tip != w.Head {
			updates = append(updates, git.RefUpdate{Ref: git.Heads + w.Branch, Old: tip, New: w.Head})
		}
	}
	repo := j.home()
	if j.entered() && !attach {
		repo, updates = j.ws.Repo, append(updates, j.ws.Detach(w.Head))
		// Git refuses to move a branch and, in the same transaction, the HEAD of its own folder that points at it.
		if repo.Dir == j.ws.Dir && len(updates) > 1 {
			if err := repo.UpdateRefs(updates[0]); err != nil {
				return err
			}
			updates = updates[1:]
		}
	}
	if err := repo.UpdateRefs(updates...); err != nil {
		return err
	}
	if !j.whole() {
		w.Tip = w.Head
	}
	if !j.entered() {
		return nil
	}
	j.ws.Leave(w.Head)
	if attach && !j.attached() {
		return j.ws.Attach(j.ctx, w.Branch)
	}
	return nil
}

// attached reports whether the workspace is seen to have the task's branch checked out.
func (j *job) attached() bool { return j.entered() && j.ws.IsOn(j.Work.Branch) }

// refuseCheckedOut holds the task if a person has its branch checked out. While its workspace has, nobody else can.
func (j *job) refuseCheckedOut() error {
	if j.attached() || j.Work.Tip == "" && j.Setting.Item == nil {
		return nil
	}
	return branch.RefuseCheckedOut(j.ctx, j.home(), ours(&j.Setting, j.Workspace), j.Work.Branch)
}

func ours(s *run.Setting, own run.Workspace) func(dir string) bool {
	return func(dir string) bool { return dir == own.Dir || filepath.Dir(dir) == project.Resolve(s.Pool) }
}

// settle puts the work back in a workspace that cdg had lent out or was changing. What is there is kept on a private ref.
func (j *job) settle() error {
	if !j.Work.Unsettled || !j.entered() || j.Work.Conflict != nil {
		return nil
	}
	r, err := j.ws.Read(j.ctx)
	if err != nil {
		return err
	}
	if j.dropped = r.Tree; r.Tree != j.Work.Tree || r.Head != j.Work.Head && r.Head != j.Work.Baseline {
		if _, err := j.checkpoint(j.ws.Repo, r.Head, r.Tree); err != nil {
			return err
		}
	}
	v, attach := j.current(), j.ws.IsOn(j.Work.Branch)
	if attach {
		v.tip = r.Head
	}
	if r.Tree == v.tree && r.Operation == "" {
		j.Work.Unsettled = false
	}
	return j.show(v, attach || j.Job.Stage == run.Executor)
}

// lend lets something that isn't the executor use the workspace, and then drops whatever it wrote, but for ignored files.
func (j *job) lend(use func() error) error {
	if j.shared() {
		defer j.ws.Touched()
		return use()
	}
	before, err := j.ws.Uncommitted(j.ctx, j.rules)
	if err != nil {
		return err
	}
	j.Work.Unsettled = true
	if err := j.save(); err != nil {
		return err
	}
	failure := use()
	j.ws.Touched()
	conflict := j.Work.Conflict
	j.Work.Conflict = nil
	err = j.settle()
	j.Work.Conflict = conflict
	if err != nil {
		return errors.Join(err, failure)
	}
	after, err := j.ws.Uncommitted(j.ctx, j.rules)
	if err != nil {
		return err
	}
	stray := slices.DeleteFunc(slices.Collect(maps.Keys(after)), func(path string) bool { return before[path] != "" })
	return cmp.Or(failure, j.ws.Drop(append(stray, j.ws.Nested()...)))
}
