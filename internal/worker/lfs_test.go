package worker_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withLFS commits a file old.bin through Git LFS.
func (m *team) withLFS() {
	m.Allow("git-lfs")
	m.worker("a")
	m.Git("lfs", "install")
	m.Git("lfs", "track", "*.bin")
	m.Write("old.bin", "old content\n")
	m.Git("add", "-A")
	m.Git("commit", "-qm", "Add a large file")
}

func TestLFSContentsTravelBothWays(t *testing.T) {
	for _, layout := range []string{"usual", "linked worktree", "own storage"} {
		t.Run(layout, func(t *testing.T) {
			m := newTeam(t)
			if layout == "own storage" {
				m.Git("config", "lfs.storage", filepath.Join(m.Work, "large"))
			}
			m.withLFS()
			if layout == "linked worktree" {
				m.Project = m.linked()
			}
			config := m.read("repo/.git/config")
			m.submit("tasks: [{id: 1, title: One, prompt: $ (cat old.bin; echo more) >new.bin}]")
			m.Cdg("dag", "wait", "w")
			m.contains("the result", m.result("new.bin"), "oid sha256:")
			m.Cdg("dag", "merge", "w")
			m.equal("the merged file", m.read(filepath.Base(m.Dir)+"/new.bin"), "old content\nmore\n")
			m.equal("the configuration", m.read("repo/.git/config"), config)
		})
	}
}

func TestAnLFSFileIsAPointerOnTheWorkerOnlyIfItIsExcludedHere(t *testing.T) {
	m := newTeam(t)
	m.withLFS()
	m.Write("old.bin", m.Git("show", "HEAD:old.bin")+"\n")
	must[int](t)(0, os.RemoveAll(m.Path(".git/lfs/objects")))
	m.Write("here.bin", "present\n")
	m.Git("add", "here.bin")
	m.Git("commit", "-qm", "Add another")
	m.submit("tasks: [{id: 1, title: One, prompt: $ cat here.bin old.bin >seen}]")
	m.Await("the cause to show", func() bool { return strings.Contains(m.task("1", "waiting"), "set lfs.fetchExclude") })
	m.Git("config", "lfs.fetchExclude", "old.bin")
	m.Cdg("task", "kill", "1", "-w", "w")
	m.Reach("w", "1", "killed")
	m.Cdg("task", "recover", "1", "-w", "w")
	m.Cdg("dag", "wait", "w")
	m.contains("what the agent saw", m.result("seen"), "present\nversion https://git-lfs")
}
