package stage

import (
	"os"
	"path/filepath"

	"cdg/internal/git"
	"cdg/internal/run"
)

// withIgnoredInTheWay adds to a version the ignored files of the workspace that a commit brings too. No checkpoint has them,
// so a merge would overwrite them for good; as part of the work they are the same, or a conflict like any other.
// A replica's ignored files are a person's, and show refuses to overwrite those.
func (j *job) withIgnoredInTheWay(v version, theirs string) (version, error) {
	if !j.entered() || j.Workspace.Kind != run.Pooled {
		return v, nil
	}
	from, err := j.repo.TreeOf(v.Commit)
	if err != nil {
		return v, err
	}
	to, err := j.repo.TreeOf(theirs)
	if err != nil {
		return v, err
	}
	changes, err := j.repo.Changes(from, to)
	for _, c := range changes {
		if err == nil && c.Old.ID == "" {
			v.tree, err = j.withIgnored(v.tree, c.Path)
		}
	}
	return v, err
}

func (j *job) withIgnored(tree, path string) (string, error) {
	file := filepath.Join(j.ws.Dir, path)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return tree, nil //nolint:nilerr // nothing is in the way
	}
	if ignored, err := j.ws.Ignores(j.ctx, path); !ignored {
		return tree, err
	}
	if made, err := j.ws.HoldsMade(func() ([]string, error) { return []string{path}, nil }); made || err != nil {
		return tree, err
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	entry := git.Entry{Mode: git.ModeFile}
	if info.Mode()&0o100 != 0 {
		entry.Mode = "100755"
	}
	if entry.ID, err = j.repo.WriteBlob(j.ctx, content, path); err != nil {
		return "", err
	}
	return j.repo.Replace(tree, path, entry)
}
