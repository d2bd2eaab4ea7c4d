package api

import (
	"context"
	"os"
	"path/filepath"

	"cdg/internal/engine"
	"cdg/internal/git"
	"cdg/internal/register"
	"cdg/internal/run"
	"cdg/internal/settings"
)

// ItemRun is a register item with its latest run. An item that never ran is in the phase planning.
type ItemRun struct {
	ID string `json:"id"`
	// Status is the item's own, as its file has it. If that can't be read it is "unknown", and Problem says why.
	Status  register.Status `json:"status"`
	Problem string          `json:"problem,omitempty"`
	Target  string          `json:"target"`
	// RunStatus is the status of Task, which the item's own hides in JSON.
	RunStatus  string `json:"runStatus,omitempty"`
	EngineDown bool   `json:"engineDown,omitempty"`
	Task
	Run *Workflow `json:"-"`
}

// ItemRuns returns the items with those ids or, with none, all that have run. project picks one of SpecDojo's projects.
func (c *Client) ItemRuns(ctx context.Context, project string, ids ...string) ([]ItemRun, error) {
	s, err := c.settings()
	if err == nil && len(ids) == 0 {
		ids, err = c.itemsThatRan()
	}
	if err != nil {
		return nil, err
	}
	items, checkouts := make([]ItemRun, len(ids)), map[string]string{}
	for i, id := range ids {
		if items[i], err = c.itemRun(ctx, s, project, id, checkouts); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c *Client) itemsThatRan() (ids []string, err error) {
	s, err := c.store()
	if err != nil {
		return nil, err
	}
	heads, err := s.Latest()
	for _, h := range heads {
		if id, ok := itemOf(h.Name); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// itemRun keeps in checkouts the folder where each target is checked out, so that a long list asks Git once.
func (c *Client) itemRun(ctx context.Context, s *settings.Settings, project, id string, checkouts map[string]string) (ItemRun, error) {
	id, err := register.ParseID(id)
	if err != nil {
		return ItemRun{}, err
	}
	v := ItemRun{ID: id, Run: &Workflow{Workflow: run.ItemName(id), Item: id}}
	last, err := c.lastRun(v.Run.Workflow)
	if err != nil {
		return v, err
	}
	if last == nil {
		if v.Target, err = c.target(ctx, s); err != nil {
			return v, err
		}
		item, err := c.itemOnTarget(ctx, s, project, v.Target, id)
		v.Status, v.Task = item.Status, Task{Title: item.Title, Status: run.Status{Phase: run.Planning}, Snapshots: []string{}}
		return v, err
	}
	v.Run.update(last, engine.Pid(c.Project))
	v.Task, v.Target, v.EngineDown = *v.Run.Task(1), v.Run.Target, v.Run.EngineDown
	v.RunStatus = v.Task.Status.Status
	if _, known := checkouts[v.Target]; !known {
		checkout, err := c.repo.CheckedOut(ctx, git.Heads+v.Target)
		if err != nil {
			return v, err
		}
		if checkouts[v.Target] = ""; checkout != nil {
			checkouts[v.Target] = checkout.Dir
		}
	}
	var item register.Item
	if raw, unread := os.ReadFile(filepath.Join(checkouts[v.Target], last.Item.Path)); unread == nil && checkouts[v.Target] != "" {
		item, err = register.Parse(last.Item.Path, raw)
	} else {
		item, err = c.itemOnTarget(ctx, s, project, v.Target, id)
	}
	if v.Status = item.Status; err != nil {
		v.Status, v.Problem = "unknown", err.Error()
	}
	return v, nil
}
