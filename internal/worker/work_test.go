package worker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCommitsThatAnAgentLeftOffItsWorkComeBackUnlessTheyHoldASecret(t *testing.T) {
	m := newTeam(t)
	m.workerEnv = append(m.workerEnv, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=log.showRoot", "GIT_CONFIG_VALUE_0=false")
	m.worker("a")
	m.Settings(`{"workspace": {"setup": "echo secret-of-the-worker >made"}}`)
	const aside = `$ echo %s >draft; git add %s; git -c user.name=A -c user.email=a@example.com commit -qm Draft; git checkout -q --detach HEAD^; echo 1 >one`
	m.submit(fmt.Sprintf("tasks:\n- {id: 1, title: One, prompt: %q}\n- {id: 2, title: Two, prompt: %q}\n- {id: 3, title: Three, prompt: %q}\n",
		fmt.Sprintf(aside, "open-draft", "draft"), fmt.Sprintf(aside, "closed-draft", "draft made"),
		"$ git checkout -q --orphan apart; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Root; echo 1 >one"))
	m.Cdg("dag", "wait", "w")
	m.cleaned()
	m.equal("the result", m.Git("ls-tree", "--name-only", "cdg/w/integration"), "README.md\none")
	m.contains("the history here", m.Git("log", "--all", "--full-history", "-p", "--", "draft"), "+open-draft")
	if strings.Contains(m.Git("-C", m.remote, "cat-file", "--batch", "--batch-all-objects"), "secret-of-the-worker\n") {
		t.Error("a file that setup made is in the Git remote")
	}
	clone := must[[]string](t)(filepath.Glob(filepath.Join(m.Work, "worker-a", "*", "clone")))[0]
	m.contains("the worker's history", m.Git("-C", clone, "log", "--all", "-p", "--", "draft"), "+closed-draft")
}

func TestChecksFindWhatTheAgentInstalledAndIgnored(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.submit(`repairRounds: 0
tasks:
- id: 1
  title: One
  checks: [{id: installed, run: 'test -e deps/lib && test "$(git status --porcelain)" = "A  .gitignore"'}]
  prompt: $ echo deps/ >.gitignore; mkdir deps; touch deps/lib
`)
	m.Cdg("dag", "wait", "w")
	m.equal("the check", m.task("1", "checks.0.passed"), "true")
}

func TestEditsHereWhileAWorkerIsAtWorkAreKept(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.submit("taskAutoAccepted: none\ntasks: [{id: 1, title: One, prompt: '$ [ $CDG_ATTEMPT = 1 ] || block again; echo $CDG_ATTEMPT >one'}]")
	m.Reach("w", "1", "done")
	m.Cdg("task", "revise", "1", "-w", "w")
	m.Await("a workspace", func() bool { return m.task("1", "workspace") != "" && m.task("1", "substatus") == "done" })
	dir := m.task("1", "workspace")
	m.Cdg("task", "request-changes", "1", "-w", "w", "-m", "Once more")
	m.blocked("again")
	must[int](t)(0, os.WriteFile(filepath.Join(dir, "one"), []byte("a person's\n"), 0o600))
	m.Git("-C", dir, "commit", "-qam", "Mine")
	must[int](t)(0, os.WriteFile(filepath.Join(dir, "loose"), nil, 0o600))
	m.Release("again")
	m.Reach("w", "1", "done")
	m.equal("the edits", m.Git("show", m.keptEdits()+":one"), "a person's")
	m.equal("the files kept", m.Git("ls-tree", "--name-only", m.keptEdits()), "README.md\nloose\none")
	m.equal("the work", string(must[[]byte](t)(os.ReadFile(filepath.Join(dir, "one")))), "2\n")
}

func TestEditsHereDuringARemoteCheckAreKeptAndReachNoOtherTask(t *testing.T) {
	for name, dependencies := range map[string]string{"dependant": "[1]", "independent": "[]"} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t)
			m.worker("a")
			// With a hook, a remote task has a workspace here.
			must[int](t)(0, os.WriteFile(m.Path(".git/hooks/pre-commit"), []byte("#!/bin/sh\n"), 0o755))
			m.submit(`maxConcurrency: 1
tasks:
- {id: 1, title: One, prompt: $ touch one, checks: [{id: slow, run: block check}]}
- {id: 2, title: Two, runOn: local, dependencies: ` + dependencies + `, prompt: $ touch two}
`)
			m.blocked("check")
			for _, file := range []string{"README.md", "mine"} {
				must[int](t)(0, os.WriteFile(filepath.Join(m.task("1", "workspace"), file), []byte("a person's\n"), 0o600))
			}
			m.Release("check")
			m.Cdg("dag", "wait", "w")
			m.equal("the changes", m.Git("diff", "--name-only", "main", "cdg/w/integration"), "one\ntwo")
			m.equal("the edit", m.Git("show", m.keptEdits()+":README.md"), "a person's")
		})
	}
}

// keptEdits returns the commit that the first remark on task 1 names.
func (m *team) keptEdits() string {
	m.t.Helper()
	kept := regexp.MustCompile(`kept as the commit (\w+)`).FindStringSubmatch(m.task("1", "remarks.0"))
	if kept == nil {
		m.t.Fatal("no remark names the edits")
	}
	return kept[1]
}

func TestPruningHereHarmsNoJob(t *testing.T) {
	m := newTeam(t)
	m.worker("a")
	m.submit(`tasks:
- {id: 1, title: One, prompt: $ block one; touch one}
- {id: 2, title: Prune, dependencies: [1], runOn: local, run: git gc -q --prune=now}
- {id: 3, title: Three, dependencies: [2], prompt: $ touch three}
`)
	m.blocked("one")
	m.Git("gc", "-q", "--prune=now")
	m.Release("one")
	m.Cdg("dag", "wait", "w")
	m.equal("the changes", m.Git("diff", "--name-only", "main", "cdg/w/integration"), "one\nthree")
}
