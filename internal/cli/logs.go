package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/words"
)

func (a *app) dagLogsCommand() *cobra.Command {
	return a.logsCommand(&cobra.Command{
		Use:               "logs [WF]",
		Short:             "Print a workflow's log, of all its runs",
		Example:           "  cdg dag logs feature -n 20 -f",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstOnly(a.completeWorkflows),
	}, func(req *api.LogRequest, args []string) error {
		req.Workflow = optional(args)
		return nil
	})
}

func (a *app) taskLogsCommand() *cobra.Command {
	var workflow string
	cmd := a.logsCommand(&cobra.Command{
		Use:     "logs ID",
		Short:   "Print what a task's agent said, ran and edited in the latest run",
		Example: "  cdg task logs 2 -w feature -f",
		Args:    cobra.ExactArgs(1),
	}, func(req *api.LogRequest, args []string) error {
		id, err := taskID(args[0])
		req.Workflow, req.Task = workflow, &id
		return err
	})
	a.workflowFlag(cmd, &workflow)
	return cmd
}

func (a *app) execLogsCommand() *cobra.Command {
	return a.logsCommand(&cobra.Command{
		Use:               "logs ID",
		Short:             "Print an item's log",
		Example:           "  cdg exec logs PJR-7K2M -f",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: firstOnly(a.completeRunningItems),
	}, func(req *api.LogRequest, args []string) (err error) {
		req.Workflow, err = api.ItemWorkflow(args[0])
		return err
	})
}

func (a *app) logsCommand(cmd *cobra.Command, aim func(*api.LogRequest, []string) error) *cobra.Command {
	var req api.LogRequest
	cmd.Flags().IntVarP(&req.Last, "lines", "n", 0, "only the last `N` lines")
	cmd.Flags().BoolVarP(&req.Follow, "follow", "f", false, "go on with new lines, until Ctrl-C")
	cmd.RunE = a.withClient(func(ctx context.Context, c *api.Client, args []string) error {
		if cmd.Flags().Changed("lines") && req.Last < 1 {
			return errors.New("-n takes a number above 0")
		}
		if err := aim(&req, args); err != nil {
			return err
		}
		var to io.Writer = a.out // a log is plain text as it is written
		if a.json {
			to = jsonLog{a.out}
		}
		return c.Logs(ctx, req, to)
	})
	a.jsonFlag(cmd).Flags().Lookup("json").Usage = "print each line as a JSON object with task, time and text"
	return cmd
}

// jsonLog turns whole lines of a log into lines of JSON.
type jsonLog struct{ to *printer }

func (l jsonLog) Write(lines []byte) (int, error) {
	for line := range strings.Lines(string(lines)) {
		var record struct {
			Task int    `json:"task"`
			Time string `json:"time"`
			Text string `json:"text"`
		}
		record.Task, record.Time, record.Text = words.LogLine(line)
		if err := l.to.json(record, ""); err != nil {
			return 0, err
		}
	}
	return len(lines), l.to.failure
}
