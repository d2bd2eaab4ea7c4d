package mockapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) parse(body []byte) (Request, error) {
	var in struct {
		Model    string
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &in)
	r := Request{API: Claude, Model: in.Model}
	for _, m := range in.Messages {
		for _, b := range m.Content {
			switch {
			case m.Role != "user":
			case b.Type == "text":
				r.said(b.Text)
			case b.Type == "tool_result":
				r.Results = append(r.Results, b.Content.text())
			}
		}
	}
	return r, err
}

func (anthropic) events(reply Reply, id int, model string) []object {
	start, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.text}, "end_turn"
	if reply.kind != say {
		name, args := reply.name, reply.args
		switch reply.kind {
		case write:
			name, args = "Write", object{"file_path": reply.name, "content": reply.text}
		case run:
			name, args = "Bash", object{"command": reply.text}
		case ask:
			name, args = "AskUserQuestion", reply.questions(object{"multiSelect": false})
		default:
		}
		start = object{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(args)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant", "model": model, "content": []object{},
			"usage": object{"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}},
		{"type": "message_stop"},
	}
}

func (anthropic) failure(reply Reply, header http.Header) object {
	kind := "api_error"
	switch reply.status {
	case http.StatusUnauthorized:
		kind = "authentication_error"
	case http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case 529:
		kind = "overloaded_error"
	}
	if !reply.resetsAt.IsZero() {
		header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		header.Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(reply.resetsAt.Unix(), 10))
	}
	return object{"type": "error", "error": object{"type": kind, "message": "scripted failure"}}
}
