package clean

import (
	"context"
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
)

// merged knows which commits have reached a branch of the user's in the primary.
type merged struct {
	primary *git.Repo
	// theirs maps the user's branches to their tips, and present is the one that the primary has checked out.
	theirs  map[string]string
	present string
	// landed has an entry for each commit of interest that the primary holds.
	landed map[string]bool
}

// findMerged settles, with two Git processes, every tip that was merged with its commits or with a result that cdg squashed.
// Each result that is left is then looked for as a squash, so that its tasks' branches needn't be.
func (p *planner) findMerged(ctx context.Context) (*merged, error) {
	primary := p.places[0]
	m := &merged{primary: primary.Repo, theirs: map[string]string{}, landed: map[string]bool{}}
	var commits, reached []string
	p.branches(func(at place, ref git.Ref, name string) {
		if _, made := p.ownerOf(at, name); made {
			commits = append(commits, ref.ID)
		} else if at.Repo == m.primary && !strings.HasPrefix(name, "cdg/") {
			m.theirs[name], reached = ref.ID, append(reached, ref.ID)
			if dir := at.checkedOut[ref.Name]; dir != "" && project.Resolve(dir) == at.Dir {
				m.present = name
			}
		}
	})
	marks, private := map[*run.Run]string{}, privateByRun(primary)
	for _, r := range p.Runs {
		if p.open[r] || !p.covers(r.Name()) {
			continue
		}
		for _, ref := range private[r.Key] {
			if ref.Name == r.MergedMark() {
				marks[r] = ref.ID
			}
		}
		commits = append(commits, marks[r], result(r))
		for _, t := range r.Tasks {
			commits = append(commits, t.Work.Inputs...)
		}
	}
	if err := m.settle(ctx, commits, reached); err != nil || p.Force {
		return m, err
	}
	direct := len(reached)
	for _, r := range p.Runs {
		tip := result(r)
		if landed, held := m.landed[tip]; landed || !held {
			continue
		}
		// The mark counts only while its commit is on a branch: the user may have reset it away.
		squashed := m.landed[marks[r]]
		if !squashed {
			var err error
			if squashed, err = m.squashed(ctx, r, tip); err != nil {
				return nil, err
			}
		}
		if squashed {
			reached = append(reached, tip)
		}
	}
	if len(reached) == direct {
		return m, nil
	}
	return m, m.settle(ctx, commits, reached)
}

// result is the commit that holds all of a run's accepted work, or "".
func result(r *run.Run) string {
	if !r.Whole().Result.Wanted() || r.Plan.Shared || r.Item != nil {
		return ""
	}
	return r.Whole().Work.Output
}

func (m *merged) settle(ctx context.Context, commits, reached []string) error {
	var held []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(commits))) {
		if id == "" {
			continue
		}
		if has, err := m.primary.Has(id); err != nil {
			return err
		} else if has {
			held = append(held, id)
		}
	}
	outside, err := m.primary.Outside(ctx, held, reached)
	for _, id := range held {
		m.landed[id] = !outside[id]
	}
	return err
}

// has reports whether nothing would be lost with a branch. A tip that the primary doesn't hold was committed in a clone.
func (m *merged) has(ctx context.Context, o owner, tip string) (bool, error) {
	if landed, held := m.landed[tip]; landed || !held {
		return landed, nil
	}
	// A task with nothing of its own stays at a merge of other results, which the integration needn't contain.
	if w := o.task.Work; tip == w.Baseline && len(w.Inputs) > 0 && !slices.ContainsFunc(w.Inputs, func(id string) bool { return !m.landed[id] }) {
		return true, nil
	}
	if tip == result(o.Run) {
		return false, nil
	}
	return m.squashed(ctx, o.Run, tip)
}

// squashed looks for a commit's changes on the branch that the run started from, and on the one that is checked out.
func (m *merged) squashed(ctx context.Context, r *run.Run, tip string) (bool, error) {
	origin := r.Origin
	if r.Item != nil {
		origin = r.Item.Target
	}
	for _, target := range slices.Compact([]string{m.theirs[origin], m.theirs[m.present]}) {
		if target == "" {
			continue
		}
		if possible, err := m.overlap(r.Base, tip, target); err != nil {
			return false, err
		} else if !possible {
			continue
		}
		if squashed, err := m.primary.Squashed(ctx, target, tip); squashed || err != nil {
			return squashed, err
		}
	}
	return false, nil
}

// overlap reports whether two commits changed a file in common since a base. It rules out most squashes with no process.
func (m *merged) overlap(base string, commits ...string) (bool, error) {
	from, err := m.primary.Resolve(base + "^{tree}")
	if base == "" || from == "" {
		return true, err
	}
	seen := map[string]bool{}
	for _, commit := range commits {
		to, err := m.primary.TreeOf(commit)
		if err != nil {
			return false, err
		}
		changes, err := m.primary.Changes(from, to)
		if err != nil {
			return false, err
		}
		for _, c := range changes {
			if seen[c.Path] {
				return true, nil
			}
			seen[c.Path] = true
		}
	}
	return false, nil
}
