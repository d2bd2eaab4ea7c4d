package stage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
)

// landing is where a task's work comes from and goes to: a workflow's integration branch, or an item's target.
type landing interface {
	// tip is the commit that a sync merges, and name what people call it.
	tip(j *job) (string, error)
	name(j *job) string
	// wanted adds to want what the baseline should be made of besides the upstream results.
	wanted(j *job, v *version, want *run.Baseline) error
	// baseline makes the commit for want. v is the work so far, if there is any.
	baseline(j *job, v version, want run.Baseline) (string, error)
	merge(j *job, v version, theirs string) (git.Merged, error)
	// tidy returns a version's tree without the changes that aren't the task's to make.
	tidy(j *job, v version) (string, error)
	// land delivers the committed work.
	land(j *job) error
	resumed(j *job) error
	stopped(j *job) error
}

// integration is the landing of a workflow's tasks, and of its own.
type integration struct{}

func (integration) name(j *job) string {
	switch {
	case j.Sync == nil:
		return "the new baseline"
	case j.whole():
		return "the new tip"
	}
	return j.Setting.Origin
}

func (l integration) tip(j *job) (string, error) {
	name := j.Setting.Origin
	if j.whole() {
		name = j.Work.Branch
	} else if name == "" {
		return "", errors.New("there is nothing to sync with: the run didn't start from a branch")
	}
	tip, err := j.repo.Resolve(git.Heads + name)
	if err == nil && tip == "" && !j.whole() {
		err = fmt.Errorf("there is nothing to sync with: the branch %s is gone", name)
	}
	return tip, err
}

func (l integration) wanted(j *job, v *version, want *run.Baseline) error {
	if j.Sync == nil && !j.whole() {
		return nil
	}
	tip, err := l.tip(j)
	switch {
	case err != nil || tip == "":
		return err
	case j.Sync == nil:
		return l.refuseDrift(j, tip)
	case j.whole():
		v.tip = tip
	}
	want.Synced = tip
	return nil
}

func (integration) refuseDrift(j *job, tip string) error {
	if tip == "" || tip == j.Work.Tip || tip == j.Work.Head {
		return nil
	}
	return hold(run.Drifted, "someone has moved %s from %s to %s; nothing was overwritten", j.Work.Branch, git.Short(j.Work.Tip), git.Short(tip))
}

func (integration) baseline(j *job, v version, want run.Baseline) (string, error) {
	inputs := j.Inputs
	if v.Commit != "" && slices.Equal(v.Inputs, want.Inputs) {
		inputs = []run.Input{{Commit: v.Commit}}
	}
	if want.Synced != "" {
		if len(inputs) == 0 {
			inputs = []run.Input{{Commit: j.Setting.Base}}
		}
		inputs = append(slices.Clip(inputs), run.Input{Commit: want.Synced})
	}
	return j.mergeAll(j.Setting.Base, inputs)
}

func (integration) merge(j *job, v version, theirs string) (git.Merged, error) {
	return j.repo.MergeTree(j.ctx, v.head, theirs)
}

func (integration) tidy(_ *job, v version) (string, error) { return v.tree, nil }
func (integration) resumed(*job) error                     { return nil }
func (integration) stopped(*job) error                     { return nil }

// land moves the integration branch. A task's own work is delivered by being on its branch.
func (l integration) land(j *job) error {
	if !j.whole() {
		return nil
	}
	tip, err := l.tip(j)
	if err = cmp.Or(err, l.refuseDrift(j, tip)); err != nil {
		return err
	}
	if err := j.moveIntegration(tip, j.Work.Head); err != nil {
		return err
	}
	j.logf("%s holds the result", j.Work.Branch)
	j.reportCommon()
	return nil
}

func (j *job) moveIntegration(from, to string) error {
	if from != to {
		if err := branch.RefuseCheckedOut(j.ctx, j.repo, ours(&j.Setting, j.Workspace), j.Work.Branch); err != nil {
			return err
		}
		if err := j.repo.UpdateRefs(git.RefUpdate{Ref: git.Heads + j.Work.Branch, Old: from, New: to}); err != nil {
			return err
		}
	}
	j.Work.Tip = to
	return nil
}

// integrate commits the work, and lands it.
func (j *job) integrate() (err error) {
	if j.shared() {
		return nil
	}
	v, message := j.current(), j.message()
	if verdict := j.Verdict; verdict != nil && verdict.Message != "" && !verdict.KeepMessage && !j.whole() {
		if message = verdict.Message; j.committed(v) && !j.says(v.head, message) {
			if v, err = j.unseal(v); err != nil {
				return err
			}
		}
	}
	if v, err = j.apartFromSnapshots(v); err != nil {
		return err
	}
	if v, err = j.seal(v, message); err != nil {
		return err
	}
	if err := j.show(v, j.Setting.Item != nil); err != nil {
		return err
	}
	if err := j.publish(); err != nil {
		return err
	}
	if err := j.landing.land(j); err != nil {
		return err
	}
	j.Work.Output = j.Work.Head
	return nil
}

// apartFromSnapshots drops the agent's commits if a snapshot has the very same ones, so that the baseline stays the only
// merge base of the two.
func (j *job) apartFromSnapshots(v version) (version, error) {
	if v.head == v.Commit || j.whole() || v.Synced != "" {
		return v, nil
	}
	for _, name := range j.Work.Snapshots {
		snapshot, _ := j.home().Resolve(git.Heads + name)
		if snapshot == "" {
			continue
		}
		shared, err := j.repo.MergeBases(j.ctx, v.head, snapshot)
		if err != nil || len(shared) == 0 {
			return v, err
		}
		if old, err := j.repo.Contains(j.ctx, v.Commit, shared[0]); !old {
			v.head = v.Commit
			return v, err
		}
	}
	return v, nil
}
