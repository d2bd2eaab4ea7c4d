package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cdg/internal/agent/catalog"
	"cdg/internal/plain"
)

// The tests in this file play streams that the real CLIs can't be made to send.

// stream is the least that an agent says in a turn. TEXT stands for the text of a JSON string.
type stream struct {
	opening          []string
	speech           string
	success, failure string // with TEXT before the field that decides
}

func streams() map[catalog.Protocol]stream {
	return map[catalog.Protocol]stream{
		catalog.Claude: {
			opening: []string{`{"type":"system","subtype":"init","claude_code_version":"9.0.0"}`},
			speech:  `{"type":"assistant","message":{"content":[{"type":"text","text":"TEXT"}]}}`,
			success: `{"extra":"TEXT","type":"result","subtype":"success","is_error":false}`,
			failure: `{"extra":"TEXT","type":"result","subtype":"success","is_error":true}`,
		},
		catalog.Codex: {
			opening: []string{
				`{"id":1,"result":{"userAgent":"cdg/9.0.0"}}`, `{"id":2,"result":{"thread":{"id":"S"}}}`, `{"id":3,"result":{}}`,
				`{"method":"turn/started","params":{"threadId":"S","turn":{"id":"U"}}}`,
			},
			speech:  `{"method":"item/completed","params":{"threadId":"S","item":{"type":"agentMessage","text":"TEXT"}}}`,
			success: `{"method":"turn/completed","params":{"threadId":"S","turn":{"extra":"TEXT","status":"completed"}}}`,
			failure: `{"method":"turn/completed","params":{"threadId":"S","turn":{"extra":"TEXT","status":"failed"}}}`,
		},
		catalog.ACP: {
			opening: []string{`{"id":1,"result":{"protocolVersion":1}}`, `{"id":2,"result":{"sessionId":"S"}}`},
			speech:  acpUpdate(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"TEXT"}}`),
			success: `{"id":3,"result":{"extra":"TEXT","stopReason":"end_turn"}}`,
			failure: `{"id":3,"result":{"extra":"TEXT","stopReason":"refusal"}}`,
		},
	}
}

func acpUpdate(update string) string {
	return `{"method":"session/update","params":{"sessionId":"S","update":` + update + `}}`
}

// prints is a shell command that prints lines.
func prints(lines ...string) string {
	var script string
	for _, line := range lines {
		script += `printf '%s\n' ` + plain.ShellQuote(line) + "\n"
	}
	return script
}

func eachStream(t *testing.T, test func(t *testing.T, s stream, agent func(script string) *probe)) {
	for protocol, s := range streams() {
		t.Run(string(protocol), func(t *testing.T) {
			t.Parallel()
			test(t, s, func(script string) *probe { return scripted(t, protocol, prints(s.opening...)+script) })
		})
	}
}

func TestOnlyTheResultDecides(t *testing.T) {
	eachStream(t, func(t *testing.T, s stream, agent func(string) *probe) {
		unknown := prints("", `{"type":"new","subtype":7,"message":[]}`, `{"method":"new","params":[1]}`, acpUpdate(`{"sessionUpdate":"new"}`))
		equal(t, "the message", agent(unknown+prints(s.speech+"\r", s.success)+"exit 1").run("go", Succeeded).Message, "TEXT")
		agent(prints(s.failure, s.success)).run("go", Failed)
		agent(prints(s.speech)).run("go", NoResult)
		agent("printf %s "+plain.ShellQuote(s.success)).run("go", Succeeded)
		agent("printf %s "+plain.ShellQuote(s.success[:30])).run("go", NoResult)
		contains(t, "the diagnostic", agent("echo out of memory >&2; exit 9").run("go", NoResult).Diagnostic, "code 9", "out of memory")
		for _, malformed := range []string{"Welcome!", "[]", `{"a":`} {
			contains(t, "the diagnostic", agent(prints(malformed, s.success)).run("go", Failed).Diagnostic, malformed)
		}
	})
}

func TestNoProcessOutlivesTheTurn(t *testing.T) {
	const child = "mkfifo held; exec 3<>held; sleep 60 & : >started\n"
	eachStream(t, func(t *testing.T, s stream, agent func(string) *probe) {
		for script, want := range map[string]Ending{
			child + prints(s.success):          Succeeded,
			child + prints(s.success) + "wait": Succeeded,
			child:                              NoResult,
			child + prints(s.speech) + "wait":  Interrupted,
		} {
			p := agent(script)
			ctx, interrupt := context.WithCancel(t.Context())
			p.OnActivity = func() {
				if want == Interrupted && p.file("started") != "absent" {
					interrupt()
				}
			}
			p.runUntil(ctx, strings.Repeat("unread", 1<<17), want)
			interrupt()
			// A pipe that no process reads can't be opened this way.
			if _, err := os.OpenFile(filepath.Join(p.Dir, "held"), os.O_WRONLY|syscall.O_NONBLOCK, 0); !errors.Is(err, syscall.ENXIO) {
				t.Errorf("a process is left after %q: %v", script, err)
			}
		}
	})
}

func TestUnrecordedSessionGetsNoPrompt(t *testing.T) {
	eachStream(t, func(t *testing.T, _ stream, agent func(string) *probe) {
		p := agent("cat >input")
		p.OnSession = func(string) error { return errors.New("disk full") }
		contains(t, "the diagnostic", p.run("the prompt", Failed).Diagnostic, "disk full")
		equal(t, "whether it got the prompt", strings.Contains(p.file("input"), "the prompt"), false)
	})
}

func TestUnknownRequestIsRefused(t *testing.T) {
	eachStream(t, func(t *testing.T, s stream, agent func(string) *probe) {
		request := `{"type":"control_request","request_id":"R","request":{"subtype":"new"},"id":"R","method":"new"}`
		p := agent(prints(request, s.success) + "cat >input")
		p.run("go", Succeeded)
		contains(t, "its input", p.file("input"), `"R"`, "does not support")
	})
}

func TestRequestsAreAskedOneAtATimeAndCanBeWithdrawn(t *testing.T) {
	request := func(id string) string {
		return fmt.Sprintf(`{"type":"control_request","request_id":%q,"request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":%[1]q}}}`, id)
	}
	p := scripted(t, catalog.Claude, "read -r prompt\n"+
		prints(request("withdrawn"), request("second"), request("third"), `{"type":"control_cancel_request","request_id":"withdrawn"}`)+
		`read -r a; read -r b; echo "$a$b" >answers`+"\n"+prints(streams()[catalog.Claude].success))
	var order string
	p.Ask = func(ctx context.Context, r Request) Answer {
		order += "(" + r.Detail
		if r.Detail == "withdrawn" {
			<-ctx.Done()
		}
		order += ")"
		return Answer{Allow: r.Detail == "second"}
	}
	out := p.run("go", Succeeded)
	equal(t, "the order", order, "(withdrawn)(second)(third)")
	equal(t, "the denials", strings.Join(out.Denials, ","), "Bash: third")
	contains(t, "the answers", p.file("answers"), `"second","response":{"behavior":"allow"`, `"third","response":{"behavior":"deny"`)
}

func TestOldProgramIsNamed(t *testing.T) {
	for _, p := range []*probe{
		scripted(t, catalog.Claude, prints(`{"type":"system","subtype":"init","claude_code_version":"2.1.9"}`)),
		scripted(t, catalog.Claude, `[ "$1" = --version ] && echo '2.1.9 (Claude Code)'`),
		scripted(t, catalog.Codex, prints(`{"id":1,"result":{"userAgent":"cdg/0.99.1 (Debian 12.0.0)"}}`)),
		scripted(t, catalog.Codex, `[ "$1" = --version ] && echo codex-cli 0.99.1`),
	} {
		contains(t, "the diagnostic", p.run("go", Unsupported).Diagnostic, "too old", MinVersion(p.Agent.Protocol))
	}
	scripted(t, catalog.Codex, `[ "$1" = --version ] && echo codex-cli 1.0.0`).run("go", NoResult)
	scripted(t, catalog.ACP, prints(`{"id":1,"result":{"protocolVersion":2}}`)).run("go", Unsupported)
}

func TestKilledClaudeStillReportsItsTokens(t *testing.T) {
	start := `{"type":"stream_event","event":{"type":"message_start","message":{"usage":{"input_tokens":7,"cache_read_input_tokens":3,"output_tokens":1}}}}`
	delta := `{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":5}}}`
	out := scripted(t, catalog.Claude, prints(start, delta, start, delta)).run("go", NoResult)
	equal(t, "the usage", tokens(out.Usage), [2]int64{20, 10})
	equal(t, "the cost", out.Usage.USD, nil)
}

func TestInteractiveCommands(t *testing.T) {
	for name, want := range map[string]string{
		"claude": "claude --resume S", "codex": "codex resume --cd /w S", "gemini": "gemini --resume S", "opencode": "opencode --session S",
	} {
		a, _ := catalog.Builtin(name)
		args, err := Interactive(a, "S", "/w")
		equal(t, "the command", strings.Join(args, " "), want)
		equal(t, "the error", err, nil)
		if _, err := Interactive(a, "--yolo", "/w"); err == nil {
			t.Errorf("%s takes a flag for a session", name)
		}
	}
	for _, protocol := range []catalog.Protocol{catalog.Text, catalog.ACP} {
		if _, err := Interactive(scripted(t, protocol, "").Agent, "S", "/w"); err == nil {
			t.Errorf("a %s agent from settings has an interface", protocol)
		}
	}
}
