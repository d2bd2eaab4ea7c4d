package git

import (
	"maps"
	"slices"
)

// Combine merges two or more commits that all have the same merge bases, if no file is changed by two of them in different
// ways. It returns the tree that Git's merge gives then, or "" for anything that needs Git's merge. It starts no process
// and, unlike Git, doesn't merge the bases first, which takes the longer the deeper a graph is.
func (r *Repo) Combine(bases, commits []string) (_ string, err error) {
	if len(bases) == 0 {
		return "", nil
	}
	trees := slices.Concat(bases, commits)
	for i, commit := range trees {
		if trees[i], err = r.TreeOf(commit); err != nil {
			return "", err
		}
	}
	return r.combine(trees[:len(bases)], trees[len(bases):])
}

func (r *Repo) combine(bases, trees []string) (string, error) {
	before := make([]map[string]Entry, len(bases))
	// Where the bases disagree, there is no telling who has changed a name, so every tree counts as having done so.
	var disputed []string
	for i, base := range bases {
		var err error
		if before[i], err = r.ReadTree(base); err != nil {
			return "", err
		}
		disputed = append(disputed, differing(before[0], before[i])...)
	}
	versions := map[string][]Entry{}
	for _, tree := range trees {
		entries, err := r.ReadTree(tree)
		if err != nil {
			return "", err
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(append(differing(before[0], entries), disputed...)))) {
			versions[name] = append(versions[name], entries[name])
		}
	}
	merged := maps.Clone(before[0])
	for name, changed := range versions {
		if len(changed) == 1 {
			merged[name] = changed[0]
			continue
		}
		var old []Entry
		for _, entries := range before {
			old = append(old, entries[name])
		}
		entry, err := r.combineEntry(old, changed)
		if merged[name] = entry; err != nil || entry.ID == "" {
			return "", err
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(merged)), func(e Entry) bool { return e.ID != "" }) {
		return "", nil // the deletions together empty a folder, which Git would drop
	}
	return r.WriteTree(merged)
}

// combineEntry gives up on two deletions of one name, since they may be two different renames.
func (r *Repo) combineEntry(old, changed []Entry) (Entry, error) {
	isFolder := func(e Entry) bool { return e.Mode == ModeTree }
	isFile := func(e Entry) bool { return e.file().ID != "" }
	all := slices.Concat(old, changed)
	switch {
	case slices.Contains(changed, Entry{}):
		return Entry{}, nil
	case !slices.ContainsFunc(all, isFolder) && len(slices.Compact(changed)) == 1:
		return changed[0], nil
	case slices.ContainsFunc(all, isFile):
		return Entry{}, nil
	}
	var folders []string
	for _, e := range all {
		folders = append(folders, e.ID)
	}
	id, err := r.combine(folders[:len(old)], folders[len(old):])
	return Entry{ModeTree, id}, err
}
