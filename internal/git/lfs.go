package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"cdg/internal/project"
)

// LFSConfig is a repository's configuration of Git LFS.
type LFSConfig struct {
	Storage string
	LFSFilter
}

// LFSFilter is lfs.fetchInclude and lfs.fetchExclude, which say what files are left as pointers.
type LFSFilter struct{ Include, Exclude string }

func (r *Repo) readLFSConfig() LFSConfig {
	c, _ := r.Config(context.Background()) // with one that can't be read, every other command fails too
	return c.LFS
}

// LFSFilter returns the repository's.
func (r *Repo) LFSFilter() LFSFilter { return r.lfsConfig().LFSFilter }

// InstallLFS has a repository of cdg's own check out the contents of LFS files, but for those that a filter leaves out.
func (r *Repo) InstallLFS(ctx context.Context, filter LFSFilter) error {
	_, err := r.Run(ctx, "lfs", "install", "--local", "--skip-repo")
	for key, value := range map[string]string{"lfs.fetchInclude": filter.Include, "lfs.fetchExclude": filter.Exclude} {
		if err == nil && value != "" {
			_, err = r.Run(ctx, "config", "--", key, value)
		}
	}
	return err
}

// UsesLFS reports whether Git LFS has stored anything for the repository, and a commit's attributes name it.
func (r *Repo) UsesLFS(ctx context.Context, commit string) (bool, error) {
	if stored, _ := os.ReadDir(r.lfsObjects()); len(stored) == 0 {
		return false, nil
	}
	_, err := r.Run(ctx, "grep", "--quiet", "--no-recurse-submodules", "--fixed-strings", "filter=lfs", commit, "--", ":(glob)**/.gitattributes")
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

func (r *Repo) lfsObjects() string {
	storage := r.lfsConfig().Storage
	if !filepath.IsAbs(storage) {
		_, common, _ := project.GitDir(r.Dir)
		storage = filepath.Join(cmp.Or(common, r.Dir), cmp.Or(storage, "lfs"))
	}
	return filepath.Join(storage, "objects")
}

// PushLFS sends the contents that the LFS pointers in a commit's history stand for, as far as this repository has them.
func (r *Repo) PushLFS(ctx context.Context, to, commit string) error {
	return r.lfs(ctx, "push", to, commit)
}

// FetchLFS gets the contents that the LFS pointers in a commit stand for, as far as the repository's filter lets it.
func (r *Repo) FetchLFS(ctx context.Context, from, commit string) error {
	return r.lfs(ctx, "fetch", from, commit)
}

// FetchNewLFS gets all the contents that are new in a range of commits, and no others.
func (r *Repo) FetchNewLFS(ctx context.Context, remote, from, to string) error {
	commit, err := r.pointers(ctx, from, to)
	if err != nil {
		return err
	}
	return r.lfs(ctx, "fetch", remote, commit, "lfs.fetchinclude=", "lfs.fetchexclude=")
}

// pointers returns a commit whose files are those of a range of commits that are new, and small enough to be LFS pointers.
func (r *Repo) pointers(ctx context.Context, from, to string) (string, error) {
	blobs, err := r.Run(ctx, "rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--filter=blob:limit=1024",
		"--filter-provided-objects", from+".."+to, "--")
	if err != nil {
		return "", err
	}
	entries := map[string]Entry{}
	for id := range strings.FieldsSeq(blobs) {
		entries[id] = Entry{Mode: ModeFile, ID: id}
	}
	tree, err := r.WriteTree(entries)
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, NewCommit{Tree: tree, Message: "LFS pointers", Anonymous: true})
}

func (r *Repo) lfs(ctx context.Context, verb, remote, commit string, config ...string) error {
	if filepath.IsAbs(remote) {
		remote = "file://" + remote // Git LFS takes no bare path
	}
	// A server without locks would have Git LFS note that in the user's configuration.
	config = append(config, "lfs.allowincompletepush=true", "lfs.locksverify=false")
	return r.do(ctx, Cmd{Config: config, Args: []string{"lfs", verb, remote, commit}})
}
