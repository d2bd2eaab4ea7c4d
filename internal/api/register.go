package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cdg/internal/atomicfile"
	"cdg/internal/committer"
	"cdg/internal/register"
	"cdg/internal/run"
	"cdg/internal/textfile"
)

// ItemOptions says where and how a change of an item is made.
type ItemOptions struct {
	// Project picks one of SpecDojo's projects.
	Project string `json:"project,omitempty"`
	// Commit commits the item's file alone, on the primary's branch.
	Commit bool `json:"commit,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
	// KeepRun refuses a change that would cancel the item's run, for a caller that may give no verdict.
	KeepRun bool `json:"keepRun,omitempty"`
}

// ItemChange is an item after a change, or as it would be.
type ItemChange struct {
	register.Item
	// Content is the whole file. Only a dry run has it.
	Content string   `json:"content,omitempty"`
	Commit  string   `json:"commit,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

// itemEdit returns an item as it will be. It may be called more than once.
type itemEdit func(loc register.Location) (register.Item, error)

// AddItem adds an open item.
func (c *Client) AddItem(ctx context.Context, req register.AddRequest, o ItemOptions) (ItemChange, error) {
	return c.changeItem(ctx, o, "Add %s", func(loc register.Location) (register.Item, error) {
		return register.Add(c.Project.Root, loc, req, time.Now())
	})
}

// UpdateItem changes an item's fields, but not its status.
func (c *Client) UpdateItem(ctx context.Context, id string, req register.UpdateRequest, o ItemOptions) (ItemChange, error) {
	return c.changeItem(ctx, o, "Update %s", c.editOf(id, "update", func(item register.Item) ([]byte, error) { return register.Update(item, req) }))
}

// MoveItem changes an item's status. text is the reason to wait, or the conclusion. A final status also cancels the item's
// stopped run, whose work becomes a snapshot.
func (c *Client) MoveItem(ctx context.Context, id string, action register.Action, text string, o ItemOptions) (ItemChange, error) {
	edit := c.editOf(id, string(action), func(item register.Item) ([]byte, error) {
		return register.Transition(item.Raw, action, text, time.Now())
	})
	// The run is given up only for a change that can be made.
	tried, err := c.changeItem(ctx, ItemOptions{Project: o.Project, Commit: o.Commit, DryRun: true}, "", edit)
	if err != nil {
		return ItemChange{}, err
	}
	var remarks []string
	if tried.Status.Final() {
		if remarks, err = c.giveUpRun(ctx, tried.Item, action, o); err != nil {
			return ItemChange{}, err
		}
	}
	change, err := c.changeItem(ctx, o, "Mark %s as "+string(tried.Status), edit)
	change.Remarks = remarks
	return change, err
}

func (c *Client) editOf(id, verb string, edit func(register.Item) ([]byte, error)) itemEdit {
	return func(loc register.Location) (register.Item, error) {
		item, err := register.Find(c.Project.Root, loc, id)
		if err != nil {
			return item, err
		}
		raw, err := edit(item)
		if final, ok := errors.AsType[*register.FinalError](err); ok {
			err = fmt.Errorf("it is %s, which is final\n  To take it up again:  cdg register reopen %s", final.Status, item.ID)
		}
		if err != nil {
			return item, fmt.Errorf("cannot %s %s: %w", verb, item.ID, err)
		}
		return register.Parse(item.Path, raw)
	}
}

// giveUpRun must not hold the project's lock, which the engine takes to commit an item's status.
func (c *Client) giveUpRun(ctx context.Context, item register.Item, action register.Action, o ItemOptions) ([]string, error) {
	r, err := c.lastRun(run.ItemName(item.ID))
	if r == nil || r.Summary.Finished || path.Dir(r.Item.Path) != path.Dir(item.Path) {
		return nil, err
	}
	if state := r.Task(1).State; state == run.Working || state == run.Blocked || state == run.Decided {
		return nil, fmt.Errorf("cannot %s %s: it is running\n  To stop it first:  cdg exec kill %[2]s", action, item.ID)
	}
	if o.KeepRun {
		return nil, fmt.Errorf("cannot %s %s: that would cancel its stopped run, which is for a person to decide\n  They can run:  cdg register %[1]s %[2]s", action, item.ID)
	}
	if o.DryRun {
		return []string{"Its stopped run would be cancelled, and its work saved as a snapshot."}, nil
	}
	effects, err := c.Review(ctx, ReviewRequest{Workflows: []string{r.Name()}, Tasks: &run.Selection{Only: []int{1}}, Action: run.Cancel})
	if err != nil {
		return nil, fmt.Errorf("cannot %s %s while it has a stopped run: %w", action, item.ID, err)
	}
	if saved := effects[0].Workflow.Task(1).Snapshots; len(saved) > len(r.Task(1).Work.Snapshots) {
		return []string{"Its stopped run was cancelled. The work is in the snapshot " + saved[len(saved)-1]}, nil
	}
	return []string{"Its stopped run was cancelled. It had changed nothing, so there is no snapshot."}, nil
}

// changeItem makes an edit. message is that of its commit, with %s for the id.
func (c *Client) changeItem(ctx context.Context, o ItemOptions, message string, edit itemEdit) (change ItemChange, err error) {
	loc, err := c.registerOf(o.Project)
	if err != nil {
		return change, err
	}
	if !o.DryRun {
		if err := c.ReadOnly(); err != nil {
			return change, err
		}
		unlock, err := c.Project.Lock(ctx)
		if err != nil {
			return change, err
		}
		defer unlock()
	}
	if change.Item, err = edit(loc); err != nil {
		return change, err
	}
	branch := ""
	if o.Commit {
		if branch, err = c.itemBranch(ctx); err != nil {
			return change, err
		}
	}
	switch file := filepath.Join(c.Project.Root, change.Path); {
	case o.DryRun:
		change.Content, err = textfile.Decode(change.Raw)
	case o.Commit:
		change.Commit, err = c.commitItem(ctx, branch, strings.Replace(message, "%s", change.ID, 1), change.Item)
	default:
		err = cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), atomicfile.Write(file, change.Raw, 0o666))
	}
	return change, err
}

// itemBranch returns the branch that --commit commits to.
func (c *Client) itemBranch(ctx context.Context) (string, error) {
	primary, err := c.primary()
	if err != nil {
		return "", err
	}
	if operation := primary.Operation(); operation != "" {
		return "", fmt.Errorf("cannot commit the item: a %s is in progress in %s\n  Finish it, or leave out --commit", operation, primary.Dir)
	}
	branch, err := primary.Branch(ctx)
	if err == nil && branch == "" {
		err = fmt.Errorf("cannot commit the item: no branch is checked out in %s\n  Switch to one, or leave out --commit", primary.Dir)
	}
	return branch, err
}

func (c *Client) commitItem(ctx context.Context, branch, message string, item register.Item) (string, error) {
	s, err := c.settings()
	if err != nil {
		return "", err
	}
	commits, err := c.committer(ctx, s.Hooks, s.CommitTemplate)
	if err != nil {
		return "", err
	}
	commit, err := commits.File(ctx, committer.FileEdit{
		Branch: branch, Path: item.Path, Message: message + "\n\n" + item.Title,
		Edit: func([]byte) ([]byte, error) { return item.Raw, nil },
	})
	if err != nil {
		return "", fmt.Errorf("cannot commit %s: %w", item.Path, err)
	}
	return commit, nil
}

func (c *Client) registerOf(project string) (register.Location, error) {
	s, err := c.settings()
	if err != nil {
		return register.Location{}, err
	}
	return register.Dir(c.Project.Root, s.Register.Dir, project)
}

// ItemList is a register's items, without their bodies.
type ItemList struct {
	Items []register.Item `json:"items"`
	// Broken says what is wrong with each file that can't be read.
	Broken []string `json:"broken,omitempty"`
}

// Items lists the items that have one of the statuses or, with none given, all. It starts no process.
func (c *Client) Items(project string, statuses ...string) (ItemList, error) {
	list := ItemList{Items: []register.Item{}}
	wanted := make([]register.Status, len(statuses))
	for i, word := range statuses {
		var err error
		if wanted[i], err = register.ParseStatus(word); err != nil {
			return list, err
		}
	}
	loc, err := c.registerOf(project)
	if err != nil {
		return list, err
	}
	items, broken := register.List(c.Project.Root, loc)
	// The files can be listed even if the state can't be read.
	if err := c.applyRuns(items); err != nil {
		broken = append(broken, err)
	}
	for _, err := range broken {
		list.Broken = append(list.Broken, err.Error())
	}
	list.Items = append(list.Items, slices.DeleteFunc(items, func(item register.Item) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, item.Status)
	})...)
	return list, nil
}

// Item returns one item, with its body.
func (c *Client) Item(project, id string) (register.Item, error) {
	loc, err := c.registerOf(project)
	if err != nil {
		return register.Item{}, err
	}
	item, err := register.Find(c.Project.Root, loc, id)
	if err != nil {
		return item, err
	}
	items := []register.Item{item}
	err = c.applyRuns(items)
	return items[0], err
}
