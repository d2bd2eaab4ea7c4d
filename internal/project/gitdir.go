package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// GitDir returns the Git folder of the work tree whose root is worktree, and
// the one that it shares with the repository's other work trees. They differ
// only for a linked worktree. Both are absolute, with symlinks resolved.
func GitDir(worktree string) (gitDir, commonDir string, err error) {
	gitDir = filepath.Join(Resolve(worktree), ".git")
	if isDir(gitDir) {
		gitDir = Resolve(gitDir)
	} else if gitDir, err = readLink(gitDir, "gitdir: "); err != nil {
		return "", "", fmt.Errorf("cannot find the Git folder of %s: %w", worktree, err)
	}
	commonDir, err = readLink(filepath.Join(gitDir, "commondir"), "")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return gitDir, gitDir, nil
	case err != nil:
		return "", "", fmt.Errorf("cannot find the Git folder of %s: %w", worktree, err)
	}
	return gitDir, commonDir, nil
}

// readLink reads a file in which Git names a folder, absolutely or from the file's own.
func readLink(file, prefix string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	dir, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok {
		return "", fmt.Errorf("%s does not start with %q", file, prefix)
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(file), dir)
	}
	if !isDir(dir) {
		return "", fmt.Errorf("%s points to %s, which is not a folder", file, dir)
	}
	return Resolve(dir), nil
}
