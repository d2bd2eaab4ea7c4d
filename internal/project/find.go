package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cdg/internal/atomicfile"
)

// pointerFile, in a workspace's own Git folder, holds the path of its primary.
const pointerFile = "cdg-primary"

// NotFoundError says that a folder belongs to no project.
type NotFoundError struct {
	// Dir is the folder where the search began.
	Dir string
	// Primary is set if Dir is in a workspace whose primary has moved or is gone.
	Primary string
}

func (e *NotFoundError) Error() string {
	if e.Primary != "" {
		return fmt.Sprintf("cannot find the project: %s is in a workspace of %s, which has no %s folder\n  Run in the primary repository:  cdg init", e.Dir, e.Primary, DirName)
	}
	return fmt.Sprintf("cannot find the project: %s is not in a Git repository with a %s folder\n  Run in your repository:  cdg init", e.Dir, DirName)
}

// Find returns the project that cwd belongs to. cwd is any folder of the
// primary, or of a workspace that [Mark] has marked. If there is none, the
// error is a [*NotFoundError].
func Find(cwd string) (*Project, error) {
	typed, err := filepath.Abs(cwd)
	if err != nil {
		return nil, fmt.Errorf("cannot find the project: %w", err)
	}
	// The path as typed is second: it serves a folder of the primary, such as
	// .codedag itself, that is a symlink to somewhere outside.
	for _, start := range []string{Resolve(typed), typed} {
		// A repository without a project doesn't end the walk: .codedag and submodules are such.
		for dir, last := start, ""; dir != last; dir, last = filepath.Dir(dir), dir {
			if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
				continue
			}
			primary, err := MarkedPrimary(dir)
			switch {
			case err != nil:
				return nil, err
			case primary != "" && !hasProject(primary):
				return nil, &NotFoundError{Dir: typed, Primary: primary}
			case primary != "":
				return At(primary), nil
			case hasProject(dir):
				return At(dir), nil
			}
		}
	}
	return nil, &NotFoundError{Dir: typed}
}

// Mark makes [Find] lead from the work tree whose own Git folder is gitDir to primary.
func Mark(gitDir, primary string) error {
	file, pointer := filepath.Join(gitDir, pointerFile), Resolve(primary)+"\n"
	if marked, _ := os.ReadFile(file); string(marked) == pointer {
		return nil
	}
	return atomicfile.Write(file, []byte(pointer), 0o644)
}

// Unmark undoes [Mark], for a folder that is no longer a replica.
func Unmark(gitDir string) error {
	if err := os.Remove(filepath.Join(gitDir, pointerFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot release the replica: %w", err)
	}
	return nil
}

func hasProject(root string) bool {
	dir := filepath.Join(root, DirName)
	return isDir(dir) && !IsGlobalHome(dir)
}

// MarkedPrimary returns the primary that [Mark] named for the work tree with that root, or "".
func MarkedPrimary(worktree string) (string, error) {
	gitDir, _, err := GitDir(worktree)
	if err != nil {
		// A broken nested repository must not hide the project around it.
		return "", nil //nolint:nilerr // see above
	}
	data, err := os.ReadFile(filepath.Join(gitDir, pointerFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot find the project: %w", err)
	}
	return strings.TrimSuffix(string(data), "\n"), nil
}
