package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) snapshotCommand() *cobra.Command {
	snapshot := &cobra.Command{
		Use:   "snapshot",
		Short: "Find, read and restore work that was cancelled, deferred or reworked",
		Long: `Find, read and restore work that was cancelled, deferred or reworked.

NAME is a snapshot's branch, or the last part of it. It may be in the primary or in any clone.`,
	}
	snapshot.AddCommand(a.snapshotListCommand(), a.snapshotDiffCommand(), a.snapshotRestoreCommand())
	return snapshot
}

func (a *app) snapshotListCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:               "list [WF]",
		Aliases:           []string{"ls"},
		Short:             "List the snapshots, oldest first",
		Example:           "  cdg snapshot list feature",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			snapshots, remarks, err := c.Snapshots(ctx, optional(args))
			if err != nil {
				return err
			}
			a.remark(remarks...)
			return a.report(snapshots, func() {
				// A name is there to be copied, so it isn't a table's cell, which a terminal would cut.
				for _, s := range snapshots {
					a.out.printf("%s%s\n", s.Name, dim.of(elsewhere(c, s.Repository)))
				}
				if len(snapshots) == 0 {
					a.remark("There are no snapshots.")
				}
			})
		}),
	})
}

// elsewhere names a repository, unless it is the primary.
func elsewhere(c *api.Client, repository string) string {
	switch repository {
	case "", c.Project.Root:
		return ""
	case c.Project.Mirror():
		return " in the mirror"
	}
	return " in " + repository
}

func (a *app) snapshotDiffCommand() *cobra.Command {
	return a.diffCommand(&cobra.Command{
		Use:               "diff NAME",
		Short:             "Show a snapshot's own changes",
		Example:           "  cdg snapshot diff t2-add-mul-helper-20260930-113955 --stat",
		ValidArgsFunction: firstOnly(a.completeSnapshots),
	}, cobra.ExactArgs(1), func(req *api.DiffRequest, arg string) error {
		if req.Snapshot = arg; arg == "" {
			return errors.New("name a snapshot\n  To see them all:  cdg snapshot list")
		}
		return nil
	})
}

func (a *app) snapshotRestoreCommand() *cobra.Command {
	var req api.RestoreRequest
	cmd := &cobra.Command{
		Use:   "restore NAME",
		Short: "Merge a snapshot's own changes into your checkout, and stage them",
		Long: `Merge a snapshot's own changes into your checkout, and stage them. A PATH is a file, a folder or a glob.

If a change conflicts, or would overwrite an unstaged, untracked or ignored file, nothing changes.`,
		Example:           "  cdg snapshot restore t2-add-mul-helper-20260930-113955 -- src/mul.js",
		ValidArgsFunction: firstOnly(a.completeSnapshots),
	}
	cmd.Flags().BoolVar(&req.AllowConflicts, "allow-conflicts", false, "leave conflicts in the files for you to resolve, and exit with 1")
	a.withPaths(cmd, cobra.ExactArgs(1), func(ctx context.Context, c *api.Client, name string, paths []string) error {
		req.Snapshot, req.Paths = name, paths
		restored, err := c.Restore(ctx, req)
		if err != nil {
			return err
		}
		err = a.report(restored, func() {
			if len(restored.Files) == 0 && len(restored.Conflicts) == 0 {
				a.out.printf("Your checkout has those changes already.\n")
				return
			}
			a.out.files(restored.Files)
			a.out.printf("Staged in %s.\n", restored.Checkout)
		})
		if err == nil && len(restored.Conflicts) > 0 {
			a.remark("Resolve the conflicts, and  git add  the files: " + strings.Join(restored.Conflicts, ", "))
			return exitError
		}
		return err
	})
	return a.jsonFlag(cmd)
}

func (a *app) completeSnapshots(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.complete(args, typed, func(c *api.Client, offer func(word, about string)) {
		snapshots, _, _ := c.Snapshots(cmd.Context(), "")
		for _, s := range snapshots {
			offer(s.Name, words.Moment(s.Time))
		}
	})
}
