package api

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cdg/internal/git"
	"cdg/internal/snapshot"
	"cdg/internal/workflow"
)

// Snapshot is a branch that holds work which was set aside.
type Snapshot = snapshot.Snapshot

// Restored is what Restore did to a checkout.
type Restored = snapshot.Restored

// Snapshots lists the snapshots of the primary and every clone, oldest first: all, or one workflow's or item's.
// It doesn't need the store.
func (c *Client) Snapshots(ctx context.Context, name string) (snapshots []Snapshot, remarks []string, err error) {
	repos, err := c.repositories()
	if err != nil {
		return nil, nil, err
	}
	defer repos.close()
	if snapshots, err = snapshot.List(ctx, repos.work); err != nil || name == "" {
		return snapshots, repos.remarks, err
	}
	name, err = c.ownerName(name, snapshots)
	return slices.DeleteFunc(snapshots, func(s Snapshot) bool { return !s.Of(name) }), repos.remarks, err
}

// ownerName returns the name of the workflow or item that a person means. Its snapshots or its runs show that it
// existed, if its file is gone.
func (c *Client) ownerName(typed string, snapshots []Snapshot) (string, error) {
	ref, missing := workflow.Find(c.Project.Dir(), c.Cwd, typed)
	if missing == nil {
		return ref.Name, nil
	}
	names := []string{typed}
	if item, err := ItemWorkflow(typed); err == nil {
		names = append(names, item)
	}
	for _, name := range names {
		if name == "exec" || slices.ContainsFunc(snapshots, func(s Snapshot) bool { return s.Of(name) }) {
			return name, nil
		}
		if f, err := c.find(name, true); err == nil {
			return f.name, nil
		}
	}
	return "", missing
}

// RestoreRequest takes a snapshot's own changes into the present checkout.
type RestoreRequest struct {
	Snapshot string `json:"snapshot"`
	// Paths are the files, folders or globs to take, from the repository's root. With none, all is taken.
	Paths []string `json:"paths,omitempty"`
	// AllowConflicts leaves conflicts in the files to be resolved. Without it a conflict refuses the restore.
	AllowConflicts bool `json:"allowConflicts,omitempty"`
}

// Restore applies a snapshot's own changes, three-way, and stages them. If it fails, it has changed nothing.
func (c *Client) Restore(ctx context.Context, req RestoreRequest) (Restored, error) {
	unlock, err := c.change(ctx)
	if err != nil {
		return Restored{}, err
	}
	defer unlock()
	repos, err := c.repositories()
	if err != nil {
		return Restored{}, err
	}
	defer repos.close()
	s, err := snapshot.Find(ctx, repos.work, req.Snapshot)
	if err != nil {
		return Restored{}, err
	}
	checkout, err := c.checkout(repos)
	if err != nil {
		return Restored{}, err
	}
	restored, err := s.Restore(ctx, checkout, req.Paths, req.AllowConflicts)
	return restored, refusal("restore "+s.Name, err, "To resolve the conflicts in your checkout, add  --allow-conflicts")
}

// refusal words why a checkout can't be changed, with what to do about it.
func refusal(action string, err error, onConflict string) error {
	if _, ok := errors.AsType[*git.ConflictError](err); ok {
		return fmt.Errorf("cannot %s: %w\n  Nothing has changed. %s", action, err, onConflict)
	}
	if _, ok := errors.AsType[*git.OverwriteError](err); ok {
		return fmt.Errorf("cannot %s: %w\n  Nothing has changed. Commit, stash or move them, and try again", action, err)
	}
	if err != nil {
		return fmt.Errorf("cannot %s: %w", action, err)
	}
	return nil
}
