package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cdg/internal/api"
	"cdg/internal/document"
	"cdg/internal/run"
	"cdg/internal/words"
)

const workflowFlagName = "workflow-file"

// scope is what a command that exists under both dag and task acts on.
type scope string

const (
	onWorkflow scope = "dag"
	onTasks    scope = "task"
)

// workflowFlag gives a task command -w, and completes the first argument as a task's id.
func (a *app) workflowFlag(cmd *cobra.Command, workflow *string) {
	cmd.Flags().StringVarP(workflow, workflowFlagName, "w", "", "the workflow `WF` (also --dag)")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		switch name {
		case "dag", "workflow":
			return workflowFlagName
		case "from":
			return "downfrom"
		}
		return pflag.NormalizedName(name)
	})
	_ = cmd.RegisterFlagCompletionFunc(workflowFlagName, a.completeWorkflows)
	cmd.ValidArgsFunction = firstOnly(a.completeTasks)
}

// taskID reads the id of one task. 0 is the workflow's own, which integrates the results.
func taskID(arg string) (int, error) {
	id, err := strconv.Atoi(strings.TrimSpace(arg))
	if err != nil || id < 0 {
		return 0, fmt.Errorf("%s is not a task's id, which is a number; a workflow is named with -w", document.Quote(arg))
	}
	return id, nil
}

// idList is a flag of task ids, which may be repeated or hold commas.
type idList []int

func (l *idList) Type() string   { return "IDS" }
func (l *idList) String() string { return words.IDs(*l) }

func (l *idList) Set(list string) error {
	for _, word := range strings.Split(strings.TrimSuffix(list, ","), ",") {
		id, err := taskID(word)
		if err != nil {
			return err
		}
		*l = append(*l, id)
	}
	return nil
}

// picker reads what a command acts on from its flags and arguments.
type picker struct {
	scope     scope
	workflow  string
	selection run.Selection
}

// pick makes a command take [WF] or, on tasks, ids and selectors.
func (a *app) pick(cmd *cobra.Command, s scope) *picker {
	p := &picker{scope: s}
	if s == onWorkflow {
		cmd.Use, cmd.Args, cmd.ValidArgsFunction = cmd.Use+" [WF]", cobra.MaximumNArgs(1), firstOnly(a.completeWorkflows)
		return p
	}
	a.workflowFlag(cmd, &p.workflow)
	cmd.Use, cmd.ValidArgsFunction = cmd.Use+" ID...", a.completeTasks
	for _, f := range []struct {
		ids         *[]int
		name, usage string
	}{
		{&p.selection.Only, "only", "these tasks"},
		{&p.selection.Upto, "upto", "these tasks and their ancestors"},
		{&p.selection.Above, "above", "the ancestors of these tasks"},
		{&p.selection.Downfrom, "downfrom", "these tasks and their descendants (also --from)"},
		{&p.selection.Below, "below", "the descendants of these tasks"},
		{&p.selection.Through, "through", "these tasks, their ancestors and their descendants"},
	} {
		cmd.Flags().VarP((*idList)(f.ids), f.name, f.name[:1], f.usage)
		_ = cmd.RegisterFlagCompletionFunc(f.name, a.completeTasks)
	}
	return p
}

func (p *picker) target(args []string) (api.Target, error) {
	if p.scope == onWorkflow {
		return api.Target{Workflow: optional(args)}, nil
	}
	s := p.selection
	for _, arg := range args {
		if err := (*idList)(&s.Only).Set(arg); err != nil {
			return api.Target{}, err
		}
	}
	if len(s.Only)+len(s.Upto)+len(s.Above)+len(s.Downfrom)+len(s.Below)+len(s.Through) == 0 {
		return api.Target{}, errors.New("name a task by its id, or with a selector such as --upto\n  To list them:  cdg task ls")
	}
	return api.Target{Workflow: p.workflow, Tasks: &s}, nil
}

// optional returns the first argument, or nothing.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
