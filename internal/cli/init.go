package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

func (a *app) initCommand() *cobra.Command {
	const replicasFlag = "replica-workdirs"
	var req api.InitRequest
	var concurrency int
	cmd := &cobra.Command{
		Use:   "init [--replica-workdirs DIR...]",
		Short: "Set up .codedag in this repository",
		Long: `Make .codedag at the root of the repository, with settings and an example workflow, and hide it from Git.
It asks nothing, and can be run again: files that exist are kept, and only what a flag names changes.

Tasks run in a pool of worktrees that cdg makes. Replicas replace the pool with folders of your own:
all worktrees of the primary, or all clones of it. The primary runs tasks only if it is listed.`,
		Example: `  cdg init
  cdg init --default-agent claude --max-concurrency 8
  cdg init --replica-workdirs ../shop-1 ../shop-2
  cdg init --replica-workdirs    # back to the pool`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && !cmd.Flags().Changed(replicasFlag) {
				return errors.New("a folder needs --primary-workdir or --replica-workdirs before it")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed(replicasFlag) {
				req.Replicas = slices.DeleteFunc(append(append([]string{}, req.Replicas...), args...), func(dir string) bool { return dir == "" })
			}
			if cmd.Flags().Changed("max-concurrency") {
				req.MaxConcurrency = &concurrency
			}
			result, err := api.Init(cmd.Context(), a.Dir, a.Env, req)
			if err != nil {
				return err
			}
			return a.report(result, func() { a.out.initialized(result) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Primary, "primary-workdir", "", "the repository's `DIR`, if it is not this one")
	// It is a switch, and the folders after it arrive as arguments. Only --replica-workdirs=DIR brings a value.
	flags.BoolFunc(replicasFlag, "run tasks in the folders that follow; with none, in the pool again", func(value string) error {
		if value != "true" {
			req.Replicas = append(req.Replicas, value)
		}
		return nil
	})
	flags.IntVar(&concurrency, "max-concurrency", 0, "run `N` tasks of a workflow at once; 0 is no limit")
	flags.StringVar(&req.DefaultAgent, "default-agent", "", "the `NAME` of the agent for tasks that name none")
	flags.Bool("no-install-guide-plugins", false, "accepted; init never installs anything into an agent")
	_ = cmd.MarkFlagDirname("primary-workdir")
	return a.jsonFlag(cmd)
}

func (p *printer) initialized(r api.Initialized) {
	p.printf("%s is %s.\n", r.Dir, green.of("ready"))
	p.fields(
		field{"Created", strings.Join(r.Created, "\n")},
		field{"Pool", r.Pool},
		field{"Replicas", strings.Join(r.Replicas, "\n")},
		field{"Mirror", r.Mirror},
	)
	if len(r.Stranded) > 0 {
		p.printf("\nThese branches are only in a clone that was dropped:\n")
		p.keptRefs(r.Stranded)
	}
	for _, remark := range r.Remarks {
		p.printf("\n%s\n", remark)
	}
	if example := "dags/untitled_dag.yaml"; slices.Contains(r.Created, example) {
		p.printf("\nEdit %s, then:\n", filepath.Join(r.Dir, example))
		p.hints(hint("Run it", "cdg run", "untitled_dag"), api.Hint{Text: "Or have an agent write one", Command: `cdg plan "GOAL"`})
	}
}

func (p *printer) keptRefs(refs []api.KeptRef) {
	for _, ref := range refs {
		if p.printf("  %s\n", ref.Name); ref.Fetch != "" {
			p.printf("    To bring it home:  %s\n", bold.of(ref.Fetch))
		}
	}
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema workflow|settings",
		Short:     "Print the JSON Schema of a workflow or of the settings",
		Long:      "Print the JSON Schema of a workflow or of the settings. cdg init writes both into .codedag/local, for editors.",
		Example:   "  cdg schema workflow > workflow.schema.json",
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"workflow", "settings"},
		RunE: func(_ *cobra.Command, args []string) error {
			schema, err := api.Schema(args[0])
			a.out.raw(string(schema))
			return err
		},
	}
}
