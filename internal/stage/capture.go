package stage

import (
	"cmp"
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// capture makes what an agent left in the workspace the task's work. It returns a hold if that can't be a result.
func (j *job) capture() error {
	if _, err := workspace.Open(j.commits.Primary, j.ws.Repo, j.Workspace); err != nil {
		j.ws = nil
		return hold(run.AgentFailed, "the workspace %s was deleted while the task ran; what was only on disk is lost", j.Workspace.Dir)
	}
	if err := j.ws.Unwedge(j.Work.Branch); err != nil {
		return err
	}
	r, err := j.ws.Read(j.ctx)
	if err != nil {
		return err
	}
	v, checkpoint, err := j.versionOf(r)
	if err != nil {
		return err
	}
	j.Work.Checkpoint = checkpoint
	if err := j.note(v); err != nil {
		return err
	}
	if err := j.noteTampering(); err != nil || j.shared() {
		return err
	}
	if r.Operation != "" {
		return halfDone(r, j.ws.Dir)
	}
	if v.tree, err = j.landing.tidy(j, v); err != nil {
		return err
	}
	if err := j.show(v, true); err != nil {
		return err
	}
	return j.refuseForeign(r)
}

func halfDone(r workspace.Reading, dir string) error {
	return hold(run.OperationInProgress, "a %s is half done in %s", r.Operation, dir)
}

// versionOf works out the version that a reading stands for, and checkpoints it. Commits are kept if they descend from
// the baseline; otherwise the content stands alone. Whatever a ref pointed at stays reachable.
func (j *job) versionOf(r workspace.Reading) (v version, checkpoint string, err error) {
	v, repo := j.current(), j.ws.Repo
	v.tree = r.Tree
	if r.Head != v.head && r.Head != "" && !j.shared() {
		if err := j.keep(repo, r.Head); err != nil {
			return v, "", err
		}
		if r.Operation == "" {
			if v.head, err = j.keptHead(r.Head); err != nil {
				return v, "", err
			}
		}
	}
	if !j.whole() && !j.shared() && (r.Branch == j.Work.Branch || j.Job.Stage == run.Executor) {
		tip, err := repo.Resolve(git.Heads + j.Work.Branch)
		if err == nil && tip != v.tip && tip != r.Head && tip != "" {
			err = j.keep(repo, tip)
		}
		if err != nil {
			return v, "", err
		}
		v.tip = cmp.Or(tip, v.tip)
	}
	if v.head == j.Work.Head && v.tree == j.Work.Tree {
		return v, j.Work.Checkpoint, nil
	}
	if v.head == r.Head && v.head != j.Work.Head && j.committed(v) {
		return v, v.head, nil // kept above
	}
	checkpoint, err = j.checkpoint(repo, v.head, v.tree)
	return v, checkpoint, err
}

func (j *job) keptHead(head string) (string, error) {
	baseline := j.Work.Baseline
	descends, err := j.repo.Contains(j.ctx, head, baseline)
	if !descends {
		return baseline, err
	}
	leaks, err := j.ws.HoldsMade(func() ([]string, error) { return j.repo.Touched(j.ctx, baseline, head) })
	if leaks {
		j.logf("The commits hold files that copy or setup made, so the work becomes one commit without them")
		return baseline, err
	}
	return head, err
}

// refuseForeign holds a task that left files in another repository, which its result would only point at.
func (j *job) refuseForeign(r workspace.Reading) error {
	folders := r.Uncommittable()
	changes, err := j.changes(j.Work.Baseline)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.New.Mode != git.ModeGitlink || !j.ws.Has(c.Path+"/.git") {
			continue
		}
		// A submodule may point at a commit that its remote has.
		modules, _ := j.repo.ReadFile(j.Work.Tree, ".gitmodules")
		published, _ := j.ws.Run(j.ctx, "-C", c.Path, "for-each-ref", "--count=1", "--contains="+c.New.ID, "refs/remotes/", "refs/tags/")
		if published == "" || !strings.Contains(string(modules), c.Path) {
			folders = append(folders, c.Path+"/")
		}
	}
	if len(folders) > 0 {
		slices.Sort(folders)
		return hold(run.AgentFailed, "%s in %s is a Git repository of its own, whose files the result can't hold; "+
			"remove its .git, or push the submodule's commits", listed(slices.Compact(folders)), j.ws.Dir)
	}
	return nil
}

// examine returns the work with whatever a person has done since it stopped, in the workspace or on the branch. Their
// edits are a commit of their own. It moves nothing.
func (j *job) examine() (v version, err error) {
	if v = j.current(); j.entered() && !j.Handover && j.Work.Conflict == nil {
		if v, err = j.examineWorkspace(); err != nil {
			return v, err
		}
	}
	if j.whole() || v.tip == "" {
		return v, nil
	}
	tip, err := j.home().Resolve(git.Heads + j.Work.Branch)
	if err != nil || tip == v.tip || tip == "" {
		return v, err
	}
	if err := j.keep(j.home(), tip); err != nil {
		return v, err
	}
	untouched := v.head == v.tip && j.committed(v)
	if v.tip = tip; tip == v.head {
		return v, nil
	}
	if descends, err := j.repo.Contains(j.ctx, tip, v.Commit); !descends {
		return v, cmp.Or[error](err, hold(run.CheckoutFailed, "someone has moved %s to a commit that isn't on the task's baseline; rename that branch", j.Work.Branch))
	}
	if untouched {
		return j.at(v, tip)
	}
	return j.mergeInto(v, tip, "commits made on "+j.Work.Branch, "")
}

func (j *job) committed(v version) bool {
	tree, _ := j.repo.TreeOf(v.head)
	return tree == v.tree
}

func (j *job) examineWorkspace() (version, error) {
	before := j.current()
	r, err := j.ws.Peek(j.ctx)
	if err != nil {
		return before, err
	}
	if j.examined = &r; r.Tree != before.tree || r.Operation != "" || len(r.Modified)+len(r.Untracked) > 0 {
		j.reading = &r
	}
	v, _, err := j.versionOf(r)
	if err != nil || v.tree == before.tree || r.Operation != "" {
		return v, err
	}
	edited, err := j.landing.tidy(j, v)
	if err != nil {
		return v, err
	}
	if v.head == before.head {
		v.tree = before.tree
		if v, err = j.seal(v, j.message()); err != nil {
			return v, err
		}
	}
	if v.tree = edited; !j.committed(v) {
		v.head, err = j.commits.Routine(j.stop, j.repo, edited, "Keep edits made in the workspace", v.head)
		v.sealed = v.head
	}
	return v, err
}
