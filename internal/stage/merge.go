package stage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cdg/internal/run"
)

// merge is one set of commits being merged, so that tasks with the same inputs get the same baseline.
type merge struct {
	sync.Mutex
	commit string
}

// mergeAll merges results, in their order, leaving out those that another contains. With none, it returns base.
// A conflict goes to the conflict agent.
func (j *job) mergeAll(base string, inputs []run.Input) (string, error) {
	inputs, err := j.independent(inputs)
	if err != nil || len(inputs) == 0 {
		return base, err
	}
	if len(inputs) == 1 {
		return inputs[0].Commit, nil
	}
	commit, err := j.mergeOnce(inputs)
	if _, conflicted := errors.AsType[*conflictError](err); !conflicted || !j.mayResolve() {
		return commit, err
	}
	if j.ws == nil {
		return "", errNeedsWorkspace
	}
	release, err := j.memory.resolving.Take(j.stop)
	if err != nil {
		return "", err
	}
	defer release()
	for {
		commit, err := j.mergeOnce(inputs)
		conflict, conflicted := errors.AsType[*conflictError](err)
		if !conflicted {
			return commit, err
		}
		if _, err := j.resolve(&conflict.Conflict); err != nil {
			return "", err
		}
	}
}

func (j *job) independent(inputs []run.Input) ([]run.Input, error) {
	if siblings(inputs) {
		return inputs, nil
	}
	kept, err := j.repo.Independent(j.ctx, commitsOf(inputs))
	return slices.DeleteFunc(slices.Clone(inputs), func(in run.Input) bool {
		if len(kept) == 0 || kept[0] != in.Commit {
			return true
		}
		kept = kept[1:]
		return false
	}), err
}

// siblings reports whether the results were all made on one baseline, and so contain nothing of each other.
func siblings(inputs []run.Input) bool {
	return !slices.ContainsFunc(inputs, func(in run.Input) bool {
		return in.Baseline == "" || in.Baseline != inputs[0].Baseline || in.Commit == in.Baseline
	})
}

func (j *job) mergeOnce(inputs []run.Input) (commit string, err error) {
	entry, _ := j.memory.merges.LoadOrStore(strings.Join(sorted(commitsOf(inputs)), ""), &merge{})
	m := entry.(*merge)
	m.Lock()
	defer m.Unlock()
	if m.commit == "" {
		if commit, err = j.combine(inputs); commit == "" && err == nil {
			commit, err = j.mergeInTurn(inputs)
		}
		if err != nil {
			return "", err
		}
		m.commit = commit
	}
	return m.commit, nil
}

func sorted(commits []string) []string { return slices.Sorted(slices.Values(commits)) }

// combine merges results that change different files: the siblings among them in one commit each, and then those in turn.
// It returns "" for any others.
func (j *job) combine(inputs []run.Input) (merged string, err error) {
	for _, family := range families(inputs) {
		next := family[0].Commit
		if len(family) > 1 {
			if next, err = j.combineOn([]string{family[0].Baseline}, commitsOf(family), family); next == "" || err != nil {
				return "", err
			}
		}
		if merged == "" {
			merged = next
			continue
		}
		bases, err := j.repo.MergeBases(j.ctx, merged, next)
		if err != nil {
			return "", err
		}
		if merged, err = j.combineOn(bases, []string{merged, next}, family); merged == "" || err != nil {
			return "", err
		}
	}
	return merged, nil
}

// families groups the siblings, in the order of each group's first.
func families(inputs []run.Input) (groups [][]run.Input) {
	for _, in := range inputs {
		if i := slices.IndexFunc(groups, func(g []run.Input) bool { return siblings([]run.Input{g[0], in}) }); i >= 0 {
			groups[i] = append(groups[i], in)
		} else {
			groups = append(groups, []run.Input{in})
		}
	}
	return groups
}

func (j *job) combineOn(bases, parents []string, named []run.Input) (string, error) {
	tree, err := j.repo.Combine(bases, parents)
	if tree == "" || err != nil {
		return "", err
	}
	return j.commits.Routine(j.stop, j.repo, tree, j.mergeMessage(named...), parents...)
}

func (j *job) mergeMessage(inputs ...run.Input) string {
	var names []string
	for _, in := range inputs {
		if in.Task > 0 {
			names = append(names, fmt.Sprint(in.Task))
		}
	}
	what := "the new tip"
	switch {
	case len(names) > 8:
		what = fmt.Sprintf("%d tasks", len(names))
	case len(names) > 1:
		what = "tasks " + strings.Join(names, ", ")
	case len(names) == 1:
		what = "task " + names[0]
	}
	return fmt.Sprintf("Merge %s into %s", what, j.Setting.Plan.Name)
}

// mergeInTurn merges one after another. It starts from the resolutions of conflicts among them, so that none comes up twice.
func (j *job) mergeInTurn(inputs []run.Input) (string, error) {
	resolved, err := j.resolutionsWithin(commitsOf(inputs))
	if err != nil {
		return "", err
	}
	var of []string
	parts := map[string][]string{}
	if len(resolved) > 0 {
		var first []run.Input
		for _, r := range slices.Backward(resolved) {
			first, parts[r.Commit] = append(first, run.Input{Commit: r.Commit}), r.Of
		}
		if inputs, err = j.independent(append(first, inputs...)); err != nil {
			return "", err
		}
	}
	commit := ""
	for _, next := range inputs {
		if parts[next.Commit] == nil {
			parts[next.Commit] = []string{next.Commit}
		}
		if of = append(of, parts[next.Commit]...); commit == "" {
			commit = next.Commit
			continue
		}
		merged, err := j.repo.MergeTree(j.ctx, commit, next.Commit)
		if err != nil {
			return "", err
		}
		if len(merged.Conflicts) > 0 {
			return "", &conflictError{
				run.Conflict{Ours: commit, Theirs: next.Commit, Of: slices.Compact(sorted(of))},
				hold(j.conflictReason(), "the results conflict in %s", listed(merged.Conflicts)),
			}
		}
		if commit, err = j.commits.Routine(j.stop, j.repo, merged.Tree, j.mergeMessage(next), commit, next.Commit); err != nil {
			return "", err
		}
	}
	return commit, nil
}

func (j *job) conflictReason() run.Reason {
	if j.whole() {
		return run.IntegrationConflict
	}
	return run.MergeConflict
}

// resolutionsWithin returns the resolutions that bring nothing which the commits don't contain.
func (j *job) resolutionsWithin(commits []string) (within []run.Resolution, err error) {
	j.memory.mu.Lock()
	all := slices.Concat(j.Resolutions, j.memory.resolutions)
	j.memory.mu.Unlock()
	for _, r := range all {
		if slices.ContainsFunc(within, func(o run.Resolution) bool { return slices.Equal(o.Of, r.Of) }) {
			continue
		}
		beyond, err := j.repo.Run(j.ctx, slices.Concat([]string{"rev-list", "-1", "--no-merges", r.Commit, "--not"}, commits)...)
		if err != nil {
			return nil, err
		}
		if beyond == "" {
			within = append(within, r)
		}
	}
	return within, nil
}

func (j *job) rememberResolution(r run.Resolution) {
	j.memory.mu.Lock()
	defer j.memory.mu.Unlock()
	j.memory.resolutions = append(j.memory.resolutions, r)
	j.Work.Resolved = append(slices.Clip(j.Work.Resolved), r)
}
