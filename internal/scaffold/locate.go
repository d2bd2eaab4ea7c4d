package scaffold

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/project"
)

// Locate returns the project, set up or not, whose primary holds dir. Unlike project.Find it stops at the nearest
// repository, so that one inside another can have a project of its own.
func Locate(ctx context.Context, dir string, env []string) (*project.Project, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	root, err := git.Open(dir, env).Run(ctx, "rev-parse", "--show-toplevel")
	if _, refused := errors.AsType[*git.Error](err); refused {
		return nil, fmt.Errorf("%s is not in the work tree of a Git repository (%w)\n  To make one:  git -C %s init", dir, err, plain.ShellQuote(dir))
	} else if err != nil {
		return nil, err
	}
	p := project.At(root)
	primary, err := project.MarkedPrimary(p.Root)
	switch {
	case err != nil:
		return nil, err
	case primary != "" && exists(project.At(primary).Dir()):
		return project.At(primary), nil
	case filepath.Base(p.Root) == project.DirName:
		return Locate(ctx, filepath.Dir(p.Root), env)
	case project.IsGlobalHome(p.Dir()):
		return nil, fmt.Errorf("the repository is %s, whose %s holds every project's workspaces\n  Run it in a repository of the project's own", p.Root, project.DirName)
	}
	if info, err := os.Stat(p.Dir()); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; move it away", p.Dir())
	}
	return p, nil
}

// Claim makes the project's folder and its local one. A primary that was a workspace of a project now gone stops being one.
func Claim(p *project.Project) error {
	gitDir, _, err := project.GitDir(p.Root)
	if err != nil {
		return err
	}
	if err := errors.Join(project.Unmark(gitDir), os.MkdirAll(p.Dir(), 0o777)); err != nil {
		return err
	}
	return p.EnsureLocal()
}
