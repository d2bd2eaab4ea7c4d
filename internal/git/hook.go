package git

import (
	"os"
	"path/filepath"
	"strings"

	"cdg/internal/proc"
)

// Hook returns the command that runs one of the repository's hooks in the worktree, or nil if there is no such hook.
//
// A relative core.hooksPath often names a folder that a package manager makes and Git ignores. A worktree that lacks it
// takes the primary's, since skipping the hook would let through what the user's own commits can't.
func (w *Worktree) Hook(c Config, primary, name string, args ...string) []string {
	for _, dir := range w.HookDirs(c, primary) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			return append([]string{"git", "-c", "core.hooksPath=" + dir, "hook", "run", name, "--"}, args...)
		}
	}
	return nil
}

// HookDirs returns the folders in which Hook looks, in order.
func (w *Worktree) HookDirs(c Config, primary string) []string {
	dirs := []string{filepath.Join(w.CommonDir, "hooks")}
	if rest, ok := strings.CutPrefix(c.HooksPath, "~/"); ok {
		dirs = []string{filepath.Join(proc.Getenv(w.env, "HOME"), rest)}
	} else if filepath.IsAbs(c.HooksPath) {
		dirs = []string{c.HooksPath}
	} else if c.HooksPath != "" {
		dirs = []string{filepath.Join(w.Dir, c.HooksPath), filepath.Join(primary, c.HooksPath)}
	}
	return dirs
}
