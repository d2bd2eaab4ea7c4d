package worker_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/devserver"
	"cdg/internal/testkit/tools"
)

const twoHalves = `tasks:
- id: 1
  title: One
  prompt: |
    $ [ -e first ] || echo $WORKER >first
    $ block $WORKER
    $ echo $WORKER >second
    $ touch $WORK/ended-$WORKER
`

func TestAnotherWorkerGoesOnFromTheCheckpointOfOneThatIsGone(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			m := newTeam(t)
			if signal == syscall.SIGKILL {
				m.lostAfter("6s")
			}
			a := m.worker("a")
			m.submit(twoHalves)
			m.blocked("a")
			if signal == syscall.SIGKILL {
				m.checkpointed("first")
			}
			m.worker("b")
			m.Release("b")
			_ = a.Process.Signal(signal)
			m.Cdg("dag", "wait", "w")
			m.equal("who did the halves", m.result("first")+m.result("second"), "ab")
			m.equal("the last worker", m.task("1", "worker"), "b")
			m.equal("the endings", m.task("1", "attempts.0.ending")+" "+m.task("1", "attempts.1.ending"), "interrupted succeeded")
			m.contains("the second prompt", m.read("agent/w/1/executor-2"), "your latest edits may be gone")
			m.cleaned()
		})
	}
}

func TestAFrozenWorkerCannotOverwriteTheResult(t *testing.T) {
	m := newTeam(t)
	m.lostAfter("6s")
	a := m.worker("a")
	m.submit(twoHalves)
	m.checkpointed("first")
	m.worker("b")
	_ = a.Process.Signal(syscall.SIGSTOP)
	m.blocked("b")
	m.Await("the engine to hear of b", func() bool { return m.task("1", "worker") == "b" })

	// Its agent finishes, and it wakes with a whole result while the other is still at work.
	m.Release("a")
	m.Await("the frozen worker's agent", func() bool { return m.Run("test", "-e", m.Work+"/ended-a").Exit == 0 })
	_ = a.Process.Signal(syscall.SIGCONT)
	m.Await("it to learn", func() bool { return strings.Contains(m.read("worker-a.log"), "gone to another worker") })
	m.equal("the task", m.task("1", "stage")+" on "+m.task("1", "worker"), "executor on b")

	m.Release("b")
	m.Cdg("dag", "wait", "w")
	m.equal("who did the halves", m.result("first")+m.result("second"), "ab")
	m.cleaned()
}

func TestARunOutlastsItsEngineAndTemporal(t *testing.T) {
	tools.Need(t, "temporal")
	t.Parallel()
	server := must[*devserver.Server](t)(devserver.New(t.TempDir()))
	t.Cleanup(server.Kill)
	m := teamOn(t, server)
	m.worker("a")
	m.worker("b")
	m.submit(`checks: [{id: count, run: 'echo "w $CDG_TASK_ID checks" >>$WORK/agent/calls'}]
tasks:
- {id: 1, title: Before, prompt: $ echo 1 >one}
- {id: 2, title: Meanwhile, dependencies: [1], prompt: $ block two; echo 2 >two; echo said while away}
- {id: 3, title: Throughout, dependencies: [1], prompt: $ block three; echo 3 >three}
- {id: 4, title: After, dependencies: [2, 3], prompt: $ cat one two three >all}
`)
	m.blocked("two")
	m.blocked("three")
	server.Kill()
	m.SignalEngine(syscall.SIGKILL)
	m.Await("the new engine to miss Temporal", func() bool { return strings.Contains(m.task("3", "waiting"), "cannot use Temporal") })
	m.SignalEngine(syscall.SIGTERM)
	m.Release("two")
	m.checkpointed("two")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	wait := m.Command("cdg", "dag", "wait", "w")
	if err := wait.Start(); err != nil {
		t.Fatal(err)
	}
	m.Reach("w", "2", "auto-accepted")
	m.SignalEngine(syscall.SIGKILL)
	m.Release("three")
	_ = wait.Wait()
	m.Cdg("dag", "wait", "w")

	m.equal("the result", m.result("all"), "1\n2\n3")
	calls := slices.DeleteFunc(strings.Split(strings.TrimSpace(m.read("agent/calls")), "\n"), func(call string) bool { return call == "w 0 checks" })
	slices.Sort(calls)
	m.equal("what ran", strings.Join(calls, ", "),
		"w 1 checks, w 1 executor 1, w 2 checks, w 2 executor 1, w 3 checks, w 3 executor 1, w 4 checks, w 4 executor 1")
	m.contains("the log", m.Cdg("task", "logs", "2", "-w", "w"), "said while away")
	m.cleaned()
}

func TestAnUnusableGitRemoteHoldsTheTask(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.Exits(0, "mv", m.remote, m.remote+".away")
	m.submit("tasks: [{id: 1, title: One, prompt: $ echo 1 >one}]")
	m.Reach("w", "1", "remote-failed")
	m.contains("the cause", m.task("1", "diagnostic"), "cannot push to "+m.remote)
	m.Exits(0, "mv", m.remote+".away", m.remote)
	m.Cdg("task", "recover", "1", "-w", "w")
	m.Cdg("dag", "wait", "w")
	m.equal("the result", m.result("one"), "1")
}

func TestAWorkerThatCannotBeginLeavesTheJobToAnother(t *testing.T) {
	m := newTeam(t)
	healthy := m.workerEnv
	m.workerEnv = append(slices.Clip(healthy), "GIT_ALLOW_PROTOCOL=none")
	m.worker("broken")
	m.submit("tasks: [{id: 1, title: One, prompt: $ echo $WORKER >one}]")
	m.Await("the cause to show", func() bool { return strings.Contains(m.task("1", "waiting"), "the worker broken: cannot fetch from") })
	m.workerEnv = healthy
	m.worker("a", "--slots", "2")
	m.Cdg("dag", "wait", "w")
	m.equal("who did it", m.result("one"), "a")
	m.equal("what it waits for", m.task("1", "waiting"), "")
}

// hook installs one in the Git remote.
func (m *team) hook(name, script string) {
	must[int](m.t)(0, os.WriteFile(filepath.Join(m.remote, "hooks", name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func TestAKillEndsAJobWhosePushHangs(t *testing.T) {
	m := newTeam(t)
	m.lostAfter("6s")
	m.worker("a", "--checkpoint", "1h")
	m.hook("pre-receive", "if grep -q attempt- && [ ! -e $WORK/mended ]; then block push; exit 1; fi")
	m.submit("tasks: [{id: 1, title: One, prompt: $ echo $CDG_ATTEMPT >one}]")
	m.blocked("push")
	m.Cdg("task", "kill", "1", "-w", "w")
	m.Reach("w", "1", "killed")
	named := regexp.MustCompile(`the work is (\w+) in (\S+)`).FindStringSubmatch(m.Cdg("task", "logs", "1", "-w", "w"))
	if named == nil {
		t.Fatal("the log doesn't say where the work is")
	}

	// The task's next job on that worker leaves it there.
	m.Write("../mended", "")
	m.Release("push")
	m.Cdg("task", "recover", "1", "-w", "w")
	m.Cdg("dag", "wait", "w")
	m.cleaned()
	m.contains("the worker's refs", m.Git("-C", named[2], "for-each-ref"), named[1])
}

func TestAPushThatHangsHoldsUpNoOtherJob(t *testing.T) {
	m := newTeam(t)
	m.lostAfter("9s")
	m.worker("a", "--slots", "2", "--checkpoint", "1h")
	m.hook("pre-receive", "if grep -q '_1_2/attempt-'; then block push; fi")
	m.submit("tasks: [{id: 1, title: One, prompt: $ touch one}, {id: 2, title: Two, prompt: $ block two; touch two}]")
	m.blocked("push")
	m.Release("two")
	m.Reach("w", "2", "auto-accepted")
	m.Release("push")
	m.Cdg("dag", "wait", "w")
}

func TestAWorkerWaitsForAServerThatIsStarting(t *testing.T) {
	tools.Need(t, "temporal")
	t.Parallel()
	server := must[*devserver.Server](t)(devserver.New(t.TempDir()))
	t.Cleanup(server.Kill)
	m := teamOn(t, server)
	server.Kill()
	started := make(chan error)
	go func() {
		cdgtest.Eventually(func() bool { return strings.Contains(m.read("worker-a.log"), "trying for") })
		started <- server.Start()
	}()
	m.worker("a")
	must[int](t)(0, <-started)
	m.submit("tasks: [{id: 1, title: One, prompt: $ touch one}]")
	m.Cdg("dag", "wait", "w")
}
