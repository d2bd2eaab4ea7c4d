package mockapi

import (
	"encoding/json"
	"net/http"
)

// google is the Gemini API, which names the model in the path.
type google struct{ model string }

func (g google) parse(body []byte) (Request, error) {
	var in struct {
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct{ Response json.RawMessage }
			}
		}
	}
	err := json.Unmarshal(body, &in)
	r := Request{API: Gemini, Model: g.model}
	for _, c := range in.Contents {
		for _, part := range c.Parts {
			switch {
			case part.FunctionResponse != nil:
				r.Results = append(r.Results, string(part.FunctionResponse.Response))
			case c.Role == "user":
				r.said(part.Text)
			}
		}
	}
	return r, err
}

func (google) events(reply Reply, _ int, _ string) []object {
	function := func(name string, args object) object {
		return object{"functionCall": object{"name": name, "args": args}}
	}
	var part object
	switch reply.kind {
	case write:
		part = function("write_file", object{"file_path": reply.name, "content": reply.text})
	case run:
		part = function("run_shell_command", object{"command": reply.text})
	case ask:
		part = function("ask_user", reply.questions(object{"type": "choice"}))
	case call:
		part = function(reply.name, reply.args)
	default:
		part = object{"text": reply.text}
	}
	return []object{
		{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}},
		{
			"candidates": []object{{"content": object{"role": "model", "parts": []object{{"text": ""}}}, "finishReason": "STOP"}},
			"usageMetadata": object{
				"promptTokenCount": InputTokens, "cachedContentTokenCount": CachedTokens,
				"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
			},
		},
	}
}

func (google) failure(reply Reply, _ http.Header) object {
	failure := object{"code": reply.status, "message": "scripted failure"}
	if !reply.resetsAt.IsZero() {
		failure["details"] = []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "RequestsPerDay"}},
		}}
	}
	return object{"error": failure}
}
