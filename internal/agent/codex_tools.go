package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// codexItem is something that Codex said or did.
type codexItem struct {
	Type, ID, Status          string
	Text                      string
	Command, AggregatedOutput string
	ExitCode                  int
	Server, Tool, Query       string
	Arguments                 json.RawMessage
	Questions                 []struct {
		Title   string
		Options []string
	}
	Changes []struct {
		Path, Diff string
		Kind       struct {
			Type     string
			MovePath string `json:"move_path"`
		}
	}
}

func (item codexItem) describeEdit() string {
	var edits []string
	for _, change := range item.Changes {
		switch path := change.Path; change.Kind.Type {
		case "add":
			edits = append(edits, describeEdit(path, "", change.Diff))
		case "delete":
			edits = append(edits, describeEdit(path+" (deleted)", change.Diff, ""))
		default:
			if change.Kind.MovePath != "" {
				path += " -> " + change.Kind.MovePath
			}
			edits = append(edits, path+"\n"+strings.TrimSuffix(change.Diff, "\n"))
		}
	}
	return strings.Join(edits, "\n")
}

func (c *codex) itemStarted(params json.RawMessage) {
	var p struct{ Item codexItem }
	decodeLoosely(params, &p)
	switch item := p.Item; item.Type {
	case "commandExecution":
		c.sayCommand(item.Command)
	case "fileChange":
		remember(c.edits, item.ID, item.describeEdit())
		for _, change := range item.Changes {
			c.sayTool(cmp.Or(map[string]string{"add": "Write", "delete": "Delete"}[change.Kind.Type], "Edit"), change.Path)
		}
	case "mcpToolCall":
		c.sayTool(item.Server+"."+item.Tool, describeInput(item.Arguments))
	}
}

func (c *codex) itemCompleted(params json.RawMessage, own bool) {
	var p struct{ Item codexItem }
	decodeLoosely(params, &p)
	item := p.Item
	declined := item.Status == "declined" // by a person, the automatic reviewer or a rule
	switch item.Type {
	case "agentMessage":
		switch {
		case !own:
			c.say(item.Text)
		case len(item.Questions) == 0:
			c.sayMessage(item.Text)
		default:
			c.askInPassing(item)
		}
	case "commandExecution":
		c.sayOutput(item.AggregatedOutput)
		if declined {
			c.denied(Request{Tool: "command", Detail: item.Command})
		} else if item.ExitCode != 0 {
			c.sayOutput(fmt.Sprint("Exit code ", item.ExitCode))
		}
	case "fileChange":
		delete(c.edits, item.ID)
		if declined {
			c.denied(Request{Tool: "edit", Detail: item.describeEdit()})
		} else if item.Status == "failed" {
			c.sayOutput("The edit failed.")
		}
	case "webSearch":
		c.sayTool("Search", item.Query)
	}
}

// askInPassing takes questions for which Codex doesn't stop. It expects each answer as a message.
func (c *codex) askInPassing(item codexItem) {
	for _, q := range item.Questions {
		c.questions++
		c.ask(item.ID, Request{Question: true, Detail: q.Title, Options: q.Options}, func(a Answer) {
			c.questions--
			c.steer(a.toQuestion() + "\n\nThat is in reply to: " + q.Title)
		})
	}
}

func (c *codex) requested(id json.RawMessage, method string, params json.RawMessage) error {
	var p struct {
		ItemID, Command, Reason string
		Permissions             json.RawMessage
		AdditionalPermissions   json.RawMessage
		NetworkApprovalContext  json.RawMessage
		Questions               []question
		ServerName, Message     string
	}
	decodeLoosely(params, &p)
	decide := func(r Request, yes, no object) {
		c.ask(string(id), r, func(a Answer) {
			if a.Allow {
				c.reply(id, yes)
				return
			}
			// A decision has no room for a reason.
			if a.Text != "" {
				c.steer(a.refusal())
			}
			c.reply(id, no)
		})
	}
	accept, decline := object{"decision": "accept"}, object{"decision": "decline"}
	switch method {
	case "item/commandExecution/requestApproval":
		detail := p.Command
		for _, grant := range []json.RawMessage{p.NetworkApprovalContext, p.AdditionalPermissions} {
			detail = strings.TrimSpace(detail + "\n" + describeInput(grant))
		}
		decide(Request{Tool: "command", Detail: cmp.Or(detail, p.Reason)}, accept, decline)
	case "item/fileChange/requestApproval":
		decide(Request{Tool: "edit", Detail: cmp.Or(c.edits[p.ItemID], p.Reason)}, accept, decline)
	case "item/permissions/requestApproval":
		decide(Request{Tool: "permissions", Detail: describeInput(p.Permissions)},
			object{"permissions": p.Permissions, "scope": "turn"}, object{"permissions": object{}, "scope": "turn"})
	case "mcpServer/elicitation/request":
		decide(Request{Tool: p.ServerName, Detail: p.Message}, object{"action": "accept", "content": object{}}, object{"action": "decline"})
	case "item/tool/requestUserInput":
		c.askQuestions(string(id), p.Questions, func(answers []string, refusal *Answer) {
			if refusal != nil {
				answers = append(answers, refusal.refusal())
			}
			byID := object{}
			for i, answer := range answers {
				byID[p.Questions[i].ID] = object{"answers": []string{answer}}
			}
			c.reply(id, object{"answers": byID})
		})
	default:
		c.unsupported(id)
	}
	return nil
}

// watchMountPoints returns a function that removes the empty folders and files over which Codex's sandbox mounts what
// it protects. Codex leaves them in dir when it is ended during a command.
func watchMountPoints(dir string) (remove func()) {
	var absent []string
	for _, name := range []string{".agents", ".aws", ".codex", ".git"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			absent = append(absent, filepath.Join(dir, name))
		}
	}
	return func() {
		for _, path := range absent {
			if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Size() == 0) {
				_ = os.Remove(path) // fails for a folder that has anything in it
			}
		}
	}
}
