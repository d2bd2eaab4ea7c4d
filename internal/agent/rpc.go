package agent

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// rpc is the client's side of JSON-RPC, which Codex and ACP share. It has no goroutine or queue of its own, so
// messages are handled in their order, and an agent that writes faster than the log is made to wait.
type rpc struct {
	*conversation
	lastID  int
	pending map[string]func(result json.RawMessage, failure *rpcError) error
}

type rpcError struct {
	Code    int
	Message string
	Data    json.RawMessage
}

func (e *rpcError) String() string {
	if details := describeInput(e.Data); details != "" {
		return e.Message + " (" + details + ")"
	}
	return e.Message
}

const rpcMethodNotFound = -32601

// rpcPeer takes what the agent sends of its own accord.
type rpcPeer interface {
	notified(method string, params json.RawMessage) error
	// requested answers now or later, with reply or unsupported.
	requested(id json.RawMessage, method string, params json.RawMessage) error
}

func newRPC(c *conversation) *rpc {
	return &rpc{conversation: c, pending: map[string]func(json.RawMessage, *rpcError) error{}}
}

// call sends a request. One of the two functions gets the response.
func call[T any](r *rpc, method string, params any, onResult func(T), onError func(*rpcError)) {
	r.lastID++
	r.pending[strconv.Itoa(r.lastID)] = func(data json.RawMessage, failure *rpcError) error {
		if failure != nil {
			onError(failure)
			return nil
		}
		var result T
		if err := json.Unmarshal(data, &result); err != nil {
			return fmt.Errorf("the result of %s: %w", method, err)
		}
		onResult(result)
		return nil
	}
	r.send(object{"jsonrpc": "2.0", "id": r.lastID, "method": method, "params": params})
}

func (r *rpc) notify(method string, params any) {
	r.send(object{"jsonrpc": "2.0", "method": method, "params": params})
}

func (r *rpc) reply(id json.RawMessage, result any) {
	r.send(object{"jsonrpc": "2.0", "id": id, "result": result})
}

// unsupported answers an unknown request, on which the agent would otherwise wait for ever.
func (r *rpc) unsupported(id json.RawMessage) {
	r.send(object{"jsonrpc": "2.0", "id": id, "error": object{"code": rpcMethodNotFound, "message": "cdg does not support this request"}})
}

func (r *rpc) dispatch(event []byte, peer rpcPeer) error {
	var m struct {
		ID, Params, Result json.RawMessage
		Method             string
		Error              *rpcError
	}
	if err := json.Unmarshal(event, &m); err != nil {
		return err
	}
	hasID := m.ID != nil && string(m.ID) != "null"
	switch done := r.pending[string(m.ID)]; {
	case m.Method != "" && hasID:
		return peer.requested(m.ID, m.Method, m.Params)
	case m.Method != "":
		return peer.notified(m.Method, m.Params)
	case done != nil:
		delete(r.pending, string(m.ID))
		return done(m.Result, m.Error)
	case m.Error != nil && !hasID:
		r.end(Failed, fmt.Sprintf("%s could not read a request: %s", r.turn.Agent.Name, m.Error))
	}
	return nil
}
