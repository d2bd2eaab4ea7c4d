package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/document"
)

// sameAsKey annotates a command that is another spelling of one elsewhere in the tree.
const sameAsKey = "same as"

func init() { cobra.EnableCommandSorting = false }

// section adds commands under a heading of the parent's help.
func section(parent *cobra.Command, heading string, commands ...*cobra.Command) {
	if !parent.ContainsGroup(heading) {
		parent.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	}
	for _, cmd := range commands {
		cmd.GroupID = heading
	}
	parent.AddCommand(commands...)
}

// sameAs gives a second copy of the command at path its own names.
func sameAs(path string, cmd *cobra.Command, name string, aliases ...string) *cobra.Command {
	cmd.Use, cmd.Aliases = name+strings.TrimPrefix(cmd.Use, cmd.Name()), aliases
	cmd.Annotations = map[string]string{sameAsKey: "cdg " + path}
	return cmd
}

// finish adds help and completion under the heading, and makes every misuse an error that says how to use the command.
func (a *app) finish(root *cobra.Command, heading string) {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.SetHelpCommandGroupID(heading)
	root.SetCompletionCommandGroupID(heading)
	root.InitDefaultCompletionCmd()
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate("cdg {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
			return unknownCommand(cmd, cmd.Flags().Arg(0))
		}
		return misuse(cmd, err)
	})
	refuseMisuse(root)
}

func refuseMisuse(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		refuseMisuse(sub)
	}
	switch check := cmd.Args; {
	case !cmd.Runnable():
		// Left to itself, cobra answers an unknown subcommand with the help and exit 0.
		cmd.Args, cmd.DisableFlagsInUseLine = cobra.ArbitraryArgs, true
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return unknownCommand(cmd, args[0])
			}
			return cmd.Help()
		}
	case check != nil:
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check(cmd, args) == nil {
				return nil
			}
			for n := range args {
				if check(cmd, args[:len(args)-1-n]) == nil {
					return misuse(cmd, fmt.Errorf("%s is one argument too many", document.Quote(args[len(args)-1-n])))
				}
			}
			return misuse(cmd, check(cmd, args))
		}
	}
}

func misuse(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\n  Usage:  %s\n  Help:   %s --help", err, cmd.UseLine(), cmd.CommandPath())
}

func unknownCommand(parent *cobra.Command, name string) error {
	parent.SuggestionsMinimumDistance = cmp.Or(parent.SuggestionsMinimumDistance, 2)
	var meant []string
	for _, near := range parent.SuggestionsFor(name) {
		meant = append(meant, parent.CommandPath()+" "+near)
	}
	for _, sub := range parent.Commands() {
		if slices.ContainsFunc(sub.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == name }) {
			meant = append(meant, sub.CommandPath()+" "+name)
		}
	}
	message := fmt.Sprintf("unknown command %s for %s", document.Quote(name), parent.CommandPath())
	if len(meant) > 0 {
		message += "\n  Did you mean:  " + strings.Join(meant, "  or  ")
	}
	return errors.New(message + "\n  To list them:  " + parent.CommandPath() + " --help")
}
