// Package snapshot finds snapshots from their refs alone, so that they outlive the store.
package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/run"
)

// Snapshot is a branch that holds work which was set aside.
type Snapshot struct {
	Name string `json:"name"`
	// Workflow is "exec" for an item's. Task is 0 for a workflow's whole result, and for an item.
	Workflow string    `json:"workflow"`
	Task     int       `json:"task,omitempty"`
	Item     string    `json:"item,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Commit   string    `json:"commit"`
	// Baseline is what its own changes are the difference from. It is empty if no repository has a record of it.
	Baseline string `json:"baseline,omitempty"`
	// Repository is the primary or the clone that has it.
	Repository string `json:"repository"`

	Repo *git.Repo `json:"-"`
}

// Is reports whether a branch is named as a snapshot.
func Is(name string) bool {
	parts := strings.SplitN(name, "/", 4)
	return len(parts) == 4 && parts[0] == "cdg" && parts[2] == "snapshots"
}

// Prefix is the folder of the branches of the run that made it.
func (s Snapshot) Prefix() string { return strings.Join(strings.SplitN(s.Name, "/", 3)[:2], "/") }

// Of reports whether a run of that workflow or item made it.
func (s Snapshot) Of(name string) bool {
	return name == s.Workflow || "cdg/"+name == s.Prefix() || s.Item != "" && name == run.ItemName(s.Item)
}

const stampLayout = "20060102-150405"

// cutStamp splits "x-20260930-113955", which a number may follow, into x and the time.
func cutStamp(name string) (string, time.Time) {
	for _, stem := range []string{name, strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "-")} {
		if at := len(stem) - len(stampLayout); at > 0 && stem[at-1] == '-' {
			if t, err := time.ParseInLocation(stampLayout, stem[at:], time.Local); err == nil {
				return stem[:at-1], t
			}
		}
	}
	return name, time.Time{}
}

// Parse returns what a snapshot's name says of it.
func Parse(name string) Snapshot {
	s := Snapshot{Name: name}
	s.Workflow, _ = cutStamp(path.Base(s.Prefix()))
	var leaf string
	if leaf, s.Time = cutStamp(path.Base(name)); s.Workflow == "exec" {
		s.Item = leaf
	} else if rest, ok := strings.CutPrefix(leaf, "t"); ok {
		number, _, _ := strings.Cut(rest, "-")
		s.Task, _ = strconv.Atoi(number)
	}
	return s
}

// List returns the snapshots of the repositories, oldest first, with one Git process for each repository. One that was
// fetched from a clone is listed once, in the first repository that has it.
func List(ctx context.Context, repos []*git.Repo) ([]Snapshot, error) {
	snapshots := []Snapshot{}
	type key struct{ name, place string }
	seen, baselines := map[key]bool{}, map[key]string{}
	for _, repo := range repos {
		refs, err := repo.Refs(ctx, git.Heads+"cdg/*/snapshots/*", branch.BaselineRoot)
		if err != nil {
			return nil, err
		}
		for _, ref := range refs {
			if name, ok := strings.CutPrefix(ref.Name, branch.BaselineRoot); ok {
				baselines[key{name, repo.Dir}], baselines[key{name: name}] = ref.ID, ref.ID
			} else if name = ref.Name[len(git.Heads):]; !seen[key{name, ref.ID}] {
				seen[key{name, ref.ID}] = true
				s := Parse(name)
				s.Commit, s.Repo, s.Repository = ref.ID, repo, repo.Dir
				snapshots = append(snapshots, s)
			}
		}
	}
	for i, s := range snapshots {
		snapshots[i].Baseline = cmp.Or(baselines[key{s.Name, s.Repository}], baselines[key{name: s.Name}])
	}
	slices.SortStableFunc(snapshots, func(a, b Snapshot) int { return a.Time.Compare(b.Time) })
	return snapshots, nil
}

// Find returns the snapshot with that name, or with that last part of a name. It has its Baseline.
func Find(ctx context.Context, repos []*git.Repo, name string) (Snapshot, error) {
	found, err := List(ctx, repos)
	if err != nil {
		return Snapshot{}, err
	}
	found = slices.DeleteFunc(found, func(s Snapshot) bool { return !strings.HasSuffix("/"+git.Heads+s.Name, "/"+name) })
	if len(found) == 0 {
		return Snapshot{}, fmt.Errorf("there is no snapshot %s\n  To see them all:  cdg snapshot list", name)
	}
	s := found[0]
	for _, other := range found[1:] {
		if other.Name != s.Name {
			return s, fmt.Errorf("%s is ambiguous: it may be %s or %s; give the whole name", name, s.Name, other.Name)
		}
	}
	if s.Baseline == "" {
		s.Baseline, err = s.forkPoint(ctx)
	}
	return s, err
}

// forkPoint finds the baseline as plain Git does, for a snapshot that was fetched from a repository that isn't registered.
func (s Snapshot) forkPoint(ctx context.Context) (string, error) {
	leaf, _ := cutStamp(path.Base(s.Name))
	task := s.Prefix() + "/" + leaf
	if s.Item != "" {
		task = run.ItemName(s.Item)
	} else if s.Task == 0 {
		task = s.Prefix() + "/integration"
	}
	tip, err := s.Repo.Resolve(git.Heads + task)
	var bases []string
	if tip != "" {
		bases, err = s.Repo.MergeBases(ctx, tip, s.Commit)
	}
	if err != nil {
		return "", err
	}
	if len(bases) != 1 {
		return "", fmt.Errorf("cannot tell the own changes of %s: there is no record of its baseline, and no branch %s to compare it with\n"+
			"  To name the baseline:  git update-ref %s COMMIT", s.Name, task, plain.ShellQuote(branch.BaselineRoot+s.Name))
	}
	return bases[0], nil
}
