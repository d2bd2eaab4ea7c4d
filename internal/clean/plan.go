// Package clean decides which of cdg's branches and private refs are no longer needed, and removes them under an undo record.
package clean

import (
	"context"
	"slices"
	"strings"
	"time"

	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/undo"
)

// The kinds of Entry.
const (
	Branch      = "branch"
	Snapshot    = "snapshot"
	Rescued     = "rescued work"
	Checkpoints = "checkpoints"
	Workspace   = "workspace"
	Log         = "log"
)

// Entry is something that is removed or kept.
type Entry struct {
	Kind string `json:"kind"`
	// Name is a branch's, a private ref's, a workflow's (for its checkpoints) or a path.
	Name       string `json:"name"`
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Reason is why it is kept, and NeedsForce is set if Force would remove it.
	Reason     string `json:"reason,omitempty"`
	NeedsForce bool   `json:"needsForce,omitempty"`
}

// Scope is what to clean.
type Scope struct {
	// Repos are the primary, then the clones, then the mirror.
	Repos []*git.Repo
	// Mirror is the mirror's folder.
	Mirror string
	// Runs are all that the store has, in submission order.
	Runs []*run.Run
	// Names limits the clean to those workflows and items.
	Names []string
	Force bool
	Now   time.Time
}

// Plan is what a clean will do.
type Plan struct {
	Removed, Kept []Entry

	// removals can be undone, and expired can't.
	removals, expired map[*git.Repo][]git.RefUpdate
	scope             Scope
}

// place is a repository as the plan found it.
type place struct {
	*git.Repo
	refs []git.Ref
	// checkedOut maps a branch's full name to the folder that has it checked out.
	checkedOut map[string]string
}

type planner struct {
	*Plan
	Scope
	places []place
	owners
	merged *merged
	// stays holds the runs that keep a branch, and snapshots the names of those that stay in some repository.
	stays     map[*run.Run]bool
	snapshots map[string]bool
	// stash holds the commits of the primary's stash.
	stash map[string]bool
}

// Make plans a clean. It changes no ref.
func Make(ctx context.Context, s Scope) (*Plan, error) {
	p := planner{Scope: s, owners: findOwners(s.Runs), stays: map[*run.Run]bool{}, snapshots: map[string]bool{}, stash: map[string]bool{}}
	p.Plan = &Plan{[]Entry{}, []Entry{}, map[*git.Repo][]git.RefUpdate{}, map[*git.Repo][]git.RefUpdate{}, s}
	for _, repo := range s.Repos {
		refs, err := repo.Refs(ctx, git.Heads, run.PrivateRoot)
		if err != nil {
			return nil, err
		}
		checkouts, err := repo.Checkouts(ctx)
		if err != nil {
			return nil, err
		}
		here := place{repo, refs, map[string]string{}}
		for _, c := range checkouts {
			here.checkedOut[c.Branch] = c.Dir
		}
		p.places = append(p.places, here)
	}
	var err error
	if p.merged, err = p.findMerged(ctx); err != nil {
		return nil, err
	}
	compared := p.planSnapshots()
	if err := p.planBranches(ctx, compared); err != nil {
		return nil, err
	}
	return p.Plan, p.planPrivate(ctx)
}

func (p *planner) covers(name string) bool {
	return len(p.Names) == 0 || slices.Contains(p.Names, name)
}

// ruling is why something stays. With no reason, it goes.
type ruling struct {
	reason    string
	forceable bool
}

// settle records a ruling on a ref, and reports whether the ref stays.
func (p *planner) settle(at place, ref git.Ref, kind string, r ruling) bool {
	e := Entry{Kind: kind, Name: strings.TrimPrefix(ref.Name, git.Heads), Repository: at.Dir, Commit: ref.ID}
	if dir := at.checkedOut[ref.Name]; dir != "" && (r.reason == "" || r.forceable) {
		r = ruling{reason: "it is checked out in " + dir}
	}
	if r.reason == "" || r.forceable && p.Force {
		p.Removed = append(p.Removed, e)
		p.remove(at, ref)
		return false
	}
	e.Reason, e.NeedsForce = r.reason, r.forceable
	p.Kept = append(p.Kept, e)
	return true
}

func (p *planner) remove(at place, ref git.Ref) {
	p.removals[at.Repo] = append(p.removals[at.Repo], git.RefUpdate{Ref: ref.Name, Old: ref.ID})
}

// Apply makes the removals in every repository, or none. The command is what undo will call it.
func (p *Plan) Apply(ctx context.Context, command string) error {
	var transactions []git.Transaction
	for _, repo := range p.scope.Repos {
		updates := slices.Concat(p.removals[repo], p.expired[repo])
		if len(p.removals[repo]) > 0 {
			record, err := undo.Record{At: p.scope.Now, Command: command, Changed: p.removals[repo]}.Write(ctx, repo)
			if err != nil {
				return err
			}
			updates = append(updates, record)
		}
		if len(updates) > 0 {
			transactions = append(transactions, git.Transaction{Repo: repo, Updates: updates})
		}
	}
	return git.UpdateTogether(nil, transactions...)
}
