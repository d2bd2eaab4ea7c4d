package mockapi

import (
	"net/http"
	"time"
)

// API is the model API that a request came by.
type API string

// The APIs, named for the CLI that speaks each.
const (
	Claude API = "claude"
	Codex  API = "codex"
	Gemini API = "gemini"
)

// Request is one request for the model's next move.
type Request struct {
	API   API
	Model string
	// Prompts is everything that the user has said in the conversation, oldest first, without what the CLI added.
	Prompts []string
	// Results is the output of each tool call since the latest prompt, so its length is the step that the turn is at.
	Results []string
	// Body is the request as sent, with the system prompt, the tools and the whole conversation.
	Body string
}

// Prompt is the latest thing that the user said.
func (r Request) Prompt() string {
	if len(r.Prompts) == 0 {
		return ""
	}
	return r.Prompts[len(r.Prompts)-1]
}

// Script plays the model. It may be called for several requests at once.
type Script func(Request) Reply

// Steps answers a turn's first request with the first reply, the request after one tool call with the second, and so on.
// Past the end it says "done".
func Steps(replies ...Reply) Script {
	return func(r Request) Reply {
		if len(r.Results) < len(replies) {
			return replies[len(r.Results)]
		}
		return Say("done")
	}
}

// Reply is the model's move. Each API's own form is made from it.
type Reply struct {
	kind     replyKind
	text     string // what is said, written, run or asked
	name     string // a path, or a tool
	args     map[string]any
	options  []string
	escalate bool
	status   int
	resetsAt time.Time
}

type replyKind int

const (
	say replyKind = iota
	write
	run
	call
	ask
	hang
	fail
	cut
)

// Say ends the turn with text.
func Say(text string) Reply { return Reply{kind: say, text: text} }

// Write makes a new file with the CLI's own editing tool. The path may be relative to the agent's folder.
// Codex ends the content with a newline if it has none. To change a file that exists, use Run.
func Write(path, content string) Reply { return Reply{kind: write, name: path, text: content} }

// Run runs a shell command.
func Run(command string) Reply { return Reply{kind: run, text: command} }

// RunAsking is Run, except that Codex asks to leave its sandbox for it. The other CLIs decide from their mode whether to ask.
func RunAsking(command string) Reply { return Reply{kind: run, text: command, escalate: true} }

// Call calls a tool by the name that the CLI gave the model. A tool in one of Codex's namespaces is "namespace.tool".
func Call(tool string, args map[string]any) Reply { return Reply{kind: call, name: tool, args: args} }

// Ask puts a question with two or three options to the user.
func Ask(question string, options ...string) Reply {
	return Reply{kind: ask, text: question, options: options}
}

// Hang sends nothing until the CLI gives up or the test ends.
func Hang() Reply { return Reply{kind: hang} }

// Fail answers with an HTTP error such as 401, 500 or 529.
func Fail(status int) Reply { return Reply{kind: fail, status: status} }

// UsageLimit answers 429 as a subscription does that is used up until resetsAt.
func UsageLimit(resetsAt time.Time) Reply {
	return Reply{kind: fail, status: http.StatusTooManyRequests, resetsAt: resetsAt}
}

// Cut drops the connection in the middle of the answer.
func Cut() Reply { return Reply{kind: cut} }

// questions is the argument that the question tools of all three CLIs take.
func (r Reply) questions(extra object) object {
	options := make([]object, len(r.options))
	for i, label := range r.options {
		options[i] = object{"label": label, "description": label}
	}
	extra["question"], extra["header"], extra["options"] = r.text, "Question", options
	return object{"questions": []object{extra}}
}
