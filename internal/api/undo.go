package api

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cdg/internal/undo"
)

// Undoable is a clean, a merge or a discard of the last 14 days.
type Undoable = undo.Entry

// Undone is a command that was taken back.
type Undone struct {
	Undoable
	Restored []undo.Restored `json:"restored"`
	Remarks  []string        `json:"remarks,omitempty"`
}

// Undoables lists the commands that Undo can take back, the latest first.
func (c *Client) Undoables(ctx context.Context) ([]Undoable, error) {
	repos, err := c.repositories()
	if err != nil {
		return nil, err
	}
	defer repos.close()
	return undo.Journal(ctx, repos.all, time.Now())
}

// Undo takes back the nth of Undoables, counting from 1. If it fails, it has changed nothing.
func (c *Client) Undo(ctx context.Context, n int) (Undone, error) {
	unlock, err := c.change(ctx)
	if err != nil {
		return Undone{}, err
	}
	defer unlock()
	repos, err := c.repositories()
	if err != nil {
		return Undone{}, err
	}
	defer repos.close()
	journal, err := undo.Journal(ctx, repos.all, time.Now())
	switch {
	case err != nil:
		return Undone{}, err
	case len(journal) == 0:
		return Undone{}, errors.New("there is nothing to undo: no clean, dag merge or --code discard of the last 14 days is left")
	case n < 1 || n > len(journal):
		return Undone{}, fmt.Errorf("there is no command %d to undo\n  To see them:  cdg undo --list", n)
	}
	u := Undone{Undoable: journal[n-1], Remarks: repos.remarks}
	u.Restored, err = u.Revert(ctx)
	if err = refusal("undo "+u.Command, err, ""); err != nil && n < len(journal) {
		err = fmt.Errorf("%w\n  To undo the command before it (%s):  cdg undo %d", err, journal[n].Command, n+1)
	}
	return u, err
}
