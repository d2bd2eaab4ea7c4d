// Package undo keeps a journal of the refs that a destructive command changed, in Git itself.
//
// A record is a commit. Its message is the JSON of the change, and its parents are the commits that the change let go of,
// so that they stay reachable for as long as the record does.
package undo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"cdg/internal/git"
	"cdg/internal/run"
)

// Root holds the records, each named for the time of its command.
const Root = run.PrivateRoot + "undo/"

// Keep is how long a record is kept.
const Keep = 14 * 24 * time.Hour

// Record is one command's change to one repository. Records with the same At belong to one command.
type Record struct {
	At      time.Time `json:"at"`
	Command string    `json:"command"`
	// Part tells apart the records of one command in one repository.
	Part string `json:"part,omitempty"`
	// Changed are the refs that the command moved or deleted, and Discarded the work that comes back as snapshots.
	Changed   []git.RefUpdate `json:"changed,omitempty"`
	Discarded []Discarded     `json:"discarded,omitempty"`
}

// Discarded is work that was thrown away, and the snapshot that would have held it.
type Discarded struct {
	Snapshot string `json:"snapshot"`
	Commit   string `json:"commit"`
	Baseline string `json:"baseline"`
}

// Ref is the record's name.
func (r Record) Ref() string { return fmt.Sprintf("%s%020d%s", Root, r.At.UnixNano(), r.Part) }

// Write stores the record, and returns the update that makes it count. That belongs in the transaction of the change itself.
func (r Record) Write(ctx context.Context, repo *git.Repo) (git.RefUpdate, error) {
	var parents []string
	for _, u := range r.Changed {
		if u.Old != "" {
			parents = append(parents, u.Old)
		}
	}
	for _, d := range r.Discarded {
		parents = append(parents, d.Commit)
	}
	slices.Sort(parents)
	message, err := json.Marshal(r)
	if err != nil {
		return git.RefUpdate{}, err
	}
	tree, err := repo.WriteTree(nil)
	if err != nil {
		return git.RefUpdate{}, err
	}
	// Parents go on Git's command line, so a great many hang from commits of their own.
	const most = 1000
	for parents = slices.Compact(parents); len(parents) > most; parents = parents[most:] {
		bundle, err := repo.Commit(ctx, git.NewCommit{Tree: tree, Parents: parents[:most], Message: "Keep for undo", Anonymous: true})
		if err != nil {
			return git.RefUpdate{}, err
		}
		parents = append(parents, bundle)
	}
	id, err := repo.Commit(ctx, git.NewCommit{Tree: tree, Parents: parents, Message: string(message), Anonymous: true})
	return git.RefUpdate{Ref: r.Ref(), New: id, Force: true}, err
}
