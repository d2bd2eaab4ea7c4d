package cli

import (
	"github.com/spf13/cobra"

	"cdg/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve validate, submit, status, logs, diff and the register to an agent, over MCP",
		Long: `Serve validate, submit, status, logs, diff and the register to an agent, over MCP on standard input and output.
The project is that of the folder where the agent starts it. No tool gives a verdict, an approval or an override.`,
		Example: "  claude mcp add cdg -- cdg mcp\n  codex mcp add cdg -- cdg mcp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(a.In) {
				a.remark("This waits for an MCP client on standard input. Ctrl-D ends it; see  cdg mcp --help")
			}
			return mcp.Serve(cmd.Context(), a.Dir, a.Env, a.In, a.Out)
		},
	}
}
