// Package cli is the command line. A command parses its arguments, calls api, and shows the answer.
//
// To add one, write a method of app that returns it, name that in commands.go, and run  go test ./internal/cli -update
// to write docs/commands.md again. What commands share:
//
//	a.withClient, a.open        the project's api.Client
//	a.jsonFlag, a.report        JSON or text
//	a.out, a.err                data, and remarks: printf, table, fields, hints and problems, all of which keep text as text
//	a.remark                    remarks from api
//	a.confirm, a.choose         questions, where a.canAsk
//	a.follow, a.runWorkflow     wait with progress, and end with the result
//	a.workflowFlag, taskID      -w and a task's id; completion.go completes them
//	exitCode                    an error that sets the exit code and prints nothing
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"cdg/internal/api"
)

// System is what a command gets from its process.
type System struct {
	// In may be nil. Except by cdg mcp, it is read only for the answer to a question, and only if it is a terminal.
	In       *os.File
	Out, Err io.Writer
	Env      []string
	// Dir is the working folder. Empty means the process's.
	Dir string
}

// exitCode, as an error, ends a command that has said all that it has to say.
type exitCode int

// The exit codes.
const (
	exitDone        = exitCode(api.Accepted)
	exitError       = exitCode(1)
	exitNeedsPerson = exitCode(api.NeedsPerson)
	exitSetAside    = exitCode(api.SetAside)
	exitInterrupted = exitCode(130)
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func exitCodeHelp() string {
	return fmt.Sprintf(`Exit codes:
  %-4d done
  %-4d an error or a refusal
  %-4d waits for a person (run, dag wait, exec run)
  %-4d cancelled or deferred (run, dag wait, exec run)
  %-4d interrupted; a run goes on`, exitDone, exitError, exitNeedsPerson, exitSetAside, exitInterrupted)
}

type app struct {
	System
	out, err *printer
	// json is the --json flag of whichever command runs.
	json bool
}

func newApp(system System) *app {
	if system.Dir == "" {
		var err error
		if system.Dir, err = os.Getwd(); err != nil {
			system.Dir = "." // help still works, and a command that needs the folder says what is wrong with it
		}
	}
	return &app{System: system, out: newPrinter(system.Out, system.Env, system.Dir), err: newPrinter(system.Err, system.Env, system.Dir)}
}

// Main runs one command, and returns its exit code.
func Main(ctx context.Context, args []string, system System) int {
	a := newApp(system)
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	if err == nil && a.out.failure != nil {
		err = fmt.Errorf("cannot write the output: %w", a.out.failure)
	}
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		a.err.printf("Interrupted.\n")
		return int(exitInterrupted)
	}
	a.complain(err)
	return int(exitError)
}

func (a *app) complain(err error) {
	if invalid, ok := errors.AsType[*api.InvalidError](err); ok && invalid.Error() == err.Error() {
		a.err.problems(invalid.Problems)
		return
	}
	a.err.printf("%s %s\n", red.of("cdg:"), err)
}

// open returns a client of the project that the working folder belongs to. The caller closes it.
func (a *app) open() (*api.Client, error) { return api.Open(a.Dir, a.Env) }

// withClient makes the RunE of a command that works on the project.
func (a *app) withClient(run func(ctx context.Context, c *api.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.open()
		if err != nil {
			return err
		}
		defer c.Close()
		return run(cmd.Context(), c, args)
	}
}

// jsonFlag gives a command --json, which report obeys.
func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

// report prints data if --json was given, and otherwise calls text, which prints to a.out.
func (a *app) report(data any, text func()) error {
	if a.json {
		return a.out.json(data, "  ")
	}
	text()
	return nil
}

// remark prints what the person should know besides the answer.
func (a *app) remark(remarks ...string) {
	for _, remark := range remarks {
		a.err.printf("%s\n", remark)
	}
}

// oneOrMany is the JSON of a command that takes several names: an object for one, and an array for more.
func oneOrMany[T any](list []T) any {
	if len(list) == 1 {
		return list[0]
	}
	return list
}
