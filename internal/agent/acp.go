package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"cdg/internal/agent/catalog"
	"cdg/internal/proc"
)

// acp drives an agent over the Agent Client Protocol. It uses the SDK's messages but not its connection, which skips
// malformed lines, and gives up at a line of 10 MB or when 1,024 notifications wait.
type acp struct {
	*rpc
	session   sdk.SessionId
	prompting bool     // false while a loaded session is replayed
	unsent    []string // a person's messages, for the next prompt
	// partialTokens is set for an agent that reports only a prompt's last request. Unknown is better than too few.
	partialTokens bool

	speech acpSpeech
	calls  map[sdk.ToolCallId]acpCall
}

// acpSettings is what a new or a loaded session offers.
type acpSettings struct {
	SessionID sdk.SessionId
	Modes     sdk.SessionModeState
	Options   []struct {
		ID       sdk.SessionConfigId
		Category sdk.SessionConfigOptionCategory
		Options  []struct{ Value string }
	} `json:"configOptions"`
}

// offersMode looks in both places where an agent can list its modes.
func (s acpSettings) offersMode(id string) bool {
	for _, option := range s.Options {
		if option.Category == sdk.SessionConfigOptionCategoryMode && slices.Contains(option.Options, struct{ Value string }{id}) {
			return true
		}
	}
	return slices.ContainsFunc(s.Modes.AvailableModes, func(m sdk.SessionMode) bool { return string(m.Id) == id })
}

const acpAuthRequired = -32000

func newACP(c *conversation) *acp {
	return &acp{rpc: newRPC(c), calls: map[sdk.ToolCallId]acpCall{}}
}

func (a *acp) command() proc.Command { return a.turn.command() }

func (a *acp) handle(event []byte) error { return a.dispatch(event, a) }

// refused ends the turn. ACP has no codes for the model's errors; Gemini CLI gives the HTTP status as the code.
func (a *acp) refused(e *rpcError) {
	a.endSpeech()
	if e.Code == acpAuthRequired {
		a.end(Unauthorized, e.String())
	}
	a.end(statusEnding(e.Code), e.String())
}

func (a *acp) begin() {
	request := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "cdg", Version: "1"}}
	call(a.rpc, sdk.AgentMethodInitialize, request, func(r sdk.InitializeResponse) {
		a.partialTokens = r.AgentInfo != nil && r.AgentInfo.Name == "OpenCode"
		switch {
		case r.ProtocolVersion != sdk.ProtocolVersionNumber:
			a.end(Unsupported, fmt.Sprintf("%s speaks version %d of ACP, and cdg speaks version %d",
				a.turn.Agent.Name, r.ProtocolVersion, sdk.ProtocolVersionNumber))
		case a.turn.Session == "":
			call(a.rpc, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: a.turn.Dir, McpServers: []sdk.McpServer{}}, a.opened, a.refused)
		case r.AgentCapabilities.LoadSession:
			a.load()
		default:
			a.end(NoSession, a.turn.Agent.Name+" cannot load an earlier session")
		}
	}, a.refused)
}

func (a *acp) load() {
	request := sdk.LoadSessionRequest{SessionId: sdk.SessionId(a.turn.Session), Cwd: a.turn.Dir, McpServers: []sdk.McpServer{}}
	call(a.rpc, sdk.AgentMethodSessionLoad, request, func(s acpSettings) {
		s.SessionID = request.SessionId
		a.opened(s)
	}, func(e *rpcError) {
		// Agents don't agree on the code for an unknown session.
		if e.Code != acpAuthRequired {
			a.end(NoSession, e.String())
		}
		a.refused(e)
	})
}

type acpChange struct {
	what, method string
	params       any
}

func (a *acp) opened(s acpSettings) {
	a.session = s.SessionID
	if !a.recordSession(string(a.session)) {
		return
	}
	var changes []acpChange
	change := func(category sdk.SessionConfigOptionCategory, value, method string, params any) {
		if value == "" {
			return
		}
		for _, option := range s.Options {
			if option.Category == category {
				method = sdk.AgentMethodSessionSetConfigOption
				params = sdk.SetSessionConfigOptionValueId{SessionId: a.session, ConfigId: option.ID, Value: sdk.SessionConfigValueId(value)}
			}
		}
		if method == "" {
			a.say(fmt.Sprintf("%s has no setting for effort, so %q is not used.", a.turn.Agent.Name, value))
			return
		}
		changes = append(changes, acpChange{fmt.Sprintf("%s %q", category, value), method, params})
	}
	mode, model := a.agentMode(s), a.turn.Agent.Model
	change(sdk.SessionConfigOptionCategoryMode, mode, sdk.AgentMethodSessionSetMode,
		sdk.SetSessionModeRequest{SessionId: a.session, ModeId: sdk.SessionModeId(mode)})
	change(sdk.SessionConfigOptionCategoryModel, model, "session/set_model", object{"sessionId": a.session, "modelId": model})
	change(sdk.SessionConfigOptionCategoryThoughtLevel, a.turn.Agent.Effort, "", nil)
	a.configure(changes)
}

// agentMode is the agent's own mode to select, if any.
func (a *acp) agentMode(s acpSettings) string {
	mode := a.turn.Agent.Mode
	switch {
	case a.turn.ReadOnly && s.offersMode("plan"):
		return "plan"
	case a.turn.ReadOnly || mode == catalog.AcceptEdits || mode == catalog.Yolo:
		return "" // cdg answers the requests accordingly
	}
	return mode
}

func (a *acp) configure(changes []acpChange) {
	if len(changes) == 0 {
		a.prompt(a.turn.Prompt)
		return
	}
	next := changes[0]
	call(a.rpc, next.method, next.params, func(struct{}) { a.configure(changes[1:]) }, func(e *rpcError) {
		a.end(Failed, fmt.Sprintf("cannot give %s the %s: %s", a.turn.Agent.Name, next.what, e))
	})
}

func (a *acp) prompt(text string) {
	a.prompting = true
	request := sdk.PromptRequest{SessionId: a.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}}
	call(a.rpc, sdk.AgentMethodSessionPrompt, request, func(r sdk.PromptResponse) {
		a.endSpeech()
		if r.Usage != nil && !a.partialTokens {
			a.setUsage(a.out.Usage.Plus(acpUsage(r.Usage)))
		}
		switch unsent := a.unsent; {
		case r.StopReason != sdk.StopReasonEndTurn:
			a.end(Failed, fmt.Sprintf("%s stopped early: %s", a.turn.Agent.Name, r.StopReason))
		case len(unsent) > 0:
			a.unsent = nil
			a.prompt(strings.Join(unsent, "\n\n"))
		default:
			a.end(Succeeded, "")
		}
	}, a.refused)
}

func acpUsage(u *sdk.Usage) Usage {
	input, output := &u.InputTokens, sum(&u.OutputTokens, u.ThoughtTokens)
	// Some agents count cached tokens as input already. Their total gives them away.
	if all := sum(input, sum(u.CachedReadTokens, u.CachedWriteTokens)); *all+u.OutputTokens <= u.TotalTokens {
		input = all
	}
	return Usage{InputTokens: input, OutputTokens: output}
}

func (a *acp) steer(text string) { a.unsent = append(a.unsent, text) }

// interrupt sends no session/cancel: Gemini CLI answers that by forgetting the prompt and all that it did for it.
func (a *acp) interrupt() bool {
	a.endSpeech()
	return false
}

func (a *acp) notified(method string, params json.RawMessage) error {
	if method != sdk.ClientMethodSessionUpdate || !a.prompting {
		return nil
	}
	var p struct {
		Update struct {
			SessionUpdate string
			Content       struct{ Text string }
			Cost          sdk.Cost
		}
	}
	decodeLoosely(params, &p)
	switch u := p.Update; u.SessionUpdate {
	case "agent_message_chunk":
		a.speak(u.Content.Text)
	case "tool_call", "tool_call_update":
		var raw struct{ Update json.RawMessage }
		decodeLoosely(params, &raw)
		a.logCall(raw.Update)
	case "usage_update":
		if u.Cost.Currency == "USD" {
			a.countCost(u.Cost.Amount)
		}
	}
	return nil
}

// countCost takes the cost of the whole session so far.
func (a *acp) countCost(cost float64) {
	if spent := a.turn.Spent.USD; spent != nil && *spent <= cost {
		cost -= *spent
	}
	usage := a.out.Usage
	usage.USD = &cost
	a.setUsage(usage)
}
