package stage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
)

// begin resolves a run's base, picks the folder for its branches and makes its integration branch.
func (j *job) begin() (err error) {
	start := &j.outcome.Start
	start.Prefix = "cdg/" + j.Setting.Plan.Name
	if j.shared() {
		dir := j.Setting.Places[0].Dir
		start.Base, err = j.repoAt(dir).Resolve("HEAD")
		return err
	}
	if start.Base, start.Origin, err = j.base(); err != nil {
		return err
	}
	if j.Work.Common, err = j.noteCommon(); err != nil {
		return err
	}
	// The mark is made with the branch, so a repeat of this job knows that branch for its own.
	mark := j.Setting.Private("base/")
	var taken []string
	for _, dir := range append([]string{""}, j.Setting.Clones...) {
		refs, err := j.repoAt(dir).Refs(j.ctx, git.Heads+"cdg", mark)
		if err != nil {
			return err
		}
		for _, ref := range refs {
			if prefix, ok := strings.CutPrefix(ref.Name, mark); ok {
				start.Prefix, start.Base = prefix, ref.ID
				return nil
			}
			taken = append(taken, strings.ToLower(strings.TrimPrefix(ref.Name, git.Heads))+"/")
		}
	}
	if slices.Contains(taken, "cdg/") {
		return errors.New("a branch is named cdg, and Git can't keep cdg/… beside it; rename it: git branch -m cdg NEW-NAME")
	}
	stamped := start.Prefix + "-" + branch.Stamp(j.Job.At)
	for n := 1; slices.ContainsFunc(taken, func(name string) bool { return strings.HasPrefix(name, strings.ToLower(start.Prefix)+"/") }); n++ {
		if start.Prefix = stamped; n > 1 {
			start.Prefix = fmt.Sprintf("%s-%d", stamped, n)
		}
	}
	return j.repo.UpdateRefs(
		git.RefUpdate{Ref: git.Heads + branch.Integration(&run.Setting{Start: *start}), New: start.Base},
		git.RefUpdate{Ref: mark + start.Prefix, New: start.Base},
	)
}

func (j *job) base() (commit, origin string, err error) {
	s, primary := &j.Setting, j.commits.Primary
	switch {
	case s.From != "":
		return s.From, s.Origin, nil
	case s.Plan.BaseRef != "" && s.Plan.BaseRef != "HEAD":
		if commit, origin, err = j.repo.ResolveCommit(j.ctx, s.Plan.BaseRef); err != nil {
			err = fmt.Errorf("baseRef %w", err)
		}
		return commit, origin, err
	}
	if commit, err = primary.Head(); err != nil || commit == "" {
		return "", "", errors.Join(err, errors.New("the repository has no commit yet"))
	}
	origin, err = primary.Branch(j.ctx)
	return commit, origin, err
}

// common describes what all worktrees share with the user's checkout, and returns the stash's commits.
func (j *job) common() (map[string]string, []string, error) {
	primary := j.commits.Primary
	config, _ := os.ReadFile(filepath.Join(primary.CommonDir, "config"))
	exclude, _ := os.ReadFile(filepath.Join(primary.CommonDir, "info", "exclude"))
	hooks, _ := os.ReadDir(primary.HookDirs(j.commits.Config, primary.Dir)[0])
	var listing, stash []string
	for _, hook := range hooks {
		if info, err := hook.Info(); err == nil {
			listing = append(listing, fmt.Sprint(hook.Name(), info.Size(), info.Mode(), info.ModTime()))
		}
	}
	top, err := j.repo.Resolve("refs/stash")
	if top != "" {
		var out string
		out, err = j.repo.Run(j.ctx, "rev-list", "--walk-reflogs", "refs/stash", "--")
		stash = strings.Fields(out)
	}
	sum := func(text any) string { return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%s", text))) }
	return map[string]string{"Git configuration": sum(config), "info/exclude": sum(exclude), "hooks": sum(listing), "stash": sum(stash)}, stash, err
}

// noteCommon keeps the stash's commits reachable, since any task can drop them.
func (j *job) noteCommon() (map[string]string, error) {
	common, stash, err := j.common()
	slices.Sort(stash)
	var updates []git.RefUpdate
	for _, commit := range slices.Compact(stash) {
		updates = append(updates, git.RefUpdate{Ref: j.Setting.Private("stash/" + commit), New: commit, Force: true})
	}
	return common, errors.Join(err, j.repo.UpdateRefs(updates...))
}

// keepStash does the same for what has been stashed since the run began.
func (j *job) keepStash() error {
	top, err := j.repo.Resolve("refs/stash")
	if top == "" || j.Setting.Item != nil {
		return err
	}
	if kept, err := j.repo.Resolve(j.Setting.Private("stash/" + top)); kept != "" || err != nil {
		return err
	}
	_, err = j.noteCommon()
	return err
}

func (j *job) reportCommon() {
	now, _, err := j.common()
	for _, what := range slices.Sorted(maps.Keys(j.Work.Common)) {
		switch {
		case err != nil || now[what] == j.Work.Common[what]:
		case what == "stash":
			j.remark("The repository's stash changed during the run. Its earlier entries are kept: git for-each-ref %s", j.Setting.Private("stash"))
		default:
			j.remark("The repository's %s changed during the run. If you didn't change that, an agent or workspace.setup did.", what)
		}
	}
}
