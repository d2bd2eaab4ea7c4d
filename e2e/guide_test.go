package e2e

import (
	"regexp"
	"strings"
	"testing"

	"cdg/internal/guide"
	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

func TestGuideHasAnExampleThatRuns(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Write("test.sh", "true\n")
	p.Git("add", "-A")
	p.Git("commit", "-qm", "Add a test")
	p.At(p.Work).Write("executor.sh", "mkdir -p docs; echo text >docs/$CDG_TASK_ID.md\n")
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(guide.Text, -1) {
		if block[1] != "yaml" {
			p.Exits(0, "sh", "-ec", block[2])
			continue
		}
		p.Workflow("search", block[2])
		if problems := p.Field("0.problems", "dag", "validate", "search"); problems != "[]" {
			t.Errorf("the workflow has problems: %s", problems)
		}
	}
	if got := p.Git("show", "cdg/search/integration:PAGES"); got != "1.md\n2.md" {
		t.Errorf("the result lists %q", got)
	}
	for _, command := range regexp.MustCompile("`cdg ([a-z][^`]*)`").FindAllStringSubmatch(guide.Text, -1) {
		words := strings.Fields(command[1])
		if help := p.Cdg(append(words, "--help")...); !strings.Contains(help, "cdg "+words[0]) {
			t.Errorf("there is no command %s", command[0])
		}
	}
}

// say starts the agent as its user would, with one prompt.
func (r realRun) say() {
	r.Helper()
	if r.agent == "claude" {
		r.Exits(0, "claude", "--allowedTools=Skill,mcp__cdg", "--print", "Go")
	} else {
		r.Exits(0, "codex", "exec", "Go")
	}
}

func TestGuideIsFoundByARealAgentInEachScope(t *testing.T) {
	withRealAgents(t, "claude codex", mockapi.Steps(), func(r realRun) {
		found := func() bool {
			r.say()
			requests := r.model.Requests()
			return strings.Contains(requests[len(requests)-1].Body, "- cdg: ") // its list of skills
		}
		// The scope project is the same file as local.
		for _, scope := range []string{"user", "local"} {
			if r.Cdg("plugin", "install", "-s", scope); !found() {
				r.Errorf("it doesn't find the guide in the scope %s", scope)
			}
			r.Cdg("plugin", "uninstall", "-s", scope)
		}
		if found() {
			r.Error("it finds a guide that was removed")
		}
	})
}

func TestGuideLeadsRealClaudeToRunAWorkflowOverMCP(t *testing.T) {
	script := inOrder(
		mockapi.Call("Skill", map[string]any{"skill": "cdg"}),
		mockapi.Call("mcp__cdg__submit", map[string]any{"workflows": []string{"w"}}),
		mockapi.Call("mcp__cdg__status", map[string]any{"workflow": "w", "waitSeconds": 50}),
		mockapi.Call("mcp__cdg__diff", map[string]any{"workflow": "w"}),
	)
	withRealAgents(t, "claude", script, func(r realRun) {
		r.Workflow("w", "tasks: [{id: 1, title: One, run: echo marmalade >jar}]\n")
		r.Cdg("plugin", "install")
		r.Exits(0, "claude", "mcp", "add", "cdg", "--", "cdg", "mcp")
		r.say()
		for _, text := range []string{"# Running work through cdg", `\"result\":\"auto-accepted\"`, "+marmalade"} {
			if !r.told(text) {
				r.Errorf("the model never saw %q", text)
			}
		}
		r.resultHas("jar")
	})
}
