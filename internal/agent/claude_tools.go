package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

const claudeQuestionTool = "AskUserQuestion"

// claudeInput has the arguments of Claude Code's own tools.
type claudeInput struct {
	Command, Content string
	FilePath         string `json:"file_path"`
	Old              string `json:"old_string"`
	New              string `json:"new_string"`
	ReplaceAll       bool   `json:"replace_all"`
	Unsandboxed      bool   `json:"dangerouslyDisableSandbox"`
	Questions        []question
}

func claudeRequest(tool string, input json.RawMessage) Request {
	var in claudeInput
	decodeLoosely(input, &in)
	r := Request{Tool: tool}
	switch {
	case tool == "Bash" && !in.Unsandboxed:
		r.Detail = in.Command
	case tool == "Write":
		r.Detail = describeEdit(in.FilePath, "", in.Content)
	case tool == "Edit" && !in.ReplaceAll:
		r.Detail = strings.TrimSuffix(in.FilePath+"\n"+prefixLines("-", in.Old)+prefixLines("+", in.New), "\n")
	default:
		r.Detail = describeInput(input)
	}
	return r
}

func (c *claude) request(id string, event []byte) error {
	var e struct {
		Request struct {
			Subtype string
			Tool    string `json:"tool_name"`
			Input   json.RawMessage
		}
	}
	if err := json.Unmarshal(event, &e); err != nil {
		return fmt.Errorf("its request: %w", err)
	}
	respond := func(response object) {
		c.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": id, "response": response}})
	}
	switch r := e.Request; {
	case r.Subtype != "can_use_tool":
		c.send(object{"type": "control_response", "response": object{
			"subtype": "error", "request_id": id, "error": "cdg does not support this request",
		}})
	case r.Tool == claudeQuestionTool:
		var in claudeInput
		var raw struct{ Questions json.RawMessage }
		decodeLoosely(r.Input, &in)
		decodeLoosely(r.Input, &raw)
		c.askQuestions(id, in.Questions, func(answers []string, refusal *Answer) {
			if refusal != nil {
				respond(object{"behavior": "deny", "message": refusal.refusal()})
				return
			}
			byQuestion := object{}
			for i, answer := range answers {
				byQuestion[in.Questions[i].Question] = answer
			}
			respond(object{"behavior": "allow", "updatedInput": object{"questions": raw.Questions, "answers": byQuestion}})
		})
	default:
		c.ask(id, claudeRequest(r.Tool, r.Input), func(a Answer) {
			if a.Allow {
				// No updatedInput: our copy of the input may have been cut.
				respond(object{"behavior": "allow"})
			} else {
				respond(object{"behavior": "deny", "message": a.refusal()})
			}
		})
	}
	return nil
}

func (c *claude) logMessage(role string, event []byte) {
	var e struct {
		Subagent string `json:"parent_tool_use_id"`
		Message  struct {
			Model   string
			Content []struct {
				Type, Text, Name string
				Input            json.RawMessage
				IsError          bool `json:"is_error"`
				Content          json.RawMessage
			}
		}
		Result struct{ Stdout, Stderr string } `json:"tool_use_result"`
	}
	decodeLoosely(event, &e)
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			c.logToolUse(block.Name, block.Input)
		case block.Type == "tool_result" && block.IsError:
			var text string
			decodeLoosely(block.Content, &text)
			c.sayOutput(text)
		case block.Type == "tool_result":
			c.sayOutput(e.Result.Stdout)
			c.sayOutput(e.Result.Stderr)
		case block.Type != "text" || role != "assistant":
		case e.Subagent != "" || e.Message.Model == "<synthetic>": // the latter is Claude Code's report of an error
			c.say(block.Text)
		default:
			c.sayMessage(block.Text)
		}
	}
}

func (c *claude) logToolUse(tool string, input json.RawMessage) {
	var in claudeInput
	decodeLoosely(input, &in)
	switch tool {
	case "Bash":
		c.sayCommand(in.Command)
	case claudeQuestionTool: // logged with its answer
	default:
		c.sayTool(tool, cmp.Or(in.FilePath, describeInput(input)))
	}
}
