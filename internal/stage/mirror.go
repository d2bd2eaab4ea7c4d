package stage

import (
	"os"
	"path/filepath"

	"cdg/internal/git"
	"cdg/internal/run"
)

// send brings a commit from one repository to another, through the mirror.
func (j *job) send(from, to *git.Repo, commit string) error {
	if from == to {
		return nil
	}
	pin := j.pin(commit)
	if have, err := to.Resolve(pin.Ref); have != "" || err != nil {
		return err
	}
	if err := from.UpdateRefs(pin); err != nil {
		return err
	}
	want := git.Want{Refspec: "+" + pin.Ref + ":" + pin.Ref}
	return j.viaMirror(func(mirror *git.Repo) error {
		if err := mirror.Fetch(j.ctx, from.Dir, want); err != nil {
			return err
		}
		return to.Fetch(j.ctx, mirror.Dir, want)
	})
}

func (j *job) viaMirror(use func(*git.Repo) error) error {
	// Without this look, Git would take the repository that .codedag is for a mirror that has lost its files.
	_, err := os.Stat(filepath.Join(j.project.Mirror(), "HEAD"))
	if err == nil {
		err = use(j.repoAt(j.project.Mirror()))
	}
	if err != nil {
		return hold(run.MirrorUnavailable, "cannot use the mirror %s: %v", j.project.Mirror(), err)
	}
	return nil
}

// publish makes the mirror's copy of a clone's branch follow it. One that holds nothing of the task's own has none there.
func (j *job) publish() error {
	if j.Work.Clone == "" {
		return nil
	}
	ref := git.Heads + j.Work.Branch
	return j.viaMirror(func(mirror *git.Repo) error {
		if j.Work.Head == j.Work.Baseline {
			return mirror.UpdateRefs(git.RefUpdate{Ref: ref, Force: true})
		}
		return mirror.Fetch(j.ctx, j.Work.Clone, git.Want{Refspec: "+" + ref + ":" + ref})
	})
}
