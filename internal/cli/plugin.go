package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/guide"
)

func (a *app) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Install the guide that teaches Claude Code and Codex to write and run workflows",
		Long: `Install the guide that teaches Claude Code and Codex to write and run workflows. It is one file, a skill.
The scope user is for all your repositories, project is a file for you to commit, and local is that file hidden from Git.
A file that you edited or made is never replaced or removed.`,
		Example: "  cdg plugin install\n  cdg plugin install --claude -s project",
	}
	cmd.AddCommand(
		a.pluginAction(api.PluginInstall, "Write the guide, by default in the user scope of each agent on the PATH", "installed"),
		a.pluginAction(api.PluginStatus, "Show where the guide is, and whether it is current", ""),
		a.pluginAction(api.PluginUpdate, "Bring the installed guides up to date", "updated"),
		a.pluginAction(api.PluginUninstall, "Remove the guide, by default from the user scope", "removed"),
	)
	return cmd
}

func (a *app) pluginAction(action api.PluginAction, short, did string) *cobra.Command {
	var claude, codex, all bool
	var scope string
	cmd := &cobra.Command{
		Use:   string(action),
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			req := api.PluginRequest{Action: action, Scope: guide.Scope(scope), Dir: a.Dir, Env: a.Env}
			if claude || all {
				req.Agents = append(req.Agents, "claude")
			}
			if codex || all {
				req.Agents = append(req.Agents, "codex")
			}
			guides, err := api.Plugin(cmd.Context(), req)
			if len(guides) == 0 {
				return err
			}
			return cmp.Or(a.report(guides, func() { a.out.guides(guides, did) }), err)
		},
	}
	cmd.Flags().BoolVar(&claude, "claude", false, "for Claude Code")
	cmd.Flags().BoolVar(&codex, "codex", false, "for Codex")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "for both")
	cmd.Flags().StringVarP(&scope, "scope", "s", "", "the `SCOPE`: user, project, local")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"user", "project", "local"}, cobra.ShellCompDirectiveNoFileComp))
	return a.jsonFlag(cmd)
}

func (p *printer) guides(guides []api.Guide, did string) {
	rows := make([]row, len(guides))
	for i, g := range guides {
		state := string(g.State)
		if g.Changed {
			state = did
		}
		rows[i] = row{g.Agent, string(g.Scope), state, g.Path}
	}
	p.table([]string{"AGENT", "SCOPE", "GUIDE", "PATH"}, rows)
}
