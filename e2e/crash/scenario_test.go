package crash

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"cdg/internal/api"
	"cdg/internal/run"
)

// scenario is a piece of work, with a person who gives each command again if the engine's death kept it from taking effect.
type scenario struct {
	name  string
	setUp func(*trial)
	// step does what the person would do next, and reports whether the work is over.
	step func(*trial) bool
	// tasks returns the tasks as they stand.
	tasks func(*trial) []api.Task
}

func scenarios() []scenario {
	return []scenario{
		{"workflow", setUpWorkflow, stepWorkflow, workflowTasks},
		{"replicas", setUpReplicas, stepWorkflow, workflowTasks},
		{"item", setUpItem, stepItem, itemTasks},
	}
}

var (
	//go:embed testdata/agent
	agentScript string
	//go:embed testdata/story.yaml
	story string
)

// The workflow has a fan-in with a conflict, a repair, a rework and a cancel. Its check and its setup leave files behind.
func setUpWorkflow(p *trial) {
	p.Write(".git/info/exclude", "/.codedag/\n.env\n")
	p.Write(".env", "secret\n")
	p.Workflow("story", story)
	p.Settings(`{
		"workspace": {"copy": [".env"], "setup": "echo built >built.txt"},
		"checks": [{"id": "whole", "run": "echo litter >litter.txt; test -e .env && test -e built.txt && test ! -e broken"}]
	}`)
}

func setUpReplicas(p *trial) {
	setUpWorkflow(p)
	var dirs []string
	for _, name := range []string{"one", "two", "three"} {
		dirs = append(dirs, filepath.Join(p.Work, name))
		p.Git("worktree", "add", "-q", "-b", name, filepath.Join(p.Work, name))
	}
	list, _ := json.Marshal(dirs)
	p.Write(".codedag/local/settings.local.jsonc", `{"replicaWorkdirs": `+string(list)+`}`)
}

func workflowTasks(p *trial) []api.Task {
	var w api.Workflow
	p.JSON(&w, "dag", "status", "story")
	return append(w.Tasks, *w.Integration)
}

func stepWorkflow(p *trial) bool {
	var w api.Workflow
	if p.JSON(&w, "dag", "status", "story"); w.Phase == run.Planning {
		p.try("dag", "submit", "story")
		return false
	}
	switch {
	case w.Finished:
		return true
	case !w.NeedsPerson:
		p.try("dag", "wait", "story")
	case w.Task(4).Substatus == "done" && len(w.Task(4).Snapshots) == 0:
		p.try("task", "rework", "4", "-w", "story", "-m", "Once more")
	case w.Task(4).Substatus == "done":
		p.try("task", "accept", "4", "-w", "story")
	case w.Task(5).Substatus == "done":
		p.try("task", "cancel", "5", "-w", "story", "--downstream", "proceed")
	default:
		p.t.Fatalf("the run is stuck:\n%s", p.Cdg("dag", "status", "story"))
	}
	return false
}

const item = "PJR-7K2M"

// The item waits on a failed check, is synced with the person's fix, and lands on a checkout with uncommitted work, whose
// branch has moved once more. The repository's hook rewrites its work.
func setUpItem(p *trial) {
	p.Write("docs/register/pjr-7k2m-story.md", "---\nspecdojo:\n  id: prj-0001:pjr-7k2m-story\n  item_type: todo\n  item_status: open\n---\n\n"+
		"# PJR-7K2M A story\n\n$ echo a >a.txt; [ ! -e fix.txt ] || { cp fix.txt b.txt; block landing; }\n")
	p.Write("README.md", "Uncommitted\n")
	p.program(p.Path(".git/hooks/pre-commit"), "#!/bin/sh\n[ ! -e a.txt ] || echo formatted >a.txt\n")
	p.Settings(`{
		"repairRounds": 0, "reporter": {"agent": "scripted"},
		"checks": [{"id": "whole", "run": "echo litter >litter.txt; test -e b.txt"}]
	}`)
}

func itemTasks(p *trial) []api.Task {
	var w api.Workflow
	p.JSON(&w, "dag", "status", run.ItemName(item))
	return w.Tasks
}

func stepItem(p *trial) bool {
	var w api.Workflow
	status := p.Run("cdg", "dag", "status", run.ItemName(item), "--json")
	switch {
	case json.Unmarshal([]byte(status.Stdout), &w) != nil || status.Exit != 0:
		p.try("exec", "run", "--register", item)
	case w.Finished:
		return true
	case w.NeedsPerson && w.Task(1).Reason == string(run.CheckFailed) && !p.IsBlocked("landing"):
		p.commit("fix.txt")
		p.tryUntilBlocked("exec", "run", "--register", item, "--resume", "--resume-from", "executor")
	case w.NeedsPerson:
		p.t.Fatalf("the item is stuck:\n%s", p.Cdg("exec", "status", item))
	default:
		p.tryUntilBlocked("dag", "wait", run.ItemName(item))
	}
	return false
}

// commit adds a file to the person's branch, unless it is there.
func (p *trial) commit(file string) {
	if _, err := os.Stat(p.Path(file)); err != nil {
		p.Write(file, strings.TrimSuffix(file, ".txt")+"\n")
		p.Git("add", file)
		p.Git("commit", "-q", "-n", "-m", "Add "+file, file)
	}
}

// tryUntilBlocked runs a command. If the agent comes to its block meanwhile, the person commits and lets it go on.
func (p *trial) tryUntilBlocked(args ...string) {
	cmd, ended := p.Command("cdg", args...), make(chan error, 1)
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	go func() { ended <- cmd.Wait() }()
	p.Await("cdg "+args[0]+" to end", func() bool {
		if p.IsBlocked("landing") {
			p.commit("later.txt")
			p.Release("landing")
		}
		return len(ended) > 0
	})
}
