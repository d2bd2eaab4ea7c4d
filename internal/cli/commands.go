package cli

import (
	"github.com/spf13/cobra"

	"cdg/internal/run"
	"cdg/internal/version"
)

// root is the list of all commands, in the order of the help.
func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cdg",
		Short: "Run a graph of tasks through coding agents, side by side, each on its own Git branch",
		Long: `cdg runs a graph of tasks through coding agents, side by side, each on its own Git branch.
A workflow is a file in .codedag/dags. Its result is one branch, and your checkout stays as it is.

` + exitCodeHelp(),
		Example: `  cdg run feature           run .codedag/dags/feature.yaml, and watch it
  cdg inbox                 see what waits for you
  cdg dag status feature    see where each task stands`,
		Version: version.String(),
	}
	section(root, "Start",
		a.demoCommand(),
		a.initCommand(),
		a.planCommand(),
		a.runCommand(),
	)
	section(root, "Look",
		a.statusCommand(),
		a.inboxCommand(),
		a.uiCommand(),
		a.webCommand(),
	)
	section(root, "Steer and review",
		a.dagCommand(),
		a.taskCommand(),
		a.snapshotCommand(),
	)
	section(root, "Register items",
		a.registerCommand(),
		a.execCommand(),
	)
	section(root, "From inside an agent",
		a.pluginCommand(),
		a.mcpCommand(),
	)
	section(root, "Maintain",
		a.cleanCommand(),
		a.undoCommand(),
		a.branchCommand(),
		a.doctorCommand(),
		a.schemaCommand(),
		a.versionCommand(),
	)
	a.finish(root, "Maintain")
	return root
}

func (a *app) dagCommand() *cobra.Command {
	dag := &cobra.Command{
		Use:   "dag",
		Short: "Submit, watch, steer and review workflows",
		Long: `Submit, watch, steer and review workflows.

WF is a workflow's name (feature, team/build), its file name, or a path to it. Left out, it is
the head of the queue or, when the queue is empty and the command only reads, the latest run.`,
	}
	section(dag, "Start",
		a.validateCommand(),
		a.graphCommand(),
		a.submitCommand(),
		a.waitCommand(),
	)
	section(dag, "Look",
		sameAs("status", a.statusCommand(), "ls", "list"),
		a.dagStatusCommand(),
		a.dagLogsCommand(),
		a.dagDiffCommand(),
	)
	section(dag, "Steer", a.controlCommands(onWorkflow)...)
	section(dag, "Review", a.reviewCommands(onWorkflow, run.Accept, run.Cancel, run.Defer)...)
	section(dag, "Land",
		a.dagMergeCommand(),
		a.dagPRCommand(),
	)
	return dag
}

func (a *app) taskCommand() *cobra.Command {
	task := &cobra.Command{
		Use:   "task",
		Short: "Watch, steer and review the tasks of a workflow",
		Long: `Watch, steer and review the tasks of a workflow.

Name the workflow with -w. Left out, it is the head of the queue or, when the queue is empty and
the command only reads, the latest run. Pick tasks by id (2 3, or 2,3) or with a selector. One
downward and one upward selector intersect; other mixes are errors.`,
	}
	section(task, "Look",
		sameAs("dag status", a.dagStatusCommand(), "ls", "list"),
		a.taskStatusCommand(),
		a.taskLogsCommand(),
		a.taskDiffCommand(),
	)
	section(task, "Talk to an agent",
		a.approveCommand(),
		a.denyCommand(),
		a.answerCommand(),
		a.sendCommand(),
		a.taskViewCommand(),
	)
	section(task, "Steer", a.controlCommands(onTasks)...)
	section(task, "Review", a.reviewCommands(onTasks, run.Accept, run.Cancel, run.Defer, run.Revise, run.RequestChanges, run.Rework)...)
	return task
}

func (a *app) execCommand() *cobra.Command {
	exec := &cobra.Command{Use: "exec", Short: "Run register items through an agent, and land them"}
	exec.AddCommand(
		a.execRunCommand(),
		a.execStatusCommand(),
		a.execLogsCommand(),
		a.execDiffCommand(),
		a.execKillCommand(),
	)
	return exec
}

func (a *app) versionCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.report(map[string]string{"version": version.String()}, func() { a.out.printf("cdg %s\n", version.String()) })
		},
	})
}
