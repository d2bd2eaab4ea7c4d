package undo

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"cdg/internal/git"
)

// Entry is one command in the journal, with its records in every repository.
type Entry struct {
	At      time.Time `json:"at"`
	Command string    `json:"command"`

	records []stored
}

type stored struct {
	Record
	repo *git.Repo
	ref  git.Ref
}

// Expired reports whether a ref is a record that is past its time.
func Expired(ref string, now time.Time) bool {
	name, ok := strings.CutPrefix(ref, Root)
	nanoseconds, err := strconv.ParseInt(name[:min(len(name), 20)], 10, 64)
	return ok && err == nil && now.Sub(time.Unix(0, nanoseconds)) > Keep
}

// Journal returns the commands that can be undone, the latest first.
func Journal(ctx context.Context, repos []*git.Repo, now time.Time) ([]Entry, error) {
	commands := map[int64][]stored{}
	for _, repo := range repos {
		refs, err := repo.Refs(ctx, Root)
		if err != nil {
			return nil, err
		}
		for _, ref := range refs {
			if Expired(ref.Name, now) {
				continue
			}
			commit, err := repo.ReadCommit(ref.ID)
			if err != nil {
				return nil, err
			}
			s := stored{repo: repo, ref: ref}
			if err := json.Unmarshal([]byte(commit.Message), &s.Record); err != nil {
				return nil, fmt.Errorf("%s in %s is not an undo record: %w", ref.Name, repo.Dir, err)
			}
			commands[s.At.UnixNano()] = append(commands[s.At.UnixNano()], s)
		}
	}
	entries := []Entry{}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(commands))) {
		records := commands[at]
		entries = append(entries, Entry{records[0].At, records[0].Command, records})
	}
	return entries, nil
}
