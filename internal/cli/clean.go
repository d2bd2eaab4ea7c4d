package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

func (a *app) cleanCommand() *cobra.Command {
	var req api.CleanRequest
	cmd := &cobra.Command{
		Use:   "clean [WF...]",
		Short: "Remove finished runs' merged branches, and idle workspaces",
		Long: `Remove finished runs' merged branches, and idle workspaces. It lists what it keeps, and why.

It never removes a branch that is checked out or that cdg didn't make, or a workspace that holds work.
For 14 days,  cdg undo  brings the branches back.`,
		Example:           "  cdg clean --dry-run\n  cdg clean feature --force --logs",
		ValidArgsFunction: a.completeWorkflows,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			req.Workflows = args
			cleaned, err := c.Clean(ctx, req)
			if err != nil && len(cleaned.Removed)+len(cleaned.Kept) == 0 {
				return err
			}
			return cmp.Or(a.report(cleaned, func() { a.cleaned(c, req, cleaned) }), err)
		}),
	}
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "only list what would be removed")
	cmd.Flags().BoolVar(&req.Force, "force", false, "also remove unmerged work, snapshots and branchName branches")
	cmd.Flags().BoolVar(&req.Logs, "logs", false, "also remove the logs")
	return a.jsonFlag(cmd)
}

func (a *app) cleaned(c *api.Client, req api.CleanRequest, cleaned api.Cleaned) {
	a.remark(cleaned.Remarks...)
	verb := "Removed"
	if req.DryRun {
		verb = "Would remove"
	}
	for _, l := range cleaned.Removed {
		a.out.printf("%s %s %s%s\n", verb, l.Kind, l.Name, elsewhere(c, l.Repository))
	}
	for _, l := range cleaned.Kept {
		a.out.printf("%s %s %s%s: %s\n", yellow.of("Kept"), l.Kind, l.Name, elsewhere(c, l.Repository), l.Reason)
	}
	if len(cleaned.Removed) == 0 {
		a.out.printf("Nothing to remove.\n")
	}
	var hints []api.Hint
	if slices.ContainsFunc(cleaned.Kept, func(l api.Leftover) bool { return l.NeedsForce }) {
		req.Force = true
		hints = append(hints, api.Hint{Text: "See what --force removes", Command: req.Command() + " --dry-run"})
	}
	if cleaned.Undoable {
		hints = append(hints, api.Hint{Text: "Bring the branches back", Command: "cdg undo"})
	}
	a.out.hints(hints...)
}

func (a *app) branchCommand() *cobra.Command {
	branch := &cobra.Command{Use: "branch", Short: "Free branch names in the mirror that clones share"}
	branch.AddCommand(a.jsonFlag(&cobra.Command{
		Use:   "release NAME...",
		Short: "Free names in the mirror, so that a branchName can be used again",
		Long: `Free names in the mirror, so that a branchName can be used again: all of them, or none.

It leaves the primary's and the clones' branches alone. It refuses a snapshot, a branch that
an unfinished run has made, and one whose commits are nowhere else.`,
		Example: "  cdg branch release feature/login",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			released, err := c.Release(ctx, args)
			if err != nil {
				return err
			}
			return a.report(released, func() {
				for _, r := range released {
					if r.Commit == "" {
						a.out.printf("%s is free already in the mirror.\n", r.Name)
					} else {
						a.out.printf("Released %s (it was at %.10s).\n", r.Name, r.Commit)
					}
					for _, holder := range r.Holders {
						a.err.printf("  But %s\n", holder)
					}
				}
			})
		}),
	}))
	return branch
}
