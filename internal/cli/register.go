package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/register"
)

func (a *app) registerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "register",
		Short: "Keep a register of items: one Markdown file each, in the repository",
		Long: `Keep a register of items: one Markdown file each, in register.dir, else in the register of SpecDojo's project,
else in docs/register. A command changes only the lines that it sets.

ID is PJR-7K2M, in any case, with or without the prefix. To have an agent work on an item:  cdg exec run --register ID`,
	}
	const givesUp = "\nA stopped run of the item is cancelled, and its work saved as a snapshot. While it is running, this is refused."
	section(cmd, "Look", a.itemListCommand(), a.itemShowCommand())
	section(cmd, "Edit", a.itemAddCommand(), a.itemUpdateCommand())
	section(cmd, "Change the status",
		a.itemMoveCommand(register.ActionStart, "Mark an item in-progress", ""),
		a.itemMoveCommand(register.ActionWait, "Mark an item waiting", ""),
		a.itemMoveCommand(register.ActionReview, "Mark an item ready for review", ""),
		a.itemMoveCommand(register.ActionClose, "Mark an item done, or a decision or question decided", givesUp),
		a.itemMoveCommand(register.ActionReject, "Mark an item rejected", givesUp),
		a.itemMoveCommand(register.ActionDefer, "Mark an item deferred", givesUp),
		a.itemMoveCommand(register.ActionReopen, "Open a done, decided, rejected or deferred item again", ""),
	)
	return cmd
}

func registerFlag(cmd *cobra.Command, project *string) {
	cmd.Flags().StringVar(project, "project", "", "the `ID` of a SpecDojo project other than the current one")
}

// itemArgument makes a command take an item's id, alone or after --id.
func (a *app) itemArgument(cmd *cobra.Command) (id *string) {
	id = cmd.Flags().String("id", "", "the item's `ID`, in place of the argument")
	cmd.Use, cmd.ValidArgsFunction = cmd.Use+" ID", firstOnly(a.completeRegister)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 || (len(args) == 1) == (*id != "") {
			return errors.New("name one item, by its id alone or with --id")
		}
		*id = cmp.Or(*id, optional(args))
		return nil
	}
	_ = cmd.RegisterFlagCompletionFunc("id", a.completeRegister)
	return id
}

func (a *app) completeRegister(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.complete(args, strings.ToUpper(typed), func(c *api.Client, offer func(word, about string)) {
		project, _ := cmd.Flags().GetString("project")
		list, _ := c.Items(project)
		for _, item := range list.Items {
			offer(item.ID, item.Title)
		}
	})
}

// itemChangeCommand finishes a command that changes an item.
func (a *app) itemChangeCommand(cmd *cobra.Command, change func(context.Context, *api.Client, api.ItemOptions) (api.ItemChange, error)) *cobra.Command {
	var options api.ItemOptions
	registerFlag(cmd, &options.Project)
	cmd.Flags().BoolVar(&options.Commit, "commit", false, "commit the item's file, and nothing else")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print the file as it would be, and change nothing")
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, _ []string) error {
		changed, err := change(ctx, c, options)
		if a.remark(changed.Remarks...); err != nil {
			return err
		}
		return a.report(changed, func() {
			switch {
			case options.DryRun:
				a.err.printf("Would write %s:\n", changed.Path)
				a.out.printf("%s", changed.Content)
			case cmd.Name() == "add":
				a.err.printf("Wrote %s.\n", changed.Path)
				a.out.printf("%s\n", changed.ID)
			default:
				a.out.printf("%s is %s: %s\n", changed.ID, itemStatus(changed.Status), changed.Title)
			}
			if changed.Commit != "" {
				a.err.printf("Committed as %.12s.\n", changed.Commit)
			}
		})
	})
	return a.jsonFlag(cmd)
}

func itemFieldFlags(cmd *cobra.Command, r *register.AddRequest) {
	choiceFlag(cmd, &r.Type, "type", "its `TYPE`", register.Types...)
	cmd.Flags().StringVar(&r.Title, "title", "", "its title, as `TEXT`")
	cmd.Flags().StringVar(&r.Description, "description", "", "`TEXT` that says what is wanted, and when it counts as done")
	choiceFlag(cmd, &r.Priority, "priority", "its `PRIORITY`", register.Priorities...)
	cmd.Flags().StringVar(&r.Owner, "owner", "", "`WHO` looks after it")
	cmd.Flags().StringVar(&r.Due, "due", "", "the `DATE` when it is due")
}

func (a *app) itemAddCommand() *cobra.Command {
	var req register.AddRequest
	cmd := &cobra.Command{
		Use:     "add --type TYPE --title TEXT",
		Short:   "Add an item, and print its id",
		Example: `  cdg register add --type issue --title "An empty search returns every row" --priority high`,
		Args:    cobra.NoArgs,
	}
	itemFieldFlags(cmd, &req)
	cmd.Flags().StringVar(&req.ID, "id", "", "its `ID`, in place of a random one")
	cmd.Flags().StringVar(&req.Topic, "topic", "", "the `SLUG` that ends the file's name")
	return a.itemChangeCommand(cmd, func(ctx context.Context, c *api.Client, o api.ItemOptions) (api.ItemChange, error) {
		return c.AddItem(ctx, req, o)
	})
}

func (a *app) itemUpdateCommand() *cobra.Command {
	var fields register.AddRequest
	cmd := &cobra.Command{
		Use:     "update",
		Short:   "Change an item's fields",
		Long:    "Change the fields that the flags name. An empty description, owner, date or conclusion clears it.",
		Example: "  cdg register update 7k2m --priority low --due 2027-03-01 --commit",
	}
	id := a.itemArgument(cmd)
	itemFieldFlags(cmd, &fields)
	conclusion := cmd.Flags().String("conclusion", "", "`TEXT` that says what was concluded")
	given := func(name string, value *string) *string {
		if !cmd.Flags().Changed(name) {
			return nil
		}
		return value
	}
	return a.itemChangeCommand(cmd, func(ctx context.Context, c *api.Client, o api.ItemOptions) (api.ItemChange, error) {
		return c.UpdateItem(ctx, *id, register.UpdateRequest{
			Title: given("title", &fields.Title), Description: given("description", &fields.Description), Type: given("type", &fields.Type),
			Priority: given("priority", &fields.Priority), Owner: given("owner", &fields.Owner), Due: given("due", &fields.Due),
			Conclusion: given("conclusion", conclusion),
		}, o)
	})
}

func (a *app) itemMoveCommand(action register.Action, short, more string) *cobra.Command {
	cmd := &cobra.Command{Use: string(action), Short: short, Long: short + "." + more, Example: "  cdg register " + string(action) + " PJR-7K2M"}
	id := a.itemArgument(cmd)
	var text string
	switch action {
	case register.ActionWait:
		cmd.Flags().StringVar(&text, "reason", "", "`TEXT` that says what it waits for")
		cmd.Flags().StringVar(&text, "conclusion", "", "the same `TEXT` as --reason")
	case register.ActionClose, register.ActionReject, register.ActionDefer:
		cmd.Flags().StringVar(&text, "conclusion", "", "`TEXT` that says why")
	}
	return a.itemChangeCommand(cmd, func(ctx context.Context, c *api.Client, o api.ItemOptions) (api.ItemChange, error) {
		return c.MoveItem(ctx, *id, action, text, o)
	})
}

func itemStatus(s register.Status) styled {
	if s.Final() {
		return dim.of(string(s))
	}
	return map[register.Status]colour{register.InProgress: cyan, register.Waiting: red, register.Review: yellow}[s].of(string(s))
}

func (a *app) itemListCommand() *cobra.Command {
	var project string
	var statuses []string
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the items",
		Long: `List the items. One that has run on a branch that isn't checked out has the status that the run gave it.
A file that can't be read is reported on standard error, and the others are listed all the same.`,
		Example: "  cdg register list --status waiting,review",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(_ context.Context, c *api.Client, _ []string) error {
			list, err := c.Items(project, statuses...)
			if err != nil {
				return err
			}
			defer a.remark(list.Broken...)
			return a.report(list.Items, func() {
				rows := make([]row, len(list.Items))
				for i, item := range list.Items {
					rows[i] = row{item.ID, itemStatus(item.Status), item.Type, item.Priority, item.Owner, item.Due, item.Title}
				}
				if a.out.table([]string{"ID", "STATUS", "TYPE", "PRIORITY", "OWNER", "DUE", "TITLE"}, rows); len(rows) == 0 {
					a.remark("No items.")
				}
			})
		}),
	}
	registerFlag(cmd, &project)
	cmd.Flags().StringSliceVar(&statuses, "status", nil, "only items with this `STATUS`; several may be joined by commas")
	return a.jsonFlag(cmd)
}

func (a *app) itemShowCommand() *cobra.Command {
	var project string
	cmd := &cobra.Command{Use: "show", Short: "Show an item", Example: "  cdg register show 7k2m"}
	id := a.itemArgument(cmd)
	registerFlag(cmd, &project)
	cmd.RunE = a.withClient(func(_ context.Context, c *api.Client, _ []string) error {
		item, err := c.Item(project, *id)
		if err != nil {
			return err
		}
		return a.report(item, func() {
			a.out.fields(
				field{"ID", item.ID}, field{"Status", itemStatus(item.Status)}, field{"Reason", item.BlockReason}, field{"Type", item.Type},
				field{"Priority", item.Priority}, field{"Owner", item.Owner}, field{"Due", item.Due}, field{"Registered", item.RegisteredAt},
				field{"Completed", item.CompletedAt}, field{"Conclusion", item.Conclusion}, field{"File", item.Path},
			)
			a.out.printf("\n")
			a.out.block(0, item.Body)
		})
	})
	return a.jsonFlag(cmd)
}
