package stage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/run"
	"cdg/internal/workspace"
)

// conflictRounds is how often the conflict agent may try.
const conflictRounds = 3

// resolveOnto resolves a conflict between the work and its new baseline.
func (j *job) resolveOnto(c *run.Conflict) (version, error) {
	if j.ws == nil {
		return version{}, errNeedsWorkspace
	}
	commit, err := j.resolve(c)
	if err != nil {
		return version{}, err
	}
	v, err := j.at(j.current(), commit)
	if err != nil {
		return v, err
	}
	return j.arrive(v, c.Theirs, *c.Onto)
}

// resumeConflict takes up the merge that the task was held in. A person may have finished it, here or for another task.
func (j *job) resumeConflict() error {
	c := j.Work.Conflict
	if c.Onto != nil && j.Sync != nil && j.Sync.OnConflict == run.TakeTarget {
		return j.abandonConflict()
	}
	if c.Onto != nil {
		v, err := j.resolveOnto(c)
		if err != nil {
			return err
		}
		return j.show(v, false)
	}
	release, err := j.memory.resolving.Take(j.stop)
	if err != nil {
		return err
	}
	defer release()
	known, err := j.resolutionsWithin(c.Of)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(known, func(r run.Resolution) bool { return slices.Equal(r.Of, c.Of) }) {
		return j.abandonConflict()
	}
	_, err = j.resolve(c)
	return err
}

// abandonConflict clears a merge out of the workspace, and keeps on a private ref whatever was done to it.
func (j *job) abandonConflict() error {
	c := j.Work.Conflict
	if c == nil || !j.entered() {
		j.Work.Conflict = nil
		return nil
	}
	if err := j.resetTo(c.Ours); err != nil {
		return err
	}
	return j.leaveConflict()
}

// rescue reads the workspace, and keeps what it holds on a private ref.
func (j *job) rescue() (workspace.Reading, error) {
	r, err := j.ws.Peek(j.ctx)
	if err == nil {
		_, err = j.checkpoint(j.ws.Repo, r.Head, r.Tree)
	}
	return r, err
}

// resetTo rescues what the workspace holds, and shows a commit in its place.
func (j *job) resetTo(commit string) error {
	r, err := j.rescue()
	if err != nil {
		return err
	}
	return j.showDetached(commit, &r)
}

func (j *job) showDetached(commit string, reading *workspace.Reading) error {
	if err := j.ws.Show(j.ctx, commit, reading); err != nil {
		return err
	}
	err := j.ws.Repo.UpdateRefs(j.ws.Detach(commit))
	j.ws.Leave(commit)
	return err
}

// leaveConflict gives the workspace back to the task's own work. If there is none yet, it is entered afresh.
func (j *job) leaveConflict() error {
	j.Work.Conflict, j.Work.Unsettled = nil, j.Work.Baseline != ""
	if !j.Work.Unsettled {
		j.Work.Dir = ""
	}
	if err := j.save(); err != nil {
		return err
	}
	return j.settle()
}

// resolve has a merge finished in the workspace, by Git if it can there, by a person who has done so already, or by the
// conflict agent. It returns the merge's commit.
func (j *job) resolve(c *run.Conflict) (string, error) {
	var fault error
	// A recover from the guard's hold that allows nothing hands the change back, as it does to an executor.
	handBack := len(j.Work.Protected) > 0
	for round := 0; ; round++ {
		if err := j.startMerge(c); err != nil {
			return "", err
		}
		commit, err := j.finishMerge(c)
		if err == nil {
			if c.Onto == nil {
				j.rememberResolution(run.Resolution{Of: c.Of, Commit: commit})
			}
			return commit, j.leaveConflict()
		}
		h, held := errors.AsType[*run.Hold](err)
		if held && h.Reason == run.ConfigWrite && handBack && round == 0 {
			h = hold(h.Reason, "%s. Only a person may change those: undo that", h.Diagnostic)
		} else if !held || h.Reason != j.conflictReason() {
			return "", err
		}
		if j.Spec.ConflictAgent.Name == "" {
			return "", hold(h.Reason, "%s; no agent is installed to resolve that", h.Diagnostic)
		}
		if round == conflictRounds {
			return "", hold(h.Reason, "after %d rounds of %s, %s", round, j.Spec.ConflictAgent.Name, errors.Join(errors.New(h.Diagnostic), fault))
		}
		j.logf("Round %d of resolving the conflict: %s", round+1, h.Diagnostic)
		_, fault = j.turn(turnRequest{role: run.Conflicts, agent: j.Spec.ConflictAgent, prompt: j.conflictPrompt(c, h)})
		if h, held := errors.AsType[*run.Hold](fault); fault != nil && (!held || h.Reason != run.AgentFailed) {
			return "", fault
		}
	}
}

// startMerge begins the merge, unless it is under way. One that was aborted begins again, or its other side would be dropped.
func (j *job) startMerge(c *run.Conflict) error {
	if c.Checking {
		// cdg died during the checks, so what differs from the commit is theirs.
		c.Checking = false
		return j.resetTo(c.Merge)
	}
	if c.Tree != "" {
		head, err := j.ws.Head()
		if err != nil {
			return err
		}
		merging, _ := j.ws.Run(j.ctx, "rev-parse", "-q", "--verify", "MERGE_HEAD")
		if merged, _ := j.ws.Repo.Contains(j.ctx, head, c.Theirs); merged || merging == c.Theirs {
			return nil
		}
	}
	if err := errors.Join(j.keep(j.repo, c.Ours), j.keep(j.repo, c.Theirs)); err != nil {
		return err
	}
	if err := errors.Join(j.send(j.repo, j.ws.Repo, c.Ours), j.send(j.repo, j.ws.Repo, c.Theirs)); err != nil {
		return err
	}
	if err := j.clearFor(c); err != nil {
		return err
	}
	if err := j.ws.StartMerge(j.ctx, c.Theirs); err != nil {
		return err
	}
	r, err := j.rescue()
	if err != nil {
		return err
	}
	c.Tree, c.Paths, c.Merge = r.Tree, r.Unmerged, ""
	if err := j.noteGiven(); err != nil {
		return err
	}
	return j.save()
}

// clearFor puts the workspace on our side of the merge.
func (j *job) clearFor(c *run.Conflict) error {
	tree, err := j.repo.TreeOf(c.Ours)
	if err != nil {
		return err
	}
	if !j.entered() {
		if err := j.enter("", c.Ours, tree); err != nil {
			return err
		}
	}
	c.Tree, j.Work.Conflict = "", c
	if err := j.save(); err != nil {
		return err
	}
	if err := j.resetTo(c.Ours); err != nil {
		return err
	}
	return j.setUp(tree)
}

func (j *job) conflictPrompt(c *run.Conflict, h *run.Hold) string {
	return fmt.Sprintf(`A Git merge in this folder has conflicts in these files:

%s

Edit them so that they keep what both sides meant, and remove every conflict marker. Where one side deleted a file that the other changed, delete it or edit it.
Change nothing that the merge doesn't need. Don't commit, and don't abort the merge.

Right now, %s`, strings.Join(c.Paths, "\n"), h.Diagnostic)
}
