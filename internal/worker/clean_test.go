package worker_test

import (
	"strings"
	"testing"
)

func TestTheRemoteKeepsOnlyTheRefsOfRecentJobs(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.submit(`tasks:
- {id: 1, title: One, prompt: $ touch 1}
- {id: 2, title: Two, dependencies: [1], prompt: $ touch 2}
- {id: 3, title: Three, dependencies: [2], prompt: $ block three; touch 3}
`)
	m.blocked("three")
	for ref := range strings.FieldsSeq(m.remoteRefs()) {
		m.contains("a ref of the remote", ref, "_3_2/")
	}
	m.Release("three")
	m.Cdg("dag", "wait", "w")
}

func TestWorkThatWasNeverCollectedComesHomeBeforeTheRemoteIsCleaned(t *testing.T) {
	for _, between := range []string{"status", "clean"} {
		t.Run(between, func(t *testing.T) { uncollected(newTeam(t), between) })
	}
}

func uncollected(m *team, between string) {
	m.worker("a")
	m.submit("tasks: [{id: 1, title: One, prompt: $ echo precious >first; block agent}]")
	m.checkpointed("first")
	m.Exits(0, "mv", m.remote, m.remote+".away")
	m.Cdg("task", "kill", "1", "-w", "w")
	m.Reach("w", "1", "killed")
	m.Cdg("task", "cancel", "1", "-w", "w")
	m.Run("cdg", "dag", "wait", "w")
	m.Await("the clean-up to fail", func() bool {
		return strings.Contains(m.read("repo/.codedag/local/engine.log"), "cannot remove the refs")
	})

	m.Cdg(between)

	// The end of a later run makes up for it, and leaves the refs of other people's runs.
	m.Exits(0, "mv", m.remote+".away", m.remote)
	const foreign = "refs/cdg-private/jobs/other/job/attempt-1"
	m.Git("push", "-q", m.remote, "main:"+foreign)
	m.Workflow("later", "runOn: "+m.queue+"\nbaseRef: main\ntasks: [{id: 1, title: One, prompt: $ echo 1 >one}]")
	m.Cdg("run", "later")
	m.Await("the remote's refs to be removed", func() bool { return m.remoteRefs() == foreign })
	m.contains("the history", m.Git("log", "--all", "-p", "--", "first"), "+precious")
}

func TestTheEndOfARunLeavesTheRefsOfAProjectInAnotherWorktree(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	other := m.linked()
	other.Workflow("waits", "runOn: later-"+m.queue+"\ntasks: [{id: 1, title: One, prompt: $ touch one}]")
	other.Cdg("dag", "submit", "waits")
	m.Await("its order", func() bool { return m.remoteRefs() != "" })
	order := m.remoteRefs()

	m.submit("tasks: [{id: 1, title: One, prompt: $ touch one}]")
	m.Cdg("dag", "wait", "w")
	m.Await("only that order to be left", func() bool { return m.remoteRefs() == order })
	m.worker("b", "--queue", "later-"+m.queue)
	other.Cdg("dag", "wait", "waits")
}

func TestPurgedWorkIsOnNoRefHere(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.submit("taskAutoAccepted: none\ntasks: [{id: 1, title: One, prompt: $ echo 1 >unwanted}]")
	m.Reach("w", "1", "done")
	m.Cdg("task", "cancel", "1", "-w", "w", "--code", "discard", "--purge")
	m.Run("cdg", "dag", "wait", "w")
	m.cleaned()
	m.equal("its history", m.Git("log", "--all", "--full-history", "--oneline", "--", "unwanted"), "")
}
