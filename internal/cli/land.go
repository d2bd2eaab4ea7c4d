package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

func (a *app) dagMergeCommand() *cobra.Command {
	var req api.MergeRequest
	cmd := &cobra.Command{
		Use:   "merge [WF]",
		Short: "Land an accepted workflow's result on your branch",
		Long: `Land an accepted workflow's result on your branch.

On a conflict, or if an uncommitted or ignored file would be overwritten, nothing changes.`,
		Example:           "  cdg dag merge feature\n  cdg dag merge feature --into develop --squash -m 'Add search'",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			req.Workflow = optional(args)
			l, err := c.Merge(ctx, req)
			if err != nil {
				return err
			}
			return a.report(l, func() {
				if l.How == "none" {
					a.out.printf("%s has the result of %s already.\n", l.Into, l.Workflow)
					return
				}
				a.out.files(l.Files)
				a.out.printf("Merged %s into %s (%s, %.10s).\n", bold.of(l.Workflow), l.Into, l.How, l.Commit)
				a.remark(l.Remarks...)
				a.out.hints(hint("Remove its branches", "cdg clean", l.Workflow), api.Hint{Text: "Or take it back", Command: "cdg undo"})
			})
		}),
	}
	cmd.Flags().StringVar(&req.Into, "into", "", "the `BRANCH` to land on (default: the one that is checked out)")
	cmd.Flags().BoolVar(&req.Squash, "squash", false, "land it as one commit")
	cmd.Flags().StringVarP(&req.Message, "message", "m", "", "the `TEXT` of the merge or squash commit")
	return a.jsonFlag(cmd)
}

func (a *app) dagPRCommand() *cobra.Command {
	var req api.PullRequest
	cmd := &cobra.Command{
		Use:               "pr [WF]",
		Short:             "Push an accepted workflow's result, and open a pull request with gh",
		Example:           "  cdg dag pr feature --draft",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
		RunE: a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
			req.Workflow = optional(args)
			p, err := c.Propose(ctx, req)
			if err != nil {
				return err
			}
			return a.report(p, func() {
				a.err.printf("Pushed %s to %s.\n", p.Branch, p.Remote)
				a.out.printf("%s\n", p.URL)
			})
		}),
	}
	cmd.Flags().StringVar(&req.Remote, "remote", "", "the `REMOTE` to push to (default: that of the branch that the run started from, or origin)")
	cmd.Flags().StringVar(&req.Base, "base", "", "the `BRANCH` to propose it for (default: the one that the run started from)")
	cmd.Flags().StringVar(&req.Title, "title", "", "the `TEXT` of the title (default: the only task's title, or the workflow's name)")
	cmd.Flags().BoolVar(&req.Draft, "draft", false, "open it as a draft")
	return a.jsonFlag(cmd)
}
