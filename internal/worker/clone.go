package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/remote"
	"cdg/internal/run"
	"cdg/internal/stage"
)

// clone is a worker's repository for one Git remote, with its pool of workspaces. It has no files of its own checked out.
type clone struct {
	project *project.Project
	repo    *git.Repo
	runner  *stage.Runner
	pool    string

	mu sync.Mutex
	// taken holds the workspaces that are in use, or can't be used.
	taken map[string]bool
}

func (m *machine) cloneFor(ctx context.Context, t remote.Ticket) (*clone, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.clones[t.Git] != nil {
		return m.clones[t.Git], nil
	}
	dir := filepath.Join(m.Dir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(t.Git))))
	p := project.At(filepath.Join(dir, "clone"))
	if err := os.MkdirAll(p.Local(), 0o700); err != nil {
		return nil, err
	}
	c := &clone{project: p, repo: git.Open(p.Root, m.env), pool: filepath.Join(dir, "pool"), taken: map[string]bool{}}
	hash := "sha1"
	if len(t.Order) == 2*sha256.Size {
		hash = "sha256"
	}
	if _, err := c.repo.Run(ctx, "init", "--quiet", "--object-format="+hash); err != nil {
		return nil, err
	}
	c.runner = stage.NewRunner(p, m.env, proc.NewToken(), nil)
	m.clones[t.Git] = c
	return c, nil
}

// take returns a free workspace: if it can, the one that the task had, since agents keep their sessions by folder.
func (c *clone) take(had string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	dir := filepath.Clean(had)
	for n := 1; filepath.Dir(dir) != c.pool || c.taken[dir]; n++ {
		dir = filepath.Join(c.pool, strconv.Itoa(n))
	}
	c.taken[dir] = true
	return dir
}

func (c *clone) give(dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.taken, dir)
}

// forget drops the refs of a job whose work the remote has. One ref stays, so that the next fetch brings only what is new.
func (c *clone) forget(ctx context.Context, commit string, prefixes ...string) error {
	refs, err := c.repo.Refs(ctx, prefixes...)
	if err != nil {
		return err
	}
	updates := []git.RefUpdate{{Ref: run.PrivateRoot + "latest", New: commit, Force: true}}
	for _, ref := range refs {
		updates = append(updates, git.RefUpdate{Ref: ref.Name, Force: true})
	}
	return c.repo.UpdateRefs(updates...)
}
