package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/run"
	"cdg/internal/undo"
)

// MergeRequest lands an accepted run's result on a branch of the user's.
type MergeRequest struct {
	Workflow string `json:"workflow,omitempty"`
	// Into is by default the branch that the primary has checked out.
	Into   string `json:"into,omitempty"`
	Squash bool   `json:"squash,omitempty"`
	// Message is that of the merge or squash commit, if one is made.
	Message string `json:"message,omitempty"`
}

// Landing is what Merge did.
type Landing struct {
	Workflow string `json:"workflow"`
	Into     string `json:"into"`
	// How is "fast-forward", "merge", "squash" or, if the branch had the result already, "none".
	How string `json:"how"`
	// Commit is the branch's tip, and Files what changed on it.
	Commit  string     `json:"commit"`
	Files   []FileDiff `json:"files"`
	Remarks []string   `json:"remarks,omitempty"`
}

// Merge lands a result. Where the branch is checked out, its files follow. If it fails, it has changed nothing.
func (c *Client) Merge(ctx context.Context, req MergeRequest) (Landing, error) {
	unlock, err := c.change(ctx)
	if err != nil {
		return Landing{}, err
	}
	defer unlock()
	r, err := c.load(req.Workflow, true)
	if err != nil {
		return Landing{}, err
	}
	landing, err := c.land(ctx, r, req)
	byHand := fmt.Sprintf("To resolve the conflicts yourself, on %s:  git merge %s", landing.Into, plain.ShellQuote(branch.Integration(&r.Setting)))
	return landing, refusal("merge "+r.Name(), err, byHand)
}

// result returns the commit that was accepted and checked, and an update that fails if the integration branch moves.
func (c *Client) result(r *run.Run) (string, git.RefUpdate, error) {
	whole, name := r.Whole(), branch.Integration(&r.Setting)
	still := git.RefUpdate{Ref: git.Heads + name}
	switch {
	case r.Item != nil:
		return "", still, fmt.Errorf("an item lands on %s by itself", r.Item.Target)
	case r.Plan.Shared:
		return "", still, errors.New("it runs in a shared workspace, so its changes are in the files there, and it has no branch")
	case r.Cleared:
		return "", still, fmt.Errorf("its review was cleared, so it has no accepted result\n  To run it:  %s", command("run", r.Name()))
	case whole.State == run.Done:
		return "", still, fmt.Errorf("it hasn't been accepted\n  To accept it:  %s", command("dag accept", r.Name()))
	case whole.State != run.Decided:
		return "", still, fmt.Errorf("it hasn't finished, so it hasn't been accepted\n  To see where it stands:  %s", command("dag status", r.Name()))
	case !whole.Result.Wanted():
		return "", still, fmt.Errorf("it was %s, not accepted\n  To see what was kept of it:  %s", whole.Result, command("snapshot list", r.Name()))
	case whole.Work.Output == "":
		return "", still, errors.New("it was accepted before it started, so it has no result")
	}
	result := whole.Work.Output
	tip, err := c.repo.Resolve(still.Ref)
	if err != nil {
		return "", still, err
	}
	if tip != "" && tip != result {
		return "", still, fmt.Errorf("%s has moved since its result (%s) was checked\n  To land the unchecked commits too:  git merge %s\n  To drop them:  git branch -f %[3]s %[2]s",
			name, git.Short(result), plain.ShellQuote(name))
	}
	if has, err := c.repo.Has(result); err != nil {
		return "", still, err
	} else if !has {
		return "", still, fmt.Errorf("%s was deleted, and Git has since dropped its commits", name)
	}
	still.Old, still.New = tip, tip
	return result, still, nil
}

func (c *Client) mergeTarget(ctx context.Context, into string) (name, tip string, err error) {
	if name = strings.TrimPrefix(into, git.Heads); name == "" {
		primary, err := c.primary()
		if err != nil {
			return "", "", err
		}
		if name, err = primary.Branch(ctx); err != nil {
			return "", "", err
		} else if name == "" {
			return "", "", errors.New("no branch is checked out\n  Name one with  --into BRANCH")
		}
	}
	inUse, err := c.branchesInUse()
	if err != nil {
		return "", "", err
	}
	if inUse[name] != "" || strings.HasPrefix(name, "cdg/") {
		return "", "", fmt.Errorf("%s is a branch of cdg's\n  Name one of yours with  --into BRANCH", name)
	}
	// Git would read a name such as main~1 as a revision, so the name is looked up in the list.
	refs, err := c.repo.Refs(ctx, git.Heads+name)
	if err == nil && first(refs).Name != git.Heads+name {
		err = fmt.Errorf("there is no branch %s with a commit on it", name)
	}
	return name, first(refs).ID, err
}

func (c *Client) land(ctx context.Context, r *run.Run, req MergeRequest) (Landing, error) {
	l := Landing{Workflow: r.Name(), How: "none", Files: []FileDiff{}}
	result, still, err := c.result(r)
	if err != nil {
		return l, err
	}
	if l.Into, l.Commit, err = c.mergeTarget(ctx, req.Into); err != nil {
		return l, err
	}
	mark, err := c.repo.Resolve(r.MergedMark())
	if err != nil {
		return l, err
	}
	// The mark is the commit that landed the result before, which for a squash is all that shows it.
	for _, commit := range []string{result, cmp.Or(mark, result)} {
		if has, err := c.repo.Contains(ctx, l.Commit, commit); has || err != nil {
			return l, err
		}
	}
	move := git.RefUpdate{Ref: git.Heads + l.Into, Old: l.Commit}
	if move.New, l.How, err = c.landingCommit(ctx, r, req, move, result); err != nil || move.New == move.Old {
		return l, err
	}
	changed := []git.RefUpdate{move, {Ref: r.MergedMark(), Old: mark, New: move.New}}
	record, err := undo.Record{At: time.Now(), Command: command("dag merge", r.Name()), Changed: changed}.Write(ctx, c.repo)
	if err != nil {
		return l, err
	}
	if l.Files, err = c.repo.FileDiffs(ctx, move.Old, move.New, nil); err != nil {
		return l, err
	}
	if unchecked, err := c.repo.FileDiffs(ctx, result, move.New, nil); err != nil {
		return l, err
	} else if len(unchecked) > 0 && len(r.Whole().Spec.Checks) > 0 {
		l.Remarks = append(l.Remarks, fmt.Sprintf("%s has changes that the run didn't have, and the checks haven't run on the two together.", l.Into))
	}
	l.Commit = move.New
	return l, c.repo.Advance(ctx, move, changed[1], still, record)
}

// landingCommit returns the commit that the branch should move to. Everything that could refuse comes before a hook or a signature.
func (c *Client) landingCommit(ctx context.Context, r *run.Run, req MergeRequest, move git.RefUpdate, result string) (commit, how string, err error) {
	tip := move.Old
	merged, err := c.repo.MergeTree(ctx, tip, result)
	if err != nil {
		return "", "", err
	}
	if len(merged.Conflicts) > 0 {
		return "", "", &git.ConflictError{Paths: merged.Conflicts}
	}
	if present, err := c.repo.TreeOf(tip); err != nil || req.Squash && present == merged.Tree {
		return tip, "none", err
	}
	move.New = merged.Tree
	if err := c.repo.RefuseToMove(ctx, move); err != nil {
		return "", "", err
	}
	how, parents := "squash", []string{tip}
	if !req.Squash {
		if behind, err := c.repo.Contains(ctx, result, tip); behind || err != nil {
			return result, "fast-forward", err
		}
		how, parents = "merge", append(parents, result)
	}
	s, err := c.settings()
	if err != nil {
		return "", "", err
	}
	commits, err := c.committer(ctx, s.Hooks, s.CommitTemplate)
	if err != nil {
		return "", "", err
	}
	if strings.TrimSpace(req.Message) != "" {
		commit, err = commits.Commit(ctx, c.repo, merged.Tree, req.Message, parents...)
		return commit, how, err
	}
	message := "Merge workflow " + r.Name() + "\n"
	for _, t := range accepted(r) {
		message += "\n- " + plain.Line(t.Spec.Title, 200)
	}
	commit, err = commits.Routine(ctx, c.repo, merged.Tree, message, parents...)
	return commit, how, err
}

func accepted(r *run.Run) []*run.Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks[1:]), func(t *run.Task) bool { return !t.Result.Wanted() || t.Work.Output == "" })
}
