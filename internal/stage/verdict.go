package stage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/undo"
)

// judge does to the task's branch and workspace what a verdict says.
func (j *job) judge() error {
	j.noticeLoss()
	if err := j.abandonConflict(); err != nil {
		return err
	}
	if j.Work.Baseline == "" && !j.whole() {
		return nil
	}
	if err := j.settle(); err != nil {
		return err
	}
	v := j.current()
	if v.Commit != "" {
		var err error
		if v, err = j.examine(); err != nil {
			return err
		}
	}
	if j.ws != nil && len(j.ws.Nested()) > 0 {
		j.remark("%s in %s is a Git repository of its own, which no branch holds. It is left where it is.", listed(j.ws.Nested()), j.ws.Dir)
	}
	if j.whole() {
		return j.judgeWhole(v)
	}
	if r := j.reading; r != nil && r.Operation != "" && (j.Verdict.Code == run.Commit || j.Verdict.Code == run.None) {
		return halfDone(*r, j.ws.Dir)
	}
	if err := j.applyCode(v); err != nil {
		return err
	}
	if j.Verdict.Action == run.Rework {
		j.forgetAttempt()
	}
	return j.publish()
}

func (j *job) applyCode(v version) (err error) {
	verdict, message := j.Verdict, ""
	if verdict.Action.Final() {
		message = verdict.Message
	}
	// The commit that cdg made when the task was done is taken back if the verdict has a message for it, or wants none.
	if verdict.Code == run.Commit && message != "" && j.committed(v) && !j.says(v.head, message) || verdict.Code == run.None && verdict.Action == run.RequestChanges {
		if v, err = j.unseal(v); err != nil {
			return err
		}
	}
	switch verdict.Code {
	case run.Commit:
		v, err = j.seal(v, cmp.Or(message, j.message()))
	case run.Snapshot, run.Discard:
		if err := j.refuseCheckedOut(); err != nil {
			return err
		}
		if err = j.setAside(v, message); err == nil {
			v, err = j.at(v, v.Commit)
		}
	}
	if err != nil {
		return err
	}
	if err := j.show(v, false); err != nil {
		return err
	}
	if verdict.Code == run.Discard {
		return j.dropCheckpoints()
	}
	return nil
}

// setAside saves a version's own changes, if it has any: as a snapshot, or for undo.
func (j *job) setAside(v version, message string) error {
	switch {
	case j.committed(version{head: v.Commit, tree: v.tree}) || j.Verdict.Purge:
		return nil
	case j.Verdict.Code == run.Snapshot:
		return j.snapshot(v, message)
	}
	name := branch.Snapshot(&j.Setting, &j.Spec, j.Job.At)
	commit, err := j.snapshotCommit(v, message, name)
	if err != nil {
		return err
	}
	record := undo.Record{
		At: j.Verdict.At, Command: fmt.Sprintf("%s --code discard", j.Verdict.Action), Part: fmt.Sprintf("-%s-t%d", j.Setting.Key, j.Task),
		Discarded: []undo.Discarded{{Snapshot: name, Commit: commit, Baseline: v.Commit}},
	}
	update, err := record.Write(j.ctx, j.home())
	if err != nil {
		return err
	}
	return j.home().UpdateRefs(update)
}

// snapshotCommit commits a version's files on top of its commits. The name in its message keeps it apart from a later
// attempt that does the same.
func (j *job) snapshotCommit(v version, message, name string) (commit string, err error) {
	if j.committed(v) {
		if v, err = j.unseal(v); err != nil {
			return "", err
		}
	}
	if commit = v.head; !j.committed(v) {
		if commit, err = j.commits.Plumbing(j.ctx, j.repo, v.tree, cmp.Or(message, j.message())+"\n\nSnapshot: "+name, v.head); err != nil {
			return "", err
		}
	}
	return commit, j.send(j.repo, j.home(), commit)
}

func (j *job) snapshot(v version, message string) error {
	name := branch.Snapshot(&j.Setting, &j.Spec, j.Job.At)
	if made, _ := j.home().Resolve(git.Heads + name + "^{tree}"); !j.Again || made != v.tree {
		commit, err := j.snapshotCommit(v, message, name)
		if err != nil {
			return err
		}
		var updates []git.RefUpdate
		if name, updates, err = branch.SaveSnapshot(j.home(), name, commit, v.Commit); err != nil {
			return err
		}
		if err := j.home().UpdateRefs(updates...); err != nil {
			return err
		}
	}
	if !slices.Contains(j.Work.Snapshots, name) {
		j.Work.Snapshots = append(j.Work.Snapshots, name)
	}
	j.logf("Saved the work as %s", name)
	return nil
}

// dropCheckpoints lets go of discarded work. The undo record, if there is one, is then all that holds it.
func (j *job) dropCheckpoints() error {
	repos := []*git.Repo{j.repo}
	if j.Work.Clone != "" {
		repos = append(repos, j.home(), j.repoAt(j.project.Mirror()))
	}
	for _, repo := range repos {
		refs, err := repo.Refs(j.ctx, j.Setting.TaskRefs(j.Task))
		var updates []git.RefUpdate
		for _, ref := range refs {
			if ref.ID != j.Work.Baseline && !slices.ContainsFunc(j.Work.Resolved, func(r run.Resolution) bool { return r.Commit == ref.ID }) {
				updates = append(updates, git.RefUpdate{Ref: ref.Name, Force: true})
			}
		}
		if err = cmp.Or(err, repo.UpdateRefs(updates...)); err != nil {
			return err
		}
	}
	if j.Verdict.Purge {
		// A ref with no reflog is an error to Git, and nothing to purge.
		_, _ = j.home().Run(j.ctx, "reflog", "expire", "--expire=now", git.Heads+j.Work.Branch)
		if j.entered() {
			_, _ = j.ws.Run(j.ctx, "reflog", "expire", "--expire=now", "HEAD")
		}
	}
	return nil
}

// forgetAttempt drops what was known of the work that a rework has set aside. An item starts again at its target's tip.
func (j *job) forgetAttempt() {
	w := &j.Work
	w.Executed, w.Message, w.Report, w.Checked, w.Denials, w.Checks = "", "", "", "", nil, nil
	w.Protected, w.Approved, w.Tampered = nil, nil, nil
	if j.Setting.Item != nil || j.whole() {
		w.Baseline, w.Inputs, w.Synced, w.Head, w.Tree, w.Sealed, w.Checkpoint = "", nil, "", "", "", "", ""
	}
}

// judgeWhole sets the run's result aside, and puts the integration branch back at the base.
func (j *job) judgeWhole(v version) error {
	w, base := &j.Work, j.Setting.Base
	w.Branch = branch.Integration(&j.Setting)
	tip, err := j.repo.Resolve(git.Heads + w.Branch)
	if err != nil {
		return err
	}
	if tip != base {
		if err := branch.RefuseCheckedOut(j.ctx, j.repo, ours(&j.Setting, j.Workspace), w.Branch); err != nil {
			return err
		}
	}
	result, err := j.everything(v, tip)
	if err != nil {
		return err
	}
	if err := j.setAside(result, j.Verdict.Message); err != nil {
		return err
	}
	if j.entered() && v.Commit != "" {
		if v, err = j.at(v, v.Commit); err != nil {
			return err
		}
		if err := j.show(v, false); err != nil {
			return err
		}
	}
	if err := j.keep(j.repo, result.head); err != nil {
		return err
	}
	if err := j.moveIntegration(tip, base); err != nil {
		return err
	}
	j.forgetAttempt()
	w.Files, w.Changed = 0, nil
	if j.Verdict.Action.Final() {
		j.reportCommon()
	}
	if j.Verdict.Code == run.Discard {
		return j.dropCheckpoints()
	}
	return nil
}

// everything merges the integration branch, the integration's own work and, for a final verdict, every accepted result.
// No agent is started for a workflow that isn't wanted, so what conflicts is left on its own branch.
func (j *job) everything(v version, tip string) (version, error) {
	inputs := []run.Input{{Commit: cmp.Or(tip, j.Setting.Base)}}
	if v.Commit != "" {
		checkpoint, err := j.checkpoint(j.repo, v.head, v.tree)
		if err != nil {
			return v, err
		}
		inputs = append(inputs, run.Input{Commit: checkpoint})
	}
	if j.Verdict.Action.Final() {
		inputs = append(inputs, j.Inputs...)
	}
	commit, err := j.mergeAll(j.Setting.Base, inputs)
	if _, conflicted := errors.AsType[*conflictError](err); conflicted {
		commit, err = inputs[0].Commit, nil
		for _, next := range inputs[1:] {
			merged, failure := j.mergeAll("", []run.Input{{Commit: commit}, next})
			if _, conflicted := errors.AsType[*conflictError](failure); conflicted {
				j.remark("The result of task %d conflicts with the others, so it is on its own branch and not in the snapshot.", next.Task)
			} else if commit, err = merged, failure; err != nil {
				break
			}
		}
	}
	if err != nil {
		return v, err
	}
	return j.at(version{Baseline: run.Baseline{Commit: j.Setting.Base}}, commit)
}
