package api

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/project"
	"cdg/internal/register"
	"cdg/internal/run"
)

// applyRuns gives items the status that their runs have given them. A run writes that on its target, so the primary's
// copy of an item lags while another branch is checked out.
func (c *Client) applyRuns(items []register.Item) error {
	s, err := c.store()
	if err != nil {
		return err
	}
	heads, err := s.Latest()
	if err != nil || len(heads) == 0 {
		return err
	}
	byRun := make(map[string]*register.Item, len(items))
	for i := range items {
		byRun[run.ItemName(items[i].ID)] = &items[i]
	}
	head := c.headFile()
	for _, h := range heads {
		item := byRun[h.Name]
		if item == nil || item.Status.Final() || h.Summary.Finished && (item.Status == register.Review || !h.Summary.Result.Wanted()) {
			continue
		}
		r, err := s.LoadTask(h.ID, 1)
		if err != nil {
			return err
		}
		switch t := r.Task(1); {
		case path.Dir(r.Item.Path) != path.Dir(item.Path): // an item of another register, with the same id
		case h.Summary.Finished:
			if head != "ref: "+git.Heads+r.Item.Target {
				item.Status, item.BlockReason = register.Review, ""
			}
		case t.State == run.Held:
			item.Status, item.BlockReason = register.Waiting, plain.Line(t.Hold.Error(), 300)
		case t.State == run.Paused || t.State == run.Killed || t.State == run.Done:
			item.Status = register.Waiting
		case t.State == run.Working:
			item.Status, item.BlockReason = register.InProgress, ""
		}
	}
	return nil
}

// headFile reads the primary's HEAD without starting Git. It is empty if it can't be read.
func (c *Client) headFile() string {
	gitDir, _, _ := project.GitDir(c.Project.Root)
	text, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	return strings.TrimSpace(string(text))
}
