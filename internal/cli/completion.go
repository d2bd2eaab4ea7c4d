package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/plain"
)

// completeWorkflows completes the names of the project's workflows.
func (a *app) completeWorkflows(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.complete(args, typed, func(c *api.Client, offer func(word, about string)) {
		o, _ := c.Status()
		for _, w := range slices.Concat(o.Queue, o.Planning, o.Reviewed) {
			offer(w.Workflow, state(w.Status).text)
		}
	})
}

// completeTasks completes the ids of the workflow that -w names.
func (a *app) completeTasks(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.complete(args, typed, func(c *api.Client, offer func(word, about string)) {
		name, _ := cmd.Flags().GetString(workflowFlagName)
		if w, err := c.Workflow(name); err == nil {
			for _, t := range w.Tasks {
				offer(strconv.Itoa(t.ID), t.Title)
			}
		}
	})
}

// completeRunningItems completes the ids of the items whose run hasn't ended.
func (a *app) completeRunningItems(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.complete(args, strings.ToUpper(typed), func(c *api.Client, offer func(word, about string)) {
		o, _ := c.Status()
		for _, w := range o.Items {
			offer(w.Item, state(w.Status).text)
		}
	})
}

// complete keeps the offered words that start with what is typed, and aren't on the line yet.
func (a *app) complete(args []string, typed string, list func(*api.Client, func(word, about string))) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words []cobra.Completion
	if c, err := a.open(); err == nil {
		defer c.Close()
		list(c, func(word, about string) {
			if strings.HasPrefix(word, typed) && !slices.Contains(args, word) {
				words = append(words, cobra.CompletionWithDesc(plain.Line(word, 0), plain.Line(about, 60)))
			}
		})
	}
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// firstOnly completes only a command's first argument.
func firstOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// choiceFlag adds a flag whose help and completion list its values. It is api that refuses any other.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().StringVar(value, name, *value, usage+": "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
