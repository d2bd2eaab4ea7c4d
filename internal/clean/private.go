package clean

import (
	"context"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/undo"
)

// privateByRun groups a repository's private refs by their run's key.
func privateByRun(at place) map[string][]git.Ref {
	byKey := map[string][]git.Ref{}
	for _, ref := range at.refs {
		if rest, ok := strings.CutPrefix(ref.Name, run.PrivateRoot+"runs/"); ok {
			key, _, _ := strings.Cut(rest, "/")
			byKey[key] = append(byKey[key], ref)
		}
	}
	return byKey
}

func (p *planner) planPrivate(ctx context.Context) error {
	stash, err := p.Repos[0].Run(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
	if err != nil {
		return err
	}
	for id := range strings.FieldsSeq(stash) {
		p.stash[id] = true
	}
	for _, at := range p.places {
		p.planCheckpoints(at)
		for _, ref := range at.refs {
			snapshot, isBaseline := strings.CutPrefix(ref.Name, branch.BaselineRoot)
			switch {
			case undo.Expired(ref.Name, p.Now):
				p.expired[at.Repo] = append(p.expired[at.Repo], git.RefUpdate{Ref: ref.Name, Old: ref.ID})
			// A baseline that is left over goes only with something else, or an undo would seem to do nothing.
			case isBaseline && !p.snapshots[snapshot] && len(p.Removed) > 0:
				p.remove(at, ref)
			case branch.Rescues(ref.Name) && len(p.Names) == 0:
				r := ruling{"no branch has this work", true}
				if i := slices.IndexFunc(p.Runs, func(r *run.Run) bool { return p.open[r] && r.From == ref.ID }); i >= 0 {
					r = inUse(p.Runs[i])
				}
				p.settle(at, ref, Rescued, r)
			}
		}
	}
	return nil
}

// planCheckpoints removes the private refs of each run that keeps no branch, but for its mark.
func (p *planner) planCheckpoints(at place) {
	private := privateByRun(at)
	for _, r := range p.Runs {
		// A later run of the workflow may have taken over this one's results.
		if !p.covers(r.Name()) || p.stays[r] || p.open[r] || p.open[p.latest[r.Name()]] {
			continue
		}
		var refs []git.Ref
		for _, ref := range private[r.Key] {
			if strings.HasPrefix(ref.Name, r.Private("stash/")) && !p.stash[ref.ID] {
				p.settle(at, ref, Rescued, ruling{"it was in the stash when " + r.Name() + " started, and no longer is", true})
			} else if ref.Name != r.MergedMark() {
				refs = append(refs, ref)
			}
		}
		if len(refs) == 0 {
			continue
		}
		e := Entry{Kind: Checkpoints, Name: r.Name(), Repository: at.Dir}
		if landed, held := p.merged.landed[result(r)]; held && !landed && !p.Force {
			e.Reason, e.NeedsForce = "they hold its result, which isn't merged and has no branch", true
			p.Kept = append(p.Kept, e)
			continue
		}
		p.Removed = append(p.Removed, e)
		for _, ref := range refs {
			p.remove(at, ref)
		}
	}
}
