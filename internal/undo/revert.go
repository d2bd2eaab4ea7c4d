package undo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/plain"
)

// Restored is a branch that an undo put back, or a snapshot that it made of discarded work.
type Restored struct {
	Repository string `json:"repository"`
	// Name is a branch's, or the full name of a ref with rescued work.
	Name     string `json:"name"`
	Commit   string `json:"commit"`
	Snapshot bool   `json:"snapshot,omitempty"`
}

// Revert takes a command back in every repository and drops it from the journal or, if a ref has moved since, does nothing.
func (e Entry) Revert(ctx context.Context) ([]Restored, error) {
	restored := []Restored{}
	var transactions []git.Transaction
	for _, s := range e.records {
		updates, branches, err := s.reverse()
		if err != nil {
			return nil, err
		}
		restored = append(restored, branches...)
		if last := len(transactions) - 1; last >= 0 && transactions[last].Repo == s.repo {
			transactions[last].Updates = append(transactions[last].Updates, updates...)
		} else {
			transactions = append(transactions, git.Transaction{Repo: s.repo, Updates: updates})
		}
	}
	// Only a merge moves a branch that stays, and it moves just one.
	for i, t := range transactions {
		at := slices.IndexFunc(t.Updates, func(u git.RefUpdate) bool { return strings.HasPrefix(u.Ref, git.Heads) && u.Old != "" && u.New != "" })
		if at < 0 {
			continue
		}
		moved, others := t.Updates[at], slices.Concat(t.Updates[:at], t.Updates[at+1:])
		if err := t.Repo.RefuseToMove(ctx, moved); err != nil {
			return nil, err
		}
		return restored, git.UpdateTogether(func() error { return t.Repo.Advance(ctx, moved, others...) }, slices.Delete(transactions, i, i+1)...)
	}
	return restored, git.UpdateTogether(nil, transactions...)
}

func (s stored) reverse() (updates []git.RefUpdate, restored []Restored, err error) {
	for _, u := range s.Changed {
		name := strings.TrimPrefix(u.Ref, git.Heads)
		now, err := s.repo.Resolve(u.Ref)
		switch {
		case err != nil:
			return nil, nil, err
		case now == u.Old:
			continue
		case now != u.New:
			return nil, nil, s.moved(u, name)
		case u.Old != "" && (name != u.Ref || branch.Rescues(u.Ref)):
			restored = append(restored, Restored{Repository: s.repo.Dir, Name: name, Commit: u.Old})
		}
		updates = append(updates, git.RefUpdate{Ref: u.Ref, Old: u.New, New: u.Old})
	}
	for _, d := range s.Discarded {
		name, save, err := branch.SaveSnapshot(s.repo, d.Snapshot, d.Commit, d.Baseline)
		if err != nil {
			return nil, nil, err
		}
		updates, restored = append(updates, save...), append(restored, Restored{s.repo.Dir, name, d.Commit, true})
	}
	return append(updates, git.RefUpdate{Ref: s.ref.Name, Old: s.ref.ID}), restored, nil
}

func (s stored) moved(u git.RefUpdate, name string) error {
	if u.Old == "" {
		return fmt.Errorf("%s has moved since, in %s", name, s.repo.Dir)
	}
	return fmt.Errorf("%s has moved since, in %s\n  To get what it was before as a new branch:  git -C %s branch NEW-NAME %s",
		name, s.repo.Dir, plain.ShellQuote(s.repo.Dir), git.Short(u.Old))
}
