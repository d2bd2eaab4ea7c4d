package api

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"cdg/internal/git"
	"cdg/internal/replica"
	"cdg/internal/settings"
	"cdg/internal/workspace"
)

func (c *Client) examineRepository(ctx context.Context, u *Checkup) error {
	const check = "repository"
	head, err := c.repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	if head == "" {
		u.add(check, LevelFailure, "there is no commit yet, and tasks start from one", "git add -A && git commit -m Start")
	} else {
		u.add(check, LevelOK, "HEAD is "+git.Short(head), "")
	}
	for _, in := range []struct {
		branch, stops string
		level         Level
	}{{"cdg", "a workflow's", LevelFailure}, {"exec", "an item's", LevelWarning}} {
		if tip, err := c.repo.Resolve(git.Heads + in.branch); err != nil {
			return err
		} else if tip != "" {
			u.add(check, in.level, fmt.Sprintf("a branch is named %s, so Git can't make %s branches under %[1]s/", in.branch, in.stops),
				"git branch -m "+in.branch+" NEW-NAME")
		}
	}
	if shallow, err := c.repo.Run(ctx, "rev-parse", "--is-shallow-repository"); err != nil {
		return err
	} else if shallow == "true" {
		u.add(check, LevelWarning, "it is shallow: tasks run, but a merge with an older branch may find no common commit", "git fetch --unshallow")
	}
	commits, err := c.committer(ctx, false, "")
	if err != nil {
		return err
	}
	if commits.Config.Anonymous {
		u.add(check, LevelWarning, `Git has no identity, so results are committed as "cdg"`, "git config --global user.name NAME; git config --global user.email ADDRESS")
	}
	if commits.Config.Sign && !u.failed(check, commits.Try(ctx, nil)) {
		u.add(check, LevelOK, "commits are signed, and the key works", "")
	}
	return nil
}

func (c *Client) examineReplicas(ctx context.Context, u *Checkup, s *settings.Settings) {
	const check = "replicas"
	replicas, err := replica.Check(ctx, c.Project, c.Env, c.replicaDirs(s))
	if err != nil {
		u.add(check, LevelFailure, err.Error(), "cdg init --replica-workdirs DIR...")
	}
	if err := replica.Verify(ctx, c.Project, c.Env, replicas); err != nil {
		u.add(check, LevelFailure, err.Error(), "cdg init")
		return
	}
	for _, r := range replicas {
		u.add(check, LevelOK, r.Dir+" is a "+r.Kind(), "")
	}
}

func (c *Client) examineRescued(ctx context.Context, u *Checkup) error {
	refs, err := c.repo.Refs(ctx, workspace.Rescued)
	if len(refs) > 0 {
		names := make([]string, len(refs))
		for i, ref := range refs {
			names[i] = ref.Name
		}
		u.add("rescued", LevelWarning, "work was found in a workspace before its reuse, or on the workers' remote, and kept:\n"+strings.Join(names, "\n"),
			"read it with  git show REF;  keep it with  git branch NAME REF;  drop it with  git update-ref -d REF")
	}
	return err
}

func (c *Client) examinePool(u *Checkup) {
	pool := c.Project.Pool()
	workspaces, err := workspace.List(pool)
	if u.failed("pool", err) {
		return
	}
	var size uint64
	// Files come and go while tasks run, and one that is missed changes only the figure.
	_ = filepath.WalkDir(pool, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += uint64(info.Size())
			}
		}
		return nil
	})
	u.add("pool", LevelOK, fmt.Sprintf("%s (workspaces: %d, %s)", pool, len(workspaces), humanize.Bytes(size)), "")
}
