package api

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/register"
	"cdg/internal/run"
	"cdg/internal/store"
	"cdg/internal/workflow"
)

// ItemWorkflow returns the name by which every call that takes a workflow knows an item's run. The item is its task 1.
func ItemWorkflow(id string) (string, error) {
	id, err := register.ParseID(id)
	return run.ItemName(id), err
}

func itemOf(name string) (id string, ok bool) { return strings.CutPrefix(name, run.ItemName("")) }

// found is a workflow or an item: its file, if it has one, and its latest run, if it has one.
type found struct {
	name  string
	file  *workflow.Ref
	runID int64
	store *store.Store
}

// find looks up what a person calls a workflow. With no name it is the head of the queue or, for a command that only
// reads, the latest run.
func (c *Client) find(name string, reading bool) (found, error) {
	s, err := c.store()
	if err != nil {
		return found{}, err
	}
	if name == "" {
		if name, err = c.implied(s, reading); err != nil {
			return found{}, err
		}
	}
	f := found{name: name, store: s}
	ref, missing := workflow.Find(c.Project.Dir(), c.Cwd, name)
	if missing == nil {
		f.name, f.file = ref.Name, &ref
	}
	// A run outlives its file.
	if f.runID, err = s.Find(f.name); err != nil || f.runID != 0 || missing == nil {
		return f, err
	}
	if id, ok := itemOf(name); ok && strings.HasPrefix(id, "PJR-") {
		return f, fmt.Errorf("item %[1]s has never run\n  To run it:  cdg exec run --register %[1]s", id)
	}
	return f, missing
}

func (c *Client) implied(s *store.Store, reading bool) (string, error) {
	isItem := func(h store.Head) bool { _, ok := itemOf(h.Name); return ok }
	heads, err := s.Unfinished()
	if heads = slices.DeleteFunc(heads, isItem); err != nil || len(heads) > 0 {
		return first(heads).Name, err
	}
	heads, err = s.Latest()
	if heads = slices.DeleteFunc(heads, isItem); err == nil && len(heads) == 0 {
		err = errors.New("no workflow has run yet; name one (see  cdg status)")
	}
	slices.Reverse(heads)
	if err == nil && !reading {
		return "", fmt.Errorf("no workflow is in the queue; name one (the latest is %s), with -w for a task", first(heads).Name)
	}
	return first(heads).Name, err
}

func first[T any](list []T) (zero T) {
	if len(list) == 0 {
		return zero
	}
	return list[0]
}

// findRun is find for what must have been submitted.
func (c *Client) findRun(name string, reading bool) (found, error) {
	f, err := c.find(name, reading)
	if err == nil && f.runID == 0 {
		err = fmt.Errorf("workflow %[1]s hasn't been submitted\n  To run it:  cdg run %[1]s", f.name)
	}
	return f, err
}

// load returns a workflow's latest run, with all its tasks.
func (c *Client) load(name string, reading bool) (*run.Run, error) {
	f, err := c.findRun(name, reading)
	if err != nil {
		return nil, err
	}
	return f.store.Load(f.runID)
}

// loadTask returns one task of a workflow's latest run. The run holds no other task but its own.
func (c *Client) loadTask(name string, id int) (*run.Run, *run.Task, error) {
	f, err := c.findRun(name, true)
	if err != nil {
		return nil, nil, err
	}
	r, err := f.store.LoadTask(f.runID, id)
	if err != nil {
		return nil, nil, err
	}
	if t := r.Task(id); t != nil {
		return r, t, nil
	}
	return nil, nil, fmt.Errorf("workflow %s has no task %d", f.name, id)
}
