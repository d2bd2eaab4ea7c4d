package stage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/committer"
	"cdg/internal/gate"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/register"
	"cdg/internal/run"
)

// item is the landing of a register item: its target branch, on which its file says how it stands.
type item struct{ *run.Item }

// landings lets one item land at a time. There is one engine for a project.
var landings gate.Gate

func (l item) name(*job) string { return l.Target }

func (l item) tip(j *job) (string, error) {
	tip, err := j.repo.Resolve(git.Heads + l.Target)
	if err == nil && tip == "" {
		err = fmt.Errorf("its target, the branch %s, is gone", l.Target)
	}
	return tip, err
}

func (l item) wanted(j *job, v *version, want *run.Baseline) (err error) {
	switch {
	case v.Commit == "":
		if j.Work.Common, err = j.noteCommon(); err != nil {
			return err
		}
		want.Synced, err = l.setStatus(j, register.InProgress)
	case j.Sync != nil:
		want.Synced, err = l.tip(j)
	}
	return err
}

func (item) baseline(_ *job, _ version, want run.Baseline) (string, error) { return want.Synced, nil }

func (l item) resumed(j *job) error {
	_, err := l.setStatus(j, register.InProgress)
	return err
}

func (l item) stopped(j *job) error {
	_, err := l.setStatus(j, register.Waiting)
	return err
}

func (l item) setStatus(j *job, status register.Status) (string, error) {
	unlock, err := j.project.Lock(j.ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	return j.commits.File(j.ctx, committer.FileEdit{
		Branch: l.Target, Path: l.Path, Message: fmt.Sprintf("Mark %s as %s", l.ID, status),
		Edit: func(content []byte) ([]byte, error) { return l.withStatus(content, status, j.Blockage) },
	})
}

func (l item) withStatus(content []byte, status register.Status, reason string) ([]byte, error) {
	if content == nil {
		return nil, fmt.Errorf("the item's file %s is gone from %s", l.Path, l.Target)
	}
	content, err := register.SetStatus(content, status, reason)
	if err != nil {
		return nil, fmt.Errorf("cannot make %s %s: %w", l.Path, status, err)
	}
	return content, nil
}

func (l item) land(j *job) error {
	if j.Verdict == nil && j.Work.Denied() {
		return hold(run.AgentFailed, "the agent was denied %s, and no check shows that the work is complete", listed(j.Work.Denials))
	}
	release, err := landings.Take(j.stop)
	if err != nil {
		return err
	}
	defer release()
	landed, err := j.repo.Resolve(j.Setting.MergedMark())
	if err != nil {
		return err
	}
	if landed == "" && j.Again {
		// The last engine may have merged the target into the work, and died before that was checked.
		if err := j.checkAgain(j.current()); err != nil {
			return err
		}
	}
	if landed == "" {
		var stopped error
		err = committer.OnMovingBranch(j.repo, l.Target, func(tip string) error {
			var tree string
			if tree, stopped = l.checkedMerge(j, tip); stopped != nil {
				return nil //nolint:nilerr // a hold must not be tried again on the next tip
			}
			return l.advance(j, tip, tree)
		})
		if err = cmp.Or(stopped, err); err != nil {
			return fmt.Errorf("cannot land on %s: %w", l.Target, err)
		}
	}
	j.logf("Landed on %s", l.Target)
	j.reportCommon()
	return j.moveRefs(false)
}

// checkedMerge returns the work merged with the target. That is checked again, unless only items' front matter differs.
func (l item) checkedMerge(j *job, tip string) (string, error) {
	v := j.current()
	if tip == v.Commit {
		return v.tree, nil
	}
	grown, err := j.repo.Contains(j.ctx, tip, v.Commit)
	if err != nil {
		return "", err
	}
	if grown {
		merged, err := l.merge(j, v, tip)
		if err != nil {
			return "", err
		}
		if len(merged.Conflicts) == 0 && (len(j.Spec.Checks) == 0 || l.sameButFrontMatter(j, v.tree, merged.Tree)) {
			return merged.Tree, nil
		}
	}
	j.logf("%s has moved; checking the merged tree", l.Target)
	if v, err = j.moveOnto(v, run.Baseline{Commit: tip, Synced: tip}); err != nil {
		return "", err
	}
	if err := j.checkAgain(v); err != nil {
		return "", err
	}
	return j.Work.Tree, nil
}

// checkAgain makes a merged version the work, checks it, and commits what the hook rewrote.
func (j *job) checkAgain(v version) error {
	if err := j.show(v, true); err != nil {
		return err
	}
	if err := j.setUp(v.tree); err != nil {
		return err
	}
	if err := j.noteGiven(); err != nil {
		return err
	}
	if err := j.check(); err != nil {
		return err
	}
	v, err := j.seal(j.current(), j.message())
	if err != nil {
		return err
	}
	return j.show(v, true)
}

// advance makes the landing commit, in which the item becomes review.
func (l item) advance(j *job, tip, tree string) error {
	tree, err := l.rewrite(j, tree, l.Path, func(content []byte) ([]byte, error) { return l.withStatus(content, register.Review, "") })
	if err != nil {
		return err
	}
	message := fmt.Sprintf("Merge branch '%s' into %s\n\n%s %s\n\n%s", j.Work.Branch, l.Target, l.ID, j.Spec.Title, j.Work.FullReport())
	if len(j.Notes) > 0 {
		message += "\n\nNotes:\n- " + strings.Join(j.Notes, "\n- ")
	}
	commit, err := j.commits.Routine(j.stop, j.repo, tree, plain.Text(message), slices.Compact([]string{tip, j.Work.Head})...)
	if err != nil {
		return err
	}
	unlock, err := j.project.Lock(j.ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return j.repo.Advance(j.ctx, git.RefUpdate{Ref: git.Heads + l.Target, Old: tip, New: commit}, git.RefUpdate{Ref: j.Setting.MergedMark(), New: commit})
}
