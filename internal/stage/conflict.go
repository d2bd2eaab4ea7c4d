package stage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/git"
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
	if c.Onto != nil {
		v, err := j.resolveOnto(c)
		if err != nil {
			return err
		}
		return j.show(v, false)
	}
	release, err := j.memory.resolving.take(j.stop)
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
	r, err := j.ws.Peek(j.ctx)
	if err != nil {
		return err
	}
	if _, err := j.checkpoint(j.ws.Repo, r.Head, r.Tree); err != nil {
		return err
	}
	if err := j.showDetached(c.Ours, &r); err != nil {
		return err
	}
	return j.leaveConflict()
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
	return cmp.Or(j.save(), j.settle())
}

// resolve has a merge finished in the workspace, by Git if it can there, by a person who has done so already, or by the
// conflict agent. It returns the merge's commit.
func (j *job) resolve(c *run.Conflict) (string, error) {
	var fault error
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
		if !held || h.Reason != j.conflictReason() {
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
		return nil // it has its commit, though the workspace may not show that yet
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
	r, err := j.ws.Peek(j.ctx)
	if err != nil {
		return err
	}
	if _, err := j.checkpoint(j.ws.Repo, c.Ours, r.Tree); err != nil {
		return err
	}
	c.Tree, c.Paths, c.Merge = r.Tree, r.Unmerged, ""
	return cmp.Or(j.noteGiven(), j.save())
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
	r, err := j.ws.Peek(j.ctx)
	if err != nil {
		return err
	}
	if _, err := j.checkpoint(j.ws.Repo, r.Head, r.Tree); err != nil {
		return err
	}
	if err := j.showDetached(c.Ours, &r); err != nil {
		return err
	}
	return j.setUp(tree)
}

// finishMerge commits the merge if no conflict is left, no protected file was changed and the checks pass.
func (j *job) finishMerge(c *run.Conflict) (string, error) {
	if c.Checking {
		// cdg died during the checks, so what differs from the commit is theirs.
		r, err := j.ws.Peek(j.ctx)
		if err != nil {
			return "", err
		}
		if _, err := j.checkpoint(j.ws.Repo, r.Head, r.Tree); err != nil {
			return "", err
		}
		if err := j.showDetached(c.Merge, &r); err != nil {
			return "", err
		}
		c.Checking = false
	}
	r, err := j.ws.Peek(j.ctx)
	if err != nil {
		return "", err
	}
	if _, err := j.checkpoint(j.ws.Repo, r.Head, r.Tree); err != nil {
		return "", err
	}
	left, err := j.unresolved(c, r)
	if err != nil {
		return "", err
	}
	if len(left) > 0 {
		return "", hold(j.conflictReason(), "conflicts are left in %s", listed(left))
	}
	if err := j.guardBetween(c.Tree, r.Tree); err != nil {
		return "", err
	}
	message := "Merge conflicting results into " + j.Setting.Plan.Name
	if c.Onto != nil {
		message = "Merge " + j.landing.name(j) + " into " + j.Work.Branch
	}
	commit, err := j.commits.Routine(j.ctx, j.repo, r.Tree, message+"\n\nConflicts: "+listed(c.Paths), c.Ours, c.Theirs)
	if err = cmp.Or(err, j.keep(j.repo, commit), j.send(j.repo, j.ws.Repo, commit)); err != nil {
		return "", err
	}
	c.Merge, c.Checking = commit, true
	if err := j.save(); err != nil {
		return "", err
	}
	if err := j.showDetached(commit, &r); err != nil {
		return "", err
	}
	return commit, j.checkMerge(c, r.Tree)
}

func (j *job) checkMerge(c *run.Conflict, tree string) error {
	failure := j.setUp(tree)
	if failure == nil {
		var changes []git.Change
		var from string
		if from, failure = j.repo.TreeOf(cmp.Or(j.Setting.Base, c.Theirs)); failure == nil {
			changes, failure = j.repo.Changes(from, tree)
		}
		if failure == nil {
			j.Work.Checks, failure = j.runChecks(tree, git.Paths(changes))
			j.Work.Checked = tree
		}
	}
	r, err := j.ws.Peek(j.ctx)
	if err = cmp.Or(err, j.showDetached(c.Merge, &r)); err != nil {
		return err
	}
	c.Checking = false
	if failed := j.Work.Failures(); failure == nil && len(failed) > 0 {
		return hold(j.conflictReason(), "the merge fails its checks: %s", describe(failed))
	}
	return cmp.Or(failure, j.save())
}

// unresolved lists the conflicted files that still have a marker of this merge's, and those with no marker that nobody has touched.
func (j *job) unresolved(c *run.Conflict, r workspace.Reading) (left []string, err error) {
	sides := make([]string, 2)
	for i, commit := range []string{c.Ours, c.Theirs} {
		if sides[i], err = j.repo.TreeOf(commit); err != nil {
			return nil, err
		}
	}
	for _, path := range c.Paths {
		var content [4][]byte
		for i, tree := range []string{r.Tree, c.Tree, sides[0], sides[1]} {
			if content[i], err = j.repo.ReadFile(tree, path); err != nil {
				return nil, err
			}
		}
		untouched := bytes.Equal(content[0], content[1]) && j.ws.Has(path) && slices.Contains(r.Unmerged, path)
		if untouched || hasNewMarker(content[0], content[2], content[3]) {
			left = append(left, path)
		}
	}
	return left, nil
}

// hasNewMarker reports whether a merged file has more marker-like lines of some kind than its two sides had together.
func hasNewMarker(merged, ours, theirs []byte) bool {
	spare := map[string]int{}
	for i, content := range [][]byte{ours, theirs, merged} {
		for line := range bytes.Lines(content) {
			if len(line) < 7 || !strings.ContainsRune("<=>|", rune(line[0])) || bytes.Count(line[:7], line[:1]) != 7 {
				continue
			}
			// A row of = under a heading is no marker unless it is one of the usual length; the others give a longer one away.
			marker := string(bytes.TrimSpace(line))
			if line[0] == '=' && len(marker) != 7 {
				continue
			}
			if i < 2 {
				spare[marker]++
			} else if spare[marker]--; spare[marker] < 0 {
				return true
			}
		}
	}
	return false
}

func (j *job) conflictPrompt(c *run.Conflict, h *run.Hold) string {
	return fmt.Sprintf(`A Git merge in this folder has conflicts in these files:

%s

Edit them so that they keep what both sides meant, and remove every conflict marker. Where one side deleted a file that the other changed, delete it or edit it.
Change nothing that the merge doesn't need. Don't commit, and don't abort the merge.

Right now, %s`, strings.Join(c.Paths, "\n"), h.Diagnostic)
}
