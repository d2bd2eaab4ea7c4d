// Package branch names the branches that cdg makes, and finds who holds a name.
package branch

import (
	"context"
	"fmt"
	"os"
	"time"

	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/project"
	"cdg/internal/run"
	"cdg/internal/workflow"
)

// MirrorRemote is the name under which the primary and its clones know the mirror.
const MirrorRemote = "codedag-mirror"

// BaselineRoot holds, under each snapshot's name, the baseline that its own changes are the difference from.
const BaselineRoot = run.PrivateRoot + "baselines/"

// Stamp is a time as it stands in a name.
func Stamp(t time.Time) string { return t.Local().Format("20060102-150405") }

// Integration names a run's integration branch.
func Integration(s *run.Setting) string { return s.Prefix + "/integration" }

// OfTask names a task's branch.
func OfTask(s *run.Setting, spec *workflow.Task) string {
	switch {
	case s.Item != nil:
		return "exec/" + s.Item.ID
	case spec.ID == 0:
		return Integration(s)
	case spec.BranchName != "":
		return spec.BranchName
	}
	return s.Prefix + "/" + leaf(spec)
}

// Snapshot names a snapshot taken at that time.
func Snapshot(s *run.Setting, spec *workflow.Task, at time.Time) string {
	name := leaf(spec)
	if s.Item != nil {
		name = s.Item.ID
	} else if spec.ID == 0 {
		name = "dag-review"
	}
	return fmt.Sprintf("%s/snapshots/%s-%s", s.Prefix, name, Stamp(at))
}

func leaf(spec *workflow.Task) string {
	if slug := workflow.Slug(spec.Title); slug != "" {
		return fmt.Sprintf("t%d-%s", spec.ID, slug)
	}
	return fmt.Sprintf("t%d", spec.ID)
}

// SaveSnapshot returns the updates that make a snapshot, and its name: the given one or, if that is taken, one with a number.
func SaveSnapshot(repo *git.Repo, name, commit, baseline string) (string, []git.RefUpdate, error) {
	for n, free := 2, name; ; n++ {
		id, err := repo.Resolve(git.Heads + free)
		if id == "" || err != nil {
			return free, []git.RefUpdate{{Ref: git.Heads + free, New: commit}, {Ref: BaselineRoot + free, New: baseline, Force: true}}, err
		}
		free = fmt.Sprintf("%s-%d", name, n)
	}
}

// Holders describes each repository in which a name is taken, with the command that frees it.
func Holders(ctx context.Context, p *project.Project, clones, env []string, name string) ([]string, error) {
	dirs := append([]string{p.Root}, clones...)
	if len(clones) > 0 {
		dirs = append(dirs, p.Mirror())
	}
	var holders []string
	for _, dir := range dirs {
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		clashes, err := git.Open(dir, env).Clashes(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, taken := range clashes {
			quoted, where := plain.ShellQuote(taken), plain.ShellQuote(dir)
			if dir == p.Mirror() {
				holders = append(holders, fmt.Sprintf("the mirror has %s: cdg branch release %s", taken, quoted))
				continue
			}
			holders = append(holders, fmt.Sprintf("%s has %s: after switching away from it, git -C %s branch -m %s NEW-NAME, or git -C %s branch -D %s",
				dir, taken, where, quoted, where, quoted))
		}
	}
	return holders, nil
}

// RefuseCheckedOut returns an error if one of the branches is checked out outside the folders that ours reports as cdg's.
func RefuseCheckedOut(ctx context.Context, repo *git.Repo, ours func(dir string) bool, branches ...string) error {
	checkouts, err := repo.Checkouts(ctx)
	for _, c := range checkouts {
		for _, name := range branches {
			if c.Branch == git.Heads+name && !ours(project.Resolve(c.Dir)) {
				return &run.Hold{Reason: run.CheckoutFailed, Diagnostic: fmt.Sprintf(
					"%s is checked out in %s; switch away from it there (git -C %s switch --detach)", name, c.Dir, plain.ShellQuote(c.Dir))}
			}
		}
	}
	return err
}
