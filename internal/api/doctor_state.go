package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"cdg/internal/branch"
	"cdg/internal/engine"
	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/store"
)

// checkState reads all that a new engine and status would, and returns the unfinished runs.
func (c *Client) checkState() ([]store.Head, error) {
	s, err := store.Read(c.Project.StateFile())
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := s.Check(); err != nil {
		return nil, err
	}
	heads, err := s.Latest()
	if err != nil {
		return nil, err
	}
	for _, h := range heads {
		if _, err := s.Load(h.ID); err != nil {
			return nil, err
		}
	}
	return s.Unfinished()
}

func (c *Client) examineState(u *Checkup) error {
	unfinished, err := c.checkState()
	if err != nil {
		return err
	}
	u.add("state", LevelOK, fmt.Sprintf("intact (unfinished runs: %d)", len(unfinished)), "")
	if pid := engine.Pid(c.Project); pid != 0 {
		u.add("engine", LevelOK, fmt.Sprintf("running (pid %d)", pid), "")
		return nil
	}
	for _, h := range unfinished {
		if h.Summary.Stuck {
			u.add("engine", LevelOK, "not running; "+h.Name+" waits for a person", "")
		} else {
			u.add("engine", LevelWarning, "not running, so "+h.Name+" stands still", command("dag wait", h.Name))
		}
	}
	return nil
}

// StateReset is what ResetState did.
type StateReset struct {
	// Moved lists the files under their new names.
	Moved []string `json:"moved"`
	// Work lists what has commits that the primary's HEAD lacks: branches, and the checkpoints that are on none.
	Work []KeptRef `json:"work"`
	Pool string    `json:"pool"`
}

// ResetState moves a damaged state file aside, so that the project goes on without its record of runs. It deletes nothing,
// and refuses a file that is intact.
func (c *Client) ResetState(ctx context.Context) (StateReset, error) {
	reset := StateReset{Work: []KeptRef{}, Pool: c.Project.Pool()}
	if err := c.ReadOnly(); err != nil {
		return reset, err
	}
	if err := c.Project.EnsureLocal(); err != nil {
		return reset, err
	}
	lock, err := engine.TryLock(c.Project)
	if err != nil {
		return reset, fmt.Errorf("cannot reset the state: %w", err)
	}
	if lock != nil {
		defer lock.Close()
	}
	if _, err := c.checkState(); err == nil {
		return reset, errors.New("cannot reset the state: it is not damaged\n  To give up a run:  cdg dag cancel WORKFLOW")
	} else if !errors.Is(err, store.ErrDamaged) {
		return reset, err
	}
	if lock == nil {
		how := "Try again in a moment"
		if pid := engine.Pid(c.Project); pid != 0 {
			how = fmt.Sprintf("To stop it:  kill %d", pid)
		}
		return reset, errors.New("cannot reset the state: an engine is using it\n  " + how)
	}
	if reset.Work, err = c.unmergedWork(ctx); err != nil {
		return reset, err
	}
	file := c.Project.StateFile()
	aside := file + ".damaged-" + branch.Stamp(time.Now())
	for _, err := os.Lstat(aside); err == nil; _, err = os.Lstat(aside) {
		aside += "+"
	}
	// The file itself goes last, so that a new one never meets the old log.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(file+suffix, aside+suffix); err == nil {
			reset.Moved = append(reset.Moved, aside+suffix)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return reset, fmt.Errorf("cannot reset the state: %w", err)
		}
	}
	return reset, nil
}

func (c *Client) unmergedWork(ctx context.Context) ([]KeptRef, error) {
	dirs := []string{c.Project.Root}
	// Settings or replicas that can't be read must not stand in the way of this repair.
	if s, err := c.settings(); err == nil {
		replicas, _ := c.replicas(s)
		dirs = append(dirs, clonesOf(replicas)...)
	}
	work := []KeptRef{}
	for i, dir := range dirs {
		repo := git.Open(dir, c.Env)
		args := []string{"for-each-ref", "--format=%(objectname) %(refname)", git.Heads, run.PrivateRoot + "runs/"}
		if _, unborn := repo.Run(ctx, "rev-parse", "--verify", "HEAD"); unborn == nil {
			args = append(args, "--no-merged=HEAD")
		}
		refs, err := repo.Run(ctx, args...)
		if err != nil {
			return nil, err
		}
		offBranch, err := repo.Run(ctx, "rev-list", "--glob="+run.PrivateRoot+"runs", "--not", "--branches")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(refs) {
			id, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch name, isBranch := strings.CutPrefix(ref, git.Heads); {
			case !isBranch && !strings.Contains(offBranch, id):
			case i == 0:
				work = append(work, KeptRef{Name: name})
			default:
				work = append(work, c.keptIn(dir, name))
			}
		}
	}
	return work, nil
}
