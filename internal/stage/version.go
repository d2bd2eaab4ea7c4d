package stage

import (
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/run"
)

// version is one state of a task's work. Working one out changes nothing; show makes it the task's.
type version struct {
	run.Baseline
	head, tree, sealed string
	// tip is where the branch was seen to be.
	tip string
}

func (j *job) current() version {
	w := &j.Work
	return version{run.Baseline{Commit: w.Baseline, Inputs: w.Inputs, Synced: w.Synced}, w.Head, w.Tree, w.Sealed, w.Tip}
}

// at returns v with nothing but a commit's content.
func (j *job) at(v version, commit string) (_ version, err error) {
	v.head = commit
	v.tree, err = j.objects().TreeOf(commit)
	return v, err
}

// adopt records a version as the task's, with a checkpoint that keeps it reachable.
func (j *job) adopt(v version) error {
	w := &j.Work
	if j.keptUpstream(v) {
		w.Checkpoint = v.head
	} else if v.head != w.Head || v.tree != w.Tree || w.Checkpoint == "" {
		checkpoint, err := j.checkpoint(j.objects(), v.head, v.tree)
		if err != nil {
			return err
		}
		w.Checkpoint = checkpoint
	}
	return j.note(v)
}

// keptUpstream reports whether a version is just the base or an upstream result, which have private refs of their own.
// A branch with a fixed name needs the task's own all the same: by that, a repeated job knows that it made the branch.
func (j *job) keptUpstream(v version) bool {
	return (v.head == j.Setting.Base || slices.Contains(v.Inputs, v.head)) && j.Spec.BranchName == "" && !j.shared() && j.committed(v)
}

// note records a version that has its checkpoint.
func (j *job) note(v version) error {
	w := &j.Work
	w.Baseline, w.Inputs, w.Synced, w.Head, w.Tree, w.Sealed, w.Tip = v.Commit, v.Inputs, v.Synced, v.head, v.tree, v.sealed, v.tip
	changes, err := j.changes(j.origin())
	w.Files, w.Changed = len(changes), git.Paths(changes[:min(len(changes), run.MaxListed)])
	return err
}

// origin is the commit that checks and reports compare the work with. The workflow's own task answers for the whole run.
func (j *job) origin() string {
	if j.whole() && j.Setting.Base != "" {
		return j.Setting.Base
	}
	return j.Work.Baseline
}

func (j *job) changes(since string) ([]git.Change, error) {
	from, err := j.objects().TreeOf(since)
	if err != nil {
		return nil, err
	}
	return j.objects().Changes(from, j.Work.Tree)
}

// checkpoint commits a tree on top of head, unless it is head's, and keeps the commit on a private ref.
// It has the task's message, so that it can serve as the result.
func (j *job) checkpoint(repo *git.Repo, head, tree string) (string, error) {
	commit, parents := head, []string{head}
	if head == "" {
		parents = nil
	}
	if committed, _ := repo.Resolve(head + "^{tree}"); committed != tree {
		var err error
		if commit, err = j.commits.Plumbing(j.ctx, repo, tree, j.message(), parents...); err != nil {
			return "", err
		}
	}
	return commit, j.keep(repo, commit)
}

func (j *job) message() string {
	if j.whole() {
		return "Repair the merged results"
	}
	return j.Spec.CommitMessage
}

func (j *job) pin(commit string) git.RefUpdate {
	return git.RefUpdate{Ref: j.Setting.TaskRefs(j.Task) + commit, New: commit, Force: true}
}

// keep makes a commit of a repository reachable there and in the primary.
func (j *job) keep(repo *git.Repo, commit string) error {
	pin := j.pin(commit)
	j.kept = append(j.kept, commit)
	kept, err := repo.Resolve(pin.Ref)
	if kept == "" && err == nil {
		err = repo.UpdateRefs(pin)
	}
	if err != nil || j.shared() {
		return err
	}
	return j.send(repo, j.repo, commit)
}

// seal commits the uncommitted files, as the repository wants its commits.
func (j *job) seal(v version, message string) (version, error) {
	if committed, err := j.repo.TreeOf(v.head); committed == v.tree || err != nil {
		return v, err
	}
	w := &j.Work
	commit, err := w.Checkpoint, error(nil)
	switch {
	case j.whole() && message == j.message():
		commit, err = j.commits.Routine(j.stop, j.repo, v.tree, message, v.head)
	case v.head != w.Head || v.tree != w.Tree || !j.commits.Verbatim() || !j.says(commit, message):
		commit, err = j.commits.Commit(j.stop, j.repo, v.tree, message, v.head)
	}
	v.head, v.sealed = commit, commit
	return v, err
}

func (j *job) says(commit, message string) bool {
	c, err := j.repo.ReadCommit(commit)
	return err == nil && strings.TrimSpace(c.Message) == strings.TrimSpace(message)
}

// unseal takes back the commit that seal made last, and leaves its files uncommitted.
func (j *job) unseal(v version) (version, error) {
	if v.sealed != v.head {
		return v, nil
	}
	c, err := j.repo.ReadCommit(v.head)
	if err != nil {
		return v, err
	}
	v.head, v.sealed = c.Parents[0], ""
	return v, nil
}
