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
	m.worker("a")
	m.Settings(`{"workspace": {"setup": "echo secret-of-the-worker >made"}}`)
	const aside = `$ echo %s >draft; git add %s; git -c user.name=A -c user.email=a@example.com commit -qm Draft; git checkout -q --detach HEAD^; echo 1 >one`
	m.submit(fmt.Sprintf("tasks:\n- {id: 1, title: One, prompt: %q}\n- {id: 2, title: Two, prompt: %q}\n",
		fmt.Sprintf(aside, "open-draft", "draft"), fmt.Sprintf(aside, "closed-draft", "draft made")))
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
	m.Release("again")
	m.Reach("w", "1", "done")
	kept := regexp.MustCompile(`kept as the commit (\w+)`).FindStringSubmatch(m.task("1", "remarks.0"))
	if kept == nil {
		t.Fatal("no remark names the edits")
	}
	m.equal("the edits", m.Git("show", kept[1]+":one"), "a person's")
	m.equal("the work", string(must[[]byte](t)(os.ReadFile(filepath.Join(dir, "one")))), "2\n")
}

func TestLFSContentsTravelBothWays(t *testing.T) {
	m := newTeam(t)
	m.Allow("git-lfs")
	m.worker("a")
	m.Git("lfs", "install")
	m.Git("lfs", "track", "*.bin")
	m.Write("old.bin", "old content\n")
	m.Git("add", "-A")
	m.Git("commit", "-qm", "Add a large file")
	config := m.read("repo/.git/config")
	m.submit("tasks: [{id: 1, title: One, prompt: $ (cat old.bin; echo more) >new.bin}]")
	m.Cdg("dag", "wait", "w")
	m.contains("the result", m.result("new.bin"), "oid sha256:")
	m.Cdg("dag", "merge", "w")
	m.equal("the merged file", m.read("repo/new.bin"), "old content\nmore\n")
	m.equal("the configuration", m.read("repo/.git/config"), config)
}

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
