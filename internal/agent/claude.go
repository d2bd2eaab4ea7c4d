package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"cdg/internal/agent/catalog"
	"cdg/internal/proc"
)

// claude drives Claude Code over stream-JSON.
type claude struct {
	*conversation
	session   string
	unread    map[string]bool // a person's messages that it has yet to take up
	finished  bool            // its last result was a success
	busy      bool            // it has said that it is not idle, as when a subagent still works in the background
	errorKind string          // of the last message, if that reported an error
	resetsAt  time.Time
	usage     claudeUsage
}

func newClaude(c *conversation) *claude {
	return &claude{conversation: c, session: cmp.Or(c.turn.Session, uuid.NewString()), unread: map[string]bool{}}
}

func (c *claude) command() proc.Command {
	command := c.turn.command(c.args()...)
	if command.Env == nil {
		command.Env = os.Environ()
	}
	command.Env = append(slices.Clip(command.Env), "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1")
	return command
}

func (c *claude) args() []string {
	args := []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--permission-prompt-tool=stdio",
		"--include-partial-messages", // signs of life during a long answer, and its tokens before the turn ends
	}
	option := func(flag, value string) {
		if value != "" {
			args = append(args, flag+"="+value)
		}
	}
	if c.turn.Session == "" {
		option("--session-id", c.session)
	}
	option("--resume", c.turn.Session)
	option("--model", c.turn.Agent.Model)
	option("--effort", c.turn.Agent.Effort)
	if c.turn.ReadOnly {
		// A mode alone would leave whatever the user's own rules allow.
		return append(args, "--permission-mode=dontAsk", "--tools=Read,Glob,Grep", "--strict-mcp-config")
	}
	option("--permission-mode", catalog.ClaudeMode(c.turn.Agent.Mode))
	return args
}

func (c *claude) begin() {
	if c.recordSession(c.session) {
		c.tell(c.turn.Prompt)
	}
}

func (c *claude) tell(text string) (id string) {
	id = uuid.NewString()
	c.send(object{"type": "user", "uuid": id, "message": object{"role": "user", "content": text}})
	return id
}

func (c *claude) steer(text string) { c.unread[c.tell(text)] = true }

func (c *claude) interrupt() bool {
	c.send(object{"type": "control_request", "request_id": "interrupt", "request": object{"subtype": "interrupt"}})
	return true
}

func (c *claude) handle(event []byte) error {
	var head struct {
		Type, Subtype, State, Error string
		CommandUUID                 string `json:"command_uuid"`
		RequestID                   string `json:"request_id"`
	}
	decodeLoosely(event, &head)
	switch head.Type {
	case "system":
		c.system(head.Subtype, event)
	case "stream_event":
		c.setUsage(c.usage.stream(event))
	case "command_lifecycle":
		if c.unread[head.CommandUUID] && head.State != "queued" {
			delete(c.unread, head.CommandUUID)
			c.finished = c.finished && head.State != "started"
			c.conclude()
		}
	case "assistant", "user":
		c.errorKind = head.Error
		c.logMessage(head.Type, event)
	case "rate_limit_event":
		var e struct {
			Info struct {
				Status   string
				ResetsAt int64
			} `json:"rate_limit_info"`
		}
		decodeLoosely(event, &e)
		c.resetsAt = time.Time{}
		if e.Info.Status == "rejected" && e.Info.ResetsAt > 0 {
			c.resetsAt = time.Unix(e.Info.ResetsAt, 0)
		}
	case "control_request":
		return c.request(head.RequestID, event)
	case "control_cancel_request":
		c.approvals.withdraw(head.RequestID)
	case "result":
		return c.result(event)
	}
	return nil
}

func (c *claude) system(subtype string, event []byte) {
	var e struct {
		Version string `json:"claude_code_version"`
		Attempt int
		State   string
	}
	decodeLoosely(event, &e)
	switch subtype {
	case "init":
		c.checkVersion(e.Version)
	case "session_state_changed":
		c.busy = e.State != "idle"
		c.conclude()
	case "api_retry":
		c.say(fmt.Sprintf("The model's API failed; retry %d.", e.Attempt))
	}
}

// conclude ends a turn that has succeeded, unless another result will follow: for a message that came too late for
// this one, or for a subagent's report.
func (c *claude) conclude() {
	if c.finished && !c.busy && len(c.unread) == 0 {
		c.end(Succeeded, "")
	}
}

func (c *claude) result(event []byte) error {
	var r struct {
		Subtype, Result string
		IsError         *bool `json:"is_error"`
		Errors          []string
		Status          int    `json:"api_error_status"`
		APIError        string `json:"api_error"`
		TerminalReason  string `json:"terminal_reason"`
		StartupFailure  string `json:"startup_failure_reason"`
		Denials         []struct {
			Tool  string          `json:"tool_name"`
			Input json.RawMessage `json:"tool_input"`
		} `json:"permission_denials"`
	}
	if err := json.Unmarshal(event, &r); err != nil {
		return fmt.Errorf("its result: %w", err)
	}
	c.setUsage(c.usage.result(event))
	for _, d := range r.Denials {
		if d.Tool != claudeQuestionTool {
			c.denied(claudeRequest(d.Tool, d.Input))
		}
	}

	cause := cmp.Or(strings.Join(r.Errors, "\n"), r.Result, r.TerminalReason, r.Subtype, "it sent a result with no outcome")
	switch {
	case r.Subtype == "success" && r.IsError != nil && !*r.IsError:
		c.out.Message = cmp.Or(r.Result, c.out.Message)
		c.finished = true
		c.conclude()
	case r.StartupFailure == "resume_target_not_found":
		c.end(NoSession, cause)
	case statusEnding(r.Status) == UsageLimit:
		c.out.ResetsAt = c.resetsAt
		c.end(UsageLimit, cause)
	case r.Status != 0:
		c.end(statusEnding(r.Status), cause)
	case c.errorKind == "authentication_failed":
		c.end(Unauthorized, cause)
	case r.APIError == "connection_failed" || c.errorKind == "server_error":
		c.end(APIError, cause)
	default:
		c.end(Failed, cause)
	}
	return nil
}
