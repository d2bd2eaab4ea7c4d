package git

import (
	"maps"
	"slices"
	"strings"
)

// Change is one path that differs between two trees. A rename is two changes.
type Change struct {
	Path     string
	Old, New Entry
}

// Changes compares two trees, in path order. It reads only the folders that differ, and starts no process.
func (r *Repo) Changes(from, to string) ([]Change, error) {
	changes, err := r.changes.get(func() ([]Change, error) { return r.compare(from, to) }, from, to)
	return slices.Clone(changes), err
}

func (r *Repo) compare(from, to string) ([]Change, error) {
	var changes []Change
	err := r.walkDifferences("", from, to, func(dir string, old, now map[string]Entry) error {
		for _, name := range differing(old, now) {
			if c := (Change{dir + name, old[name].file(), now[name].file()}); c.Old != c.New {
				changes = append(changes, c)
			}
		}
		return nil
	})
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// Paths returns the path of each change.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// walkDifferences visits each folder that differs between two trees. dir is empty or ends in a slash.
func (r *Repo) walkDifferences(dir, from, to string, visit func(dir string, old, now map[string]Entry) error) error {
	if from == to {
		return nil
	}
	old, err := r.ReadTree(from)
	if err != nil {
		return err
	}
	now, err := r.ReadTree(to)
	if err != nil {
		return err
	}
	if err := visit(dir, old, now); err != nil {
		return err
	}
	for _, name := range differing(old, now) {
		if err := r.walkDifferences(dir+name+"/", old[name].subtree(), now[name].subtree(), visit); err != nil {
			return err
		}
	}
	return nil
}

func differing(old, now map[string]Entry) []string {
	var names []string
	for name := range maps.Keys(old) {
		if old[name] != now[name] {
			names = append(names, name)
		}
	}
	for name := range maps.Keys(now) {
		if _, ok := old[name]; !ok {
			names = append(names, name)
		}
	}
	return names
}

// file is the entry, or an absent one if it is a folder.
func (e Entry) file() Entry {
	if e.Mode == ModeTree {
		return Entry{}
	}
	return e
}
