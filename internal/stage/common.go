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

	"cdg/internal/git"
)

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
