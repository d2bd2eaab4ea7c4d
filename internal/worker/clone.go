package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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
	courier remote.Courier

	mu sync.Mutex
	// taken holds the workspaces that are in use, or can't be used.
	taken map[string]bool
}

func (m *machine) cloneFor(ctx context.Context, t remote.Ticket) (*clone, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A workspace keeps its pointers from one job to the next, so each filter of Git LFS has a clone of its own.
	key := strings.TrimRight(t.Git+"\n"+t.LFS.Include+"\n"+t.LFS.Exclude, "\n")
	if m.clones[key] != nil {
		return m.clones[key], nil
	}
	dir := filepath.Join(m.Dir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(key))))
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
	m.clones[key] = c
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

// fetchLFS gets the Git LFS contents of a job's files, and has workspaces show them.
func (c *clone) fetchLFS(ctx context.Context, t remote.Ticket, commit string) error {
	c.mu.Lock()
	err := c.repo.InstallLFS(ctx, t.LFS)
	c.mu.Unlock()
	if err != nil {
		return fmt.Errorf("cannot use Git LFS, which the repository needs: %w", err)
	}
	// With no files checked out, Git LFS takes the project's .lfsconfig from HEAD.
	if err := c.repo.UpdateRefs(git.RefUpdate{Ref: "HEAD", New: commit, Force: true}); err != nil {
		return err
	}
	if err := c.repo.FetchLFS(ctx, t.Git, commit); err != nil {
		return fmt.Errorf("cannot fetch Git LFS files from %s: %w\n  If your checkout lacks them too, run  git lfs fetch  there or set lfs.fetchExclude, "+
			"and then kill and recover the task", t.Git, err)
	}
	return nil
}

// forget drops the refs of a job whose parcel the remote has. Commits of the agent's that the parcel lacks keep theirs.
// One more ref stays, so that the next fetch brings only what is new.
func (c *clone) forget(ctx context.Context, t remote.Ticket, order *run.Order, parcel string) error {
	pins := order.Setting.TaskRefs(order.Task)
	refs, err := c.repo.Refs(ctx, t.Refs(), pins)
	if err != nil {
		return err
	}
	updates := []git.RefUpdate{{Ref: run.PrivateRoot + "latest", New: parcel, Force: true}}
	for _, ref := range refs {
		if order.Job.Stage == run.Executor && strings.HasPrefix(ref.Name, pins) {
			if sent, _ := c.repo.Contains(ctx, parcel, ref.ID); !sent {
				continue
			}
		}
		updates = append(updates, git.RefUpdate{Ref: ref.Name, Force: true})
	}
	return c.repo.UpdateRefs(updates...)
}
