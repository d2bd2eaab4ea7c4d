package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

type mcpClient struct {
	*mcp.ClientSession
	t *testing.T
}

type arguments = map[string]any

func connectMCP(t *testing.T, p *cdgtest.Project) mcpClient {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: p.Command("cdg", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("cdg mcp didn't end with its input: %v", err)
		}
	})
	return mcpClient{session, t}
}

// call returns a tool's answer, which must be short, have the part, and be an error only if one is wanted.
func (c mcpClient) call(tool string, args arguments, fails bool, part string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != fails || !strings.Contains(text, part) || len(text) > 32<<10 {
		c.t.Fatalf("%s %v: want error %t and %q, got error %t and %d bytes: %.2000s", tool, args, fails, part, result.IsError, len(text), text)
	}
	return text
}

func (c mcpClient) field(answer, path string) string {
	c.t.Helper()
	value, err := cdgtest.Lookup(answer, path)
	if err != nil {
		c.t.Fatal(err)
	}
	return value
}

func TestMCPHasNoToolForAVerdictAndNeedsNoProjectToStart(t *testing.T) {
	t.Parallel()
	c := connectMCP(t, cdgtest.Scratch(t).At("."))
	tools := map[bool][]string{}
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		tools[tool.Annotations.ReadOnlyHint] = append(tools[tool.Annotations.ReadOnlyHint], tool.Name)
	}
	if got := fmt.Sprint(tools); got != "map[false:[register_add register_transition register_update submit] true:[diff logs register_list register_show status validate]]" {
		t.Errorf("the tools, by whether they only read, are %s", got)
	}
	c.call("status", nil, true, "cdg init")
	c.call("submit", arguments{"workflows": []string{"w"}, "taskAutoAccepted": "always"}, true, "taskAutoAccepted")
	c.call("logs", arguments{"lines": -1}, true, "lines")
}

func TestMCPRunsAWorkflowWithShortAnswers(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	c := connectMCP(t, p)
	c.call("status", nil, false, `"workflows":[]`)
	p.Workflow("w", "tasks: [{id: 1, title: One, run: 'true', dependencies: [9]}]\n")
	c.call("validate", nil, false, "unknown-dependency")
	c.call("submit", arguments{"workflows": []string{"w"}}, true, "unknown-dependency")

	p.Workflow("w", "tasks: [{id: 1, title: One, run: 'block one; seq 100000 | tee long; echo short >short'}]\n")
	c.call("submit", arguments{"workflows": []string{"w"}}, false, `"workflows":["w"]`)
	c.call("status", arguments{"waitSeconds": 1}, false, `"phase":"submitted"`)
	p.Release("one")
	c.call("status", arguments{"workflow": "w", "waitSeconds": 50}, false, `"finished":true`)
	c.call("status", arguments{"task": 1}, false, `"attempts":[`)
	c.call("status", arguments{"task": 7}, true, "no task 7")
	c.call("logs", arguments{"task": 1}, false, "] 100000\n")
	c.call("logs", arguments{"lines": 60000}, false, "bytes left out")
	c.call("diff", nil, false, "bytes left out")
	c.call("diff", arguments{"stat": true}, false, `"added":100001`)
	if patch := c.call("diff", arguments{"task": 1, "paths": []string{"short"}}, false, "+short"); strings.Contains(patch, "long") {
		t.Errorf("the patch of one path is %.200s", patch)
	}

	const tasks = 1000
	big := "tasks:\n"
	for id := range tasks {
		big += fmt.Sprintf("- {id: %d, title: Task, run: 'true'}\n", id+1)
	}
	p.Workflow("big", big)
	seen := 0
	for more := true; more; {
		answer := c.call("status", arguments{"workflow": "big", "offset": seen}, false, fmt.Sprintf(`{"id":%d,`, seen+1))
		seen += strings.Count(answer, `"title"`)
		if next := c.field(answer, "nextOffset"); next == "" {
			more = false
		} else if next != fmt.Sprint(seen) {
			t.Fatalf("after %d tasks the next offset is %s", seen, next)
		}
	}
	if seen != tasks {
		t.Errorf("the pages have %d tasks", seen)
	}
}

func TestMCPKeepsTheRegisterButCancelsNoRun(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	c := connectMCP(t, p)
	c.call("register_add", arguments{"type": "wish", "title": "Rank"}, true, "todo")
	id := c.field(c.call("register_add", arguments{"type": "todo", "title": "Rank", "description": "$ echo half >half; exit 1"}, false, `"status":"open"`), "id")
	c.call("register_update", arguments{"id": id, "priority": "high"}, false, `"title":"Rank"`)
	c.call("register_show", arguments{"id": id}, false, `"priority":"high"`)
	c.call("register_transition", arguments{"id": id, "action": "close", "text": "Not needed"}, false, `"conclusion":"Not needed"`)
	c.call("register_list", arguments{"statuses": []string{"open"}}, false, `"items":[]`)
	c.call("register_transition", arguments{"id": id, "action": "reopen"}, false, `"status":"open"`)
	c.call("register_list", nil, false, id)

	p.Git("add", "-A")
	p.Git("commit", "-qm", "Add an item")
	p.Exits(3, "cdg", "exec", "run", "--register", id)
	c.call("register_transition", arguments{"id": id, "action": "reject"}, true, "for a person to decide")
	c.call("status", arguments{"item": id}, false, `"reason":"agent-failed"`)
	c.call("diff", arguments{"item": id}, false, "+half")
	c.call("logs", arguments{"item": id}, false, "agent-failed")
}

// Codex passes an MCP server few of its variables, and none of cdg's.
func TestMCPOnlyReadsForARealAgentThatCdgStarted(t *testing.T) {
	script := func(r mockapi.Request) mockapi.Reply {
		prefix := map[mockapi.API]string{mockapi.Claude: "mcp__cdg__", mockapi.Codex: "mcp__cdg."}[r.API]
		return mockapi.Steps(
			mockapi.Call(prefix+"status", arguments{}),
			mockapi.Call(prefix+"submit", arguments{"workflows": []string{"other"}}),
			mockapi.Call(prefix+"register_add", arguments{"type": "todo", "title": "Mine"}),
		)(r)
	}
	withRealAgents(t, "claude codex", script, func(r realRun) {
		r.Exits(0, r.agent, slices.Concat([]string{"mcp", "add", "cdg"}, map[string][]string{"claude": {"-s", "user"}}[r.agent], []string{"--", "cdg", "mcp"})...)
		r.Workflow("w", "tasks: [{id: 1, title: One, prompt: Go, allowEmpty: true}]\n")
		r.Workflow("other", "tasks: [{id: 1, title: One, run: 'true'}]\n")
		for r.Project.Run("cdg", "run", "w").Exit == 3 {
			r.Cdg("task", "approve", "1")
		}
		requests := r.model.Requests()
		results := requests[len(requests)-1].Results
		if len(results) != 3 {
			r.Fatalf("the results are %q", results)
		}
		r.has("the status", results[0], "in-progress")
		r.has("the answer to submit", results[1], "from inside one of its tasks")
		r.has("the answer to register_add", results[2], "from inside one of its tasks")
		if _, err := os.Stat(r.Path("docs")); err == nil || r.Field("phase", "dag", "status", "other") != "planning" {
			r.Error("the agent changed the project")
		}
	})
}
