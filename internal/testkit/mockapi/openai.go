package mockapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// openai is the Responses API.
type openai struct{}

func (openai) parse(body []byte) (Request, error) {
	var in struct {
		Model string
		Input []struct {
			Type, Role      string
			Content, Output content
		}
	}
	err := json.Unmarshal(body, &in)
	r := Request{API: Codex, Model: in.Model}
	for _, item := range in.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			r.Results = append(r.Results, item.Output.text())
		}
		if item.Role == "user" {
			for _, b := range item.Content {
				r.said(b.Text)
			}
		}
	}
	return r, err
}

func (openai) events(reply Reply, id int, _ string) []object {
	function := func(name string, args object) object {
		return object{"type": "function_call", "call_id": fmt.Sprint("call_", id), "name": name, "arguments": encode(args)}
	}
	var item object
	switch reply.kind {
	case write:
		lines := strings.ReplaceAll(strings.TrimSuffix(reply.text, "\n"), "\n", "\n+")
		item = object{
			"type": "custom_tool_call", "call_id": fmt.Sprint("call_", id), "name": "apply_patch",
			"input": "*** Begin Patch\n*** Add File: " + reply.name + "\n+" + lines + "\n*** End Patch\n",
		}
	case run:
		args := object{"cmd": reply.text, "login": false, "yield_time_ms": 30000}
		if reply.escalate {
			args["sandbox_permissions"], args["justification"] = "require_escalated", "scripted request"
		}
		item = function("exec_command", args)
	case ask:
		item = function("request_user_input", reply.questions(object{"id": "q"}))
	case call:
		item = function(reply.name, reply.args)
		if namespace, name, ok := strings.Cut(reply.name, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
	default:
		item = object{
			"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", id),
			"content": []object{{"type": "output_text", "text": reply.text}},
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": fmt.Sprint("resp_", id)}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": fmt.Sprint("resp_", id), "usage": object{
			"input_tokens": InputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
			"output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
		}}},
	}
}

func (openai) failure(reply Reply, header http.Header) object {
	if reply.resetsAt.IsZero() {
		return object{"error": object{"type": "api_error", "message": "scripted failure"}}
	}
	header.Set("X-Codex-Primary-Used-Percent", "100")
	header.Set("X-Codex-Primary-Window-Minutes", "300")
	header.Set("X-Codex-Primary-Reset-At", strconv.FormatInt(reply.resetsAt.Unix(), 10))
	return object{"error": object{"type": "usage_limit_reached", "message": "scripted failure", "resets_at": reply.resetsAt.Unix()}}
}
