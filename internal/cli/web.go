package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cdg/internal/api"
	"cdg/internal/web"
)

func (a *app) webCommand() *cobra.Command {
	var port int
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "web",
		Short: "See and review runs in your browser",
		Long: `Serve a page with the inbox, each run's graph and timeline, and each task's log, checks and diff, until Ctrl-C.
Runs go on without it.

The page can start agents. It is served on loopback only, to a browser that has opened the printed link.`,
		Example: "  cdg web\n  cdg web --port 8080 --no-open",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *api.Client, _ []string) error {
			server, err := web.Listen(c, port)
			if err != nil {
				return err
			}
			a.out.printf("%s\n", server.Link())
			a.remark("Serving this project until Ctrl-C. Whoever has the link can start agents in it.")
			if !noOpen {
				go func() {
					if err := server.Open(); err != nil {
						a.remark("cannot open a browser: " + err.Error() + "\n  Open the link yourself.")
					}
				}()
			}
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().IntVar(&port, "port", 0, "listen on port `N`; by default each project has its own")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	return cmd
}
