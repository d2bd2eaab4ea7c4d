package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cdg/internal/api"
	"cdg/internal/register"
)

func (s server) addRegisterTools() {
	add(s, sdk.Tool{
		Name: "register_list", Annotations: reads(),
		Description: "List the register: the project's to-dos, questions, risks and decisions, one Markdown file each.",
	}, listItems)
	add(s, sdk.Tool{Name: "register_show", Annotations: reads(), Description: "Read an item, with its text."}, showItem)
	add(s, sdk.Tool{Name: "register_add", Annotations: writes(false), Description: "Add an open item. Its file is left uncommitted."}, addItem)
	add(s, sdk.Tool{Name: "register_update", Annotations: writes(true), Description: "Change the given fields of an item, and no other line."}, updateItem)
	add(s, sdk.Tool{
		Name: "register_transition", Annotations: writes(true),
		Description: "Change an item's status. An item with an unfinished run can't be closed, rejected or deferred here.",
	}, moveItem)
}

type inRegister struct {
	Project string `json:"project,omitempty" jsonschema:"A SpecDojo project other than the current one."`
}

type oneItem struct {
	ID string `json:"id" jsonschema:"Such as PJR-7K2M."`
	inRegister
}

type listInput struct {
	Statuses []string `json:"statuses,omitempty" jsonschema:"Only these: open, in-progress, waiting, review, done, decided, deferred, rejected."`
	inRegister
	paging
}

func listItems(_ context.Context, c *api.Client, in listInput) (_ any, err error) {
	var answer struct {
		api.ItemList
		rest
	}
	answer.ItemList, err = c.Items(in.Project, in.Statuses...)
	answer.Items, answer.rest = page(answer.Items, in.paging)
	return answer, err
}

func showItem(_ context.Context, c *api.Client, in oneItem) (any, error) {
	return c.Item(in.Project, in.ID)
}

type addInput struct {
	Type        string `json:"type" jsonschema:"todo, question, risk, issue, change-request, decision or note."`
	Title       string `json:"title"`
	Description string `json:"description,omitempty" jsonschema:"What is wanted, and when it counts as done."`
	Priority    string `json:"priority,omitempty" jsonschema:"high, medium or low."`
	Owner       string `json:"owner,omitempty"`
	Due         string `json:"due,omitempty" jsonschema:"YYYY-MM-DD."`
	inRegister
}

func addItem(ctx context.Context, c *api.Client, in addInput) (any, error) {
	req := register.AddRequest{Type: in.Type, Title: in.Title, Description: in.Description, Priority: in.Priority, Owner: in.Owner, Due: in.Due}
	return c.AddItem(ctx, req, api.ItemOptions{Project: in.Project})
}

type updateInput struct {
	oneItem
	Title       *string `json:"title,omitempty"`
	Description *string `json:"description,omitempty"`
	Type        *string `json:"type,omitempty" jsonschema:"As for register_add."`
	Priority    *string `json:"priority,omitempty" jsonschema:"high, medium or low."`
	Owner       *string `json:"owner,omitempty"`
	Due         *string `json:"due,omitempty" jsonschema:"YYYY-MM-DD."`
	Conclusion  *string `json:"conclusion,omitempty"`
}

func updateItem(ctx context.Context, c *api.Client, in updateInput) (any, error) {
	req := register.UpdateRequest{
		Title: in.Title, Description: in.Description, Type: in.Type, Priority: in.Priority, Owner: in.Owner, Due: in.Due, Conclusion: in.Conclusion,
	}
	return c.UpdateItem(ctx, in.ID, req, api.ItemOptions{Project: in.Project})
}

type moveInput struct {
	oneItem
	Action register.Action `json:"action" jsonschema:"start, wait, review, close, reject, defer or reopen."`
	Text   string          `json:"text,omitempty" jsonschema:"The reason to wait, or the conclusion for close, reject and defer."`
}

func moveItem(ctx context.Context, c *api.Client, in moveInput) (any, error) {
	return c.MoveItem(ctx, in.ID, in.Action, in.Text, api.ItemOptions{Project: in.Project, KeepRun: true})
}
