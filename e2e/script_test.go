// Package e2e tests the real binary on real Git. Most of its tests are the stories in testdata/*.txtar:
//
//	go test ./e2e -run 'TestScript/^name$' [-v] [-testwork]
//
// A story is a testscript (go doc github.com/rogpeppe/go-internal/testscript). It starts in $WORK, which holds the files of
// its archive, with a scratch HOME and no real agent or gh on the PATH. $WORK/bin is first on the PATH, for stand-ins
// (chmod them). When it ends, so does every process that it started, and a crash of the engine fails it.
// Besides the standard commands it has these:
//
//	project [DIR]             Make a ready project in DIR (default $WORK/repo), and go there. The archive's files under DIR
//	                          and a README.md are the first commit of main. Its dags/ and settings.jsonc go into .codedag.
//	settings JSON|FILE        Lay keys over the shared settings of the project in the current folder.
//	[!] cdg ARGS...           exec cdg. To run it in the background, write exec cdg ... &
//	[!] git ARGS...           exec git.
//	[!] sh SCRIPT             exec sh -ec SCRIPT.
//	exits N CMD...            Run a program, which must exit with N.
//	[!] json PATH VALUE       The last stdout is JSON with VALUE at PATH. What is missing equals ''.
//	[!] json PATH ~ REGEXP    The same, for a value that matches.
//	await REGEXP CMD...       Repeat a program until its stdout matches.
//	await -json PATH VALUE CMD...
//	reach WF ID STATE         Wait until STATE is the task's phase, status, substatus, result or reason. The last stdout
//	                          is then that of cdg dag status WF --json. An ID of - means the workflow itself.
//	capture VAR [REGEXP]      Set $VAR to the last stdout, trimmed, or to the first group of a match in it.
//	capture VAR -json PATH    Set $VAR to what is at PATH, which may not be empty.
//	blocked NAME              Wait until an agent or a check has come to the shell command  block NAME.
//	release NAME              Let  block NAME  return, now and from now on.
//	engine stop|crash         Send the engine SIGTERM, after which none runs, or SIGKILL, after which its parent starts another.
//	need PROGRAM...           Put outside programs on the PATH. Without one the story is skipped, or fails in CI.
//
// A PATH is like tasks.0.title, tasks.id=2.reason, tasks.*.id or tasks.length: see cdgtest.Lookup.
//
// A project's default agent, "scripted", saves its prompt as $WORK/agent/WORKFLOW/TASK/STAGE-ATTEMPT (its $PROMPT), and adds
// the line "WORKFLOW TASK STAGE ATTEMPT" to $WORK/agent/calls. As the executor it then runs the prompt's lines that start
// with "$ ", in one shell with set -e. Last, it runs $WORK/STAGE.sh if there is one: executor.sh, conflict.sh or reporter.sh.
// To continue, a text agent gets its first prompt again, so those lines run again: test $CDG_ATTEMPT to tell the turns apart.
// Exit 75 is a usage limit, which holds that agent back in every run of the project until retryDelay has passed.
//
// A test that needs Go, such as one with a mock API or a terminal, uses cdgtest.New and its Terminal.
package e2e

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cdg/internal/testkit/cdgtest"
)

func TestMain(m *testing.M) { cdgtest.Main(m) }

func TestScript(t *testing.T) {
	t.Parallel()
	testscript.Run(t, cdgtest.Scripts("testdata"))
}
