package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"cdg/internal/agent/catalog"
	"cdg/internal/proc"
)

// codex drives Codex through its app-server.
type codex struct {
	*rpc
	thread string
	active string // the id of Codex's turn, while one runs

	unsent    []string        // a person's messages that no turn has taken
	steering  int             // messages whose delivery is not yet confirmed
	questions int             // asked in passing, and not yet answered
	subagents map[string]bool // the threads of those that are working
	finished  bool            // Codex's last turn succeeded

	edits    map[string]string // by item, since a request to approve an edit doesn't hold it
	totals   map[string]int64  // each thread's tokens, as last reported
	resetsAt time.Time
}

func newCodex(c *conversation) *codex {
	return &codex{rpc: newRPC(c), subagents: map[string]bool{}, edits: map[string]string{}, totals: map[string]int64{}}
}

func (c *codex) command() proc.Command { return c.turn.command("app-server") }

func (c *codex) handle(event []byte) error { return c.dispatch(event, c) }

func (c *codex) refused(e *rpcError) { c.end(Failed, e.String()) }

func (c *codex) begin() {
	// Without the experimental fields, a request for approval doesn't name the permissions that it would grant.
	params := object{"clientInfo": object{"name": "cdg", "version": "1"}, "capabilities": object{"experimentalApi": true}}
	call(c.rpc, "initialize", params, func(r struct{ UserAgent string }) {
		if c.checkVersion(r.UserAgent) {
			c.notify("initialized", object{})
			c.openThread()
		}
	}, c.refused)
}

func (c *codex) openThread() {
	// A new thread gets no cwd. It works in the server's folder all the same, and with one, Codex would mark the
	// project as trusted in the user's config.toml.
	method, params := "thread/start", c.threadSettings()
	if c.turn.Session != "" {
		method, params["threadId"], params["cwd"], params["excludeTurns"] = "thread/resume", c.turn.Session, c.turn.Dir, true
	}
	call(c.rpc, method, params, func(r struct{ Thread struct{ ID string } }) {
		c.thread = r.Thread.ID
		if c.recordSession(c.thread) {
			c.prompt(c.turn.Prompt)
		}
	}, func(e *rpcError) {
		// A bad configuration and a thread in use have the same code.
		if strings.HasPrefix(e.Message, "no rollout found") || strings.HasPrefix(e.Message, "invalid session id") {
			c.end(NoSession, e.Message)
		}
		c.refused(e)
	})
}

func (c *codex) threadSettings() object {
	mode, _ := catalog.ParseCodexMode(c.turn.Agent.Mode) // Run has checked it
	if c.turn.ReadOnly {
		mode = catalog.CodexMode{Approval: "never", Sandbox: "read-only"}
	}
	config := object{}
	settings := object{"config": config}
	set := func(in object, key, value string) {
		if value != "" {
			in[key] = value
		}
	}
	set(settings, "approvalPolicy", mode.Approval)
	set(settings, "sandbox", mode.Sandbox)
	set(settings, "approvalsReviewer", mode.Reviewer)
	set(settings, "model", c.turn.Agent.Model)
	set(config, "model_reasoning_effort", c.turn.Agent.Effort)
	set(config, "web_search", map[string]string{"true": "live", "false": "disabled"}[mode.Search])
	if mode.Network != "" {
		config["sandbox_workspace_write.network_access"] = mode.Network == "true"
	}
	return settings
}

// codexMaxInput is the most that Codex takes as a turn's input. It counts characters, of which there are no more than bytes.
const codexMaxInput = 1 << 20

// prompt puts the start of a prompt that is too long into the conversation as a message of its own.
func (c *codex) prompt(text string) {
	if len(text) <= codexMaxInput {
		c.startTurn(text)
		return
	}
	at := len(text) - codexMaxInput/2
	if line := strings.IndexByte(text[at:len(text)-1], '\n'); line >= 0 {
		at += line + 1
	}
	for at < len(text)-1 && !utf8.RuneStart(text[at]) {
		at++
	}
	start := object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": text[:at]}}}
	params := object{"threadId": c.thread, "items": []object{start}}
	call(c.rpc, "thread/inject_items", params, func(struct{}) { c.startTurn(text[at:]) }, c.refused)
}

func codexInput(texts ...string) []object {
	input := make([]object, len(texts))
	for i, text := range texts {
		input[i] = object{"type": "text", "text": text}
	}
	return input
}

func (c *codex) startTurn(texts ...string) {
	c.finished = false
	call(c.rpc, "turn/start", object{"threadId": c.thread, "input": codexInput(texts...)}, func(struct{}) {}, c.refused)
}

func (c *codex) steer(text string) {
	if c.active == "" {
		c.unsent = append(c.unsent, text)
		c.conclude()
		return
	}
	c.steering++
	params := object{"threadId": c.thread, "expectedTurnId": c.active, "input": codexInput(text)}
	call(c.rpc, "turn/steer", params, func(struct{}) {
		c.steering--
		c.conclude()
	}, func(*rpcError) {
		c.steering--
		c.unsent = append(c.unsent, text)
		c.conclude()
	})
}

// conclude ends a turn that has succeeded, once nothing is open. A message that came too late for it starts another.
func (c *codex) conclude() {
	switch {
	case !c.finished || !c.approvals.closed && c.steering+c.questions+len(c.subagents) > 0:
	case len(c.unsent) > 0:
		c.startTurn(c.unsent...)
		c.unsent = nil
	default:
		c.end(Succeeded, "")
	}
}

func (c *codex) interrupt() bool {
	// Nothing that is under way may go on to start a turn.
	clear(c.pending)
	c.unsent = nil
	if c.active == "" {
		return false
	}
	call(c.rpc, "turn/interrupt", object{"threadId": c.thread, "turnId": c.active}, func(struct{}) {}, c.refused)
	return true
}

func (c *codex) notified(method string, params json.RawMessage) error {
	var p struct {
		ThreadID  string
		RequestID json.RawMessage
		Turn      struct{ ID string }
		Error     struct{ Message string }
		WillRetry bool
	}
	decodeLoosely(params, &p)
	own := p.ThreadID == c.thread && c.thread != "" // subagents have threads of their own
	switch method {
	case "turn/started":
		if !own {
			remember(c.subagents, p.ThreadID, true)
			break
		}
		unsent := c.unsent
		c.active, c.unsent, c.finished = p.Turn.ID, nil, false
		for _, text := range unsent {
			c.steer(text)
		}
	case "turn/completed":
		if own {
			return c.completed(params)
		}
		delete(c.subagents, p.ThreadID)
		c.conclude()
	case "item/started":
		c.itemStarted(params)
	case "item/completed":
		c.itemCompleted(params, own)
	case "serverRequest/resolved":
		c.approvals.withdraw(string(p.RequestID))
	case "thread/tokenUsage/updated":
		c.countTokens(params, own)
	case "account/rateLimits/updated":
		c.noteLimits(params)
	case "error":
		if p.WillRetry {
			c.say(p.Error.Message)
		}
	}
	return nil
}

func (c *codex) completed(params json.RawMessage) error {
	var p struct {
		Turn struct {
			Status string
			Error  struct {
				Message        string
				CodexErrorInfo json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(params, &p); err != nil {
		return fmt.Errorf("the end of its turn: %w", err)
	}
	c.active = ""
	if p.Turn.Status == "completed" {
		c.finished = true
		c.conclude()
		return nil
	}
	ending := codexEnding(p.Turn.Error.CodexErrorInfo, p.Turn.Error.Message)
	if ending == UsageLimit {
		c.out.ResetsAt = c.resetsAt
	}
	c.end(ending, cmp.Or(p.Turn.Error.Message, fmt.Sprintf("its turn ended as %q", p.Turn.Status)))
	return nil
}

// codexEnding reads a codexErrorInfo, which is a name, or an object whose one key is the name. Two errors have no name
// of their own, and are known by how Codex words them.
func codexEnding(info json.RawMessage, message string) Ending {
	var name string
	var detailed map[string]struct{ HTTPStatusCode int }
	decodeLoosely(info, &name)
	decodeLoosely(info, &detailed)
	for key, detail := range detailed {
		if name = key; detail.HTTPStatusCode >= 400 {
			return statusEnding(detail.HTTPStatusCode)
		}
	}
	switch name {
	case "usageLimitExceeded", "rateLimitExceeded":
		return UsageLimit
	case "unauthorized":
		return Unauthorized
	case "serverOverloaded", "internalServerError", "flexUnavailable", "httpConnectionFailed",
		"responseStreamConnectionFailed", "responseStreamDisconnected", "responseTooManyFailedAttempts":
		return APIError
	}
	switch {
	case strings.HasPrefix(message, "stream disconnected before completion"):
		return APIError
	case strings.HasPrefix(message, "Missing environment variable"):
		return Unauthorized
	}
	return Failed
}
