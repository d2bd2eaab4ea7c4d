package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/snapshot"
	"cdg/internal/workspace"
)

// DiffRequest picks own changes: a snapshot's, or else a task's or, with Task 0, a whole workflow's.
type DiffRequest struct {
	Workflow string `json:"workflow,omitempty"`
	Task     int    `json:"task,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	// Paths limits the diff to those files and folders, from the repository's root. A rename needs both its paths.
	Paths []string `json:"paths,omitempty"`
	// Binary puts binary files' content into a patch, so that git apply takes it.
	Binary bool `json:"binary,omitempty"`
}

// FileDiff is how one file changed.
type FileDiff = git.FileDiff

// Diff lists own changes.
type Diff struct {
	Files []FileDiff `json:"files"`
	// Added and Removed count the lines of all files.
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	Remarks []string `json:"remarks,omitempty"`
}

// Diff returns the files of a task's, a workflow's or a snapshot's own changes. It disturbs no workspace.
func (c *Client) Diff(ctx context.Context, req DiffRequest) (Diff, error) {
	s, err := c.span(ctx, req)
	d := Diff{Files: []FileDiff{}, Remarks: s.remarks}
	if err != nil || s.from == s.to {
		return d, err
	}
	d.Files, err = git.Open(s.dir, c.Env).FileDiffs(ctx, s.from, s.to, req.Paths)
	for _, f := range d.Files {
		d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
	}
	return d, err
}

// Patch streams the changes that Diff lists. It holds the files' bytes as they are, terminal escapes included.
func (c *Client) Patch(ctx context.Context, req DiffRequest, w io.Writer) (remarks []string, err error) {
	s, err := c.span(ctx, req)
	if err != nil || s.from == s.to {
		return s.remarks, err
	}
	return s.remarks, git.Open(s.dir, c.Env).Patch(ctx, w, s.from, s.to, req.Paths, req.Binary)
}

// span is two commits or trees of the repository in dir.
type span struct {
	dir, from, to string
	remarks       []string
}

func nothing(format string, args ...any) span {
	return span{remarks: []string{fmt.Sprintf(format, args...)}}
}

func (c *Client) span(ctx context.Context, req DiffRequest) (span, error) {
	if req.Snapshot != "" {
		repos, err := c.repositories()
		if err != nil {
			return span{}, err
		}
		defer repos.close()
		s, err := snapshot.Find(ctx, repos.work, req.Snapshot)
		return span{s.Repository, s.Baseline, s.Commit, repos.remarks}, err
	}
	if req.Task == 0 {
		r, err := c.load(req.Workflow, true)
		if err != nil {
			return span{}, err
		}
		return c.runSpan(ctx, r)
	}
	r, t, err := c.loadTask(req.Workflow, req.Task)
	if err != nil {
		return span{}, err
	}
	if t.Work.Baseline == "" {
		return nothing("Task %d hasn't started, so it has no changes.", t.ID), nil
	}
	return c.workSpan(ctx, r, t, t.Work.Baseline)
}

// onDisk reports whether a task's workspace may be ahead of its checkpoint, because its agent or a person can edit it.
// What another stage writes there is no part of the work, and nor is what others do in a shared workspace.
func onDisk(r *run.Run, t *run.Task) bool {
	if t.Job != nil {
		return t.Job.Stage == run.Executor && t.Workspace.Dir != ""
	}
	return t.Work.Dir != "" && t.State != run.Decided && !r.Plan.Shared
}

// workSpan leads from a commit to a task's work as it is now.
func (c *Client) workSpan(ctx context.Context, r *run.Run, t *run.Task, from string) (span, error) {
	s := span{dir: c.Project.Root, from: from, to: t.Work.Tree}
	if r.Plan.Shared {
		s.dir = r.Places[0].Dir
	}
	if t.Spec.RunOn != "" && t.Job != nil && t.Job.Stage == run.Executor {
		s.remarks = append(s.remarks, fmt.Sprintf("Task %d is with a worker, whose changes show when its job ends.", t.ID))
	} else if dir := t.Workspace.Dir; onDisk(r, t) {
		if _, err := os.Stat(dir); err != nil {
			s.remarks = append(s.remarks, fmt.Sprintf("The workspace %s is gone; this is the last checkpoint.", dir))
			return c.stored(s, t)
		}
		tree, unread := workspace.Content(ctx, c.Project, c.Env, dir)
		// The workspace may have gone to the next task while it was read.
		r, now, err := c.loadTask(r.Name(), t.ID)
		if err != nil {
			return s, err
		}
		if now.Jobs != t.Jobs || now.Workspace.Dir != dir {
			return c.span(ctx, DiffRequest{Workflow: r.Name(), Task: t.ID})
		}
		s.dir, s.to = dir, tree
		return s, unread
	}
	return c.stored(s, t)
}

// stored checks that a span which ends at a checkpoint can be shown, and points to the snapshot if the work has moved there.
func (c *Client) stored(s span, t *run.Task) (span, error) {
	if s.to == "" || s.from == "" {
		s.from, s.to = "", ""
	} else if s.dir == c.Project.Root {
		base, err := c.repo.Resolve(s.from + "^{tree}")
		if err != nil {
			return s, err
		}
		if has, err := c.repo.Has(s.to); err != nil {
			return s, err
		} else if !has || base == "" {
			return s, errors.New("cannot show the changes: they were cleaned up, and Git has since dropped them")
		}
		s.from = base
	}
	if n := len(t.Work.Snapshots); n > 0 && s.from == s.to {
		s.remarks = append(s.remarks, "The work was set aside. To see it:  "+command("snapshot diff", t.Work.Snapshots[n-1]))
	}
	return s, nil
}

func (c *Client) runSpan(ctx context.Context, r *run.Run) (span, error) {
	whole := r.Whole()
	switch {
	case r.Plan.Shared:
		return c.sharedSpan(ctx, r)
	case r.Item != nil && r.Tasks[1].Work.Baseline != "":
		return c.workSpan(ctx, r, r.Tasks[1], r.Tasks[1].Work.Baseline)
	case r.Base == "":
		return nothing("%s hasn't started, so it has no changes.", r.Name()), nil
	case whole.State == run.Decided && !whole.Result.Wanted():
		return c.stored(nothing("%s was %s, so it has no result.", r.Name(), whole.Result), whole)
	case whole.Work.Output != "":
		return c.stored(span{dir: c.Project.Root, from: r.Base, to: whole.Work.Output + "^{tree}"}, whole)
	case whole.Work.Tree != "" && whole.State != run.Blocked && whole.Work.Conflict == nil && !whole.Stale:
		return c.workSpan(ctx, r, whole, r.Base)
	}
	return c.acceptedSpan(ctx, r)
}

// sharedSpan leads from before the first task to after the last.
func (c *Client) sharedSpan(ctx context.Context, r *run.Run) (span, error) {
	begun := slices.DeleteFunc(slices.Clone(r.Tasks[1:]), func(t *run.Task) bool { return t.Work.Baseline == "" })
	if len(begun) == 0 {
		return nothing("%s hasn't started, so it has no changes.", r.Name()), nil
	}
	earliest := slices.MinFunc(begun, func(a, b *run.Task) int { return a.Started.Compare(b.Started) })
	s := span{dir: r.Places[0].Dir, from: earliest.Work.Baseline}
	if !r.Summary.Finished {
		var err error
		s.to, err = workspace.Content(ctx, c.Project, c.Env, s.dir)
		return s, err
	}
	lastEdit := func(t *run.Task) (attempt run.Attempt) {
		if n := len(t.Work.Attempts); n > 0 {
			attempt = t.Work.Attempts[n-1]
		}
		return attempt
	}
	latest := slices.MaxFunc(begun, func(a, b *run.Task) int { return lastEdit(a).Ended.Compare(lastEdit(b).Ended) })
	s.to = latest.Work.Tree
	return c.stored(s, latest)
}

// acceptedSpan merges the results that have been accepted so far, for the eye alone.
func (c *Client) acceptedSpan(ctx context.Context, r *run.Run) (span, error) {
	var results []string
	for _, t := range accepted(r) {
		results = append(results, t.Work.Output)
	}
	s := span{c.Project.Root, r.Base, r.Base, []string{fmt.Sprintf(
		"%s isn't integrated yet. This is what has been accepted so far: %d of %d tasks.", r.Name(), len(results), len(r.Tasks)-1)}}
	results, err := c.repo.Independent(ctx, results)
	if len(results) == 0 || err != nil {
		return s, err
	}
	var conflicts []string
	// Merging in pairs keeps each history that Git must walk short.
	for ; len(results) > 1; results = results[2:] {
		merged, err := c.repo.MergeTree(ctx, results[0], results[1])
		if err != nil {
			return s, err
		}
		both, err := c.repo.Commit(ctx, git.NewCommit{Tree: merged.Tree, Parents: results[:2], Message: "Preview", Anonymous: true})
		if err != nil {
			return s, err
		}
		results, conflicts = append(results, both), append(conflicts, merged.Conflicts...)
	}
	if s.to = results[0]; len(conflicts) > 0 {
		slices.Sort(conflicts)
		s.remarks = append(s.remarks, "They conflict, as the markers show, in "+strings.Join(slices.Compact(conflicts), ", ")+".")
	}
	return s, nil
}
