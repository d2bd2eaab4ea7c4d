package clean

import (
	"context"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/snapshot"
)

// branches calls visit with each branch of each repository.
func (p *planner) branches(visit func(at place, ref git.Ref, name string)) {
	for _, at := range p.places {
		for _, ref := range at.refs {
			if name, ok := strings.CutPrefix(ref.Name, git.Heads); ok {
				visit(at, ref, name)
			}
		}
	}
}

// planSnapshots returns the origins of the snapshots that stay.
func (p *planner) planSnapshots() map[origin]bool {
	recorded := map[string]bool{}
	for _, at := range p.places {
		for _, ref := range at.refs {
			if name, ok := strings.CutPrefix(ref.Name, branch.BaselineRoot); ok {
				recorded[name] = true
			}
		}
	}
	compared := map[origin]bool{}
	p.branches(func(at place, ref git.Ref, name string) {
		if !snapshot.Is(name) {
			return
		}
		s := snapshot.Parse(name)
		from := origin{s.Prefix(), s.Item, s.Task}
		r := ruling{"it is a snapshot", true}
		if !recorded[name] {
			r = ruling{reason: notOurs}
		} else if user := p.busy[origin{prefix: from.prefix, item: from.item}]; user != nil {
			r = inUse(user)
		}
		if len(p.Names) > 0 && !slices.ContainsFunc(p.Names, s.Of) || p.settle(at, ref, Snapshot, r) {
			compared[from], p.snapshots[name] = true, true
		}
	})
	return compared
}

const notOurs = "cdg has no record of making it"

func (p *planner) planBranches(ctx context.Context, compared map[origin]bool) (err error) {
	p.branches(func(at place, ref git.Ref, name string) {
		o, made := p.ownerOf(at, name)
		switch {
		case err != nil || snapshot.Is(name):
		case !made && strings.HasPrefix(name, "cdg/") && len(p.Names) == 0:
			p.settle(at, ref, Branch, ruling{reason: notOurs})
		case made && p.covers(o.Name()):
			var r ruling
			r, err = p.rule(ctx, o, ref.ID, compared)
			p.stays[o.Run] = p.settle(at, ref, Branch, r) || p.stays[o.Run]
		}
	})
	return err
}

// ownerOf takes a branchName for cdg's only where cdg put it: in any other repository, that name is a person's.
func (p *planner) ownerOf(at place, name string) (owner, bool) {
	o, made := p.made[name]
	if made && o.named() && at.Dir != p.Mirror {
		made = at.Dir == o.task.Work.Clone || o.task.Work.Clone == "" && at.Repo == p.Repos[0]
	}
	return o, made
}

func (p *planner) rule(ctx context.Context, o owner, tip string, compared map[origin]bool) (ruling, error) {
	switch {
	case p.open[o.Run]:
		return inUse(o.Run), nil
	case o.named() && tip != o.task.Work.Tip:
		return ruling{reason: "it is a branchName, and someone has moved it since the run"}, nil
	case o.named():
		return ruling{"it is a branchName", true}, nil
	case compared[o.origin()]:
		return ruling{"a snapshot is compared with it", true}, nil
	case p.Force:
		return ruling{}, nil
	}
	merged, err := p.merged.has(ctx, o, tip)
	if !merged {
		return ruling{"it isn't merged", true}, err
	}
	return ruling{}, nil
}

func inUse(r *run.Run) ruling {
	if r.Summary.Finished {
		return ruling{reason: "the next run of " + r.Name() + " builds on it"}
	}
	return ruling{reason: r.Name() + " hasn't finished"}
}
