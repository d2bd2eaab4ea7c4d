package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/document"
	"cdg/internal/words"
)

func (a *app) undoCommand() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use:   "undo [N]",
		Short: "Take back the last clean, dag merge or --code discard",
		Long: `Take back the last clean, dag merge or --code discard of the past 14 days, or the Nth of --list.

Discarded work comes back as a snapshot. If a branch has moved since, nothing changes.`,
		Example: "  cdg undo --list\n  cdg undo",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) (err error) {
			if list {
				return a.undoables(ctx, c)
			}
			n := 1
			if len(args) > 0 {
				if n, err = strconv.Atoi(args[0]); err != nil {
					return fmt.Errorf("%s is not a number from  cdg undo --list", document.Quote(args[0]))
				}
			}
			undone, err := c.Undo(ctx, n)
			if err != nil {
				return err
			}
			return a.report(undone, func() {
				a.remark(undone.Remarks...)
				a.out.printf("Undid %s, of %s.\n", bold.of(undone.Command), words.Moment(undone.At))
				for _, r := range undone.Restored {
					if r.Snapshot {
						a.out.printf("  The work is in the snapshot %s%s\n", r.Name, elsewhere(c, r.Repository))
					} else {
						a.out.printf("  %s%s is back at %.10s\n", r.Name, elsewhere(c, r.Repository), r.Commit)
					}
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&list, "list", false, "list what can be undone, the latest first")
	return a.jsonFlag(cmd)
}

func (a *app) undoables(ctx context.Context, c *api.Client) error {
	commands, err := c.Undoables(ctx)
	if err != nil {
		return err
	}
	return a.report(commands, func() {
		var rows []row
		for i, u := range commands {
			rows = append(rows, row{i + 1, words.Moment(u.At), u.Command})
		}
		if a.out.table([]string{"N", "WHEN", "COMMAND"}, rows); len(rows) == 0 {
			a.remark("There is nothing to undo.")
		}
	})
}
