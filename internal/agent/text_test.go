package agent

import (
	"context"
	"strings"
	"testing"

	"cdg/internal/agent/catalog"
)

// scripted is an agent that is a shell script. The adapter's arguments are its $1 and on.
func scripted(t testing.TB, protocol catalog.Protocol, script string) *probe {
	a := catalog.Agent{Name: "bot", Protocol: protocol, Command: []string{"sh", "-c", script, "sh"}}
	return newProbe(t, Turn{Agent: a, Dir: t.TempDir()})
}

func TestTextAgentGetsItsPromptAndIsHeard(t *testing.T) {
	p := scripted(t, catalog.Text, `cat >prompt; printf '\033[31mrate limit 429\033[0m\n'; printf working >&2; sleep 60 &`)
	prompt := strings.Repeat("$(date) 日本語\n", 150_000)
	out := p.run(prompt, Succeeded)
	equal(t, "whether the prompt is whole", p.file("prompt") == prompt, true)
	equal(t, "the message", out.Message, "rate limit 429")
	contains(t, "the log", p.log.String(), "rate limit 429\n", "working\n")
	equal(t, "the usage", out.Usage, Usage{})
}

func TestTextAgentEndsByItsExitCode(t *testing.T) {
	scripted(t, catalog.Text, "exit 0").run(strings.Repeat("unread", 1<<20), Succeeded)
	scripted(t, catalog.Text, "exit 75").run("", UsageLimit)
	scripted(t, catalog.Text, "kill -9 $$").run("", Failed)
	out := scripted(t, catalog.Text, "echo no such table >&2; exit 3").run("", Failed)
	equal(t, "the diagnostic", out.Diagnostic, "bot exited with code 3: no such table")
}

func TestTextAgentIsInterrupted(t *testing.T) {
	p := scripted(t, catalog.Text, `trap 'exit 0' TERM; echo started; sleep 60 & wait`)
	ctx, interrupt := context.WithCancel(t.Context())
	p.OnActivity = interrupt
	p.runUntil(ctx, "", Interrupted)
}

func TestAgentThatCannotStartIsNamed(t *testing.T) {
	for _, protocol := range []catalog.Protocol{catalog.Text, catalog.Claude, catalog.Codex, catalog.ACP} {
		p := scripted(t, protocol, "")
		p.Agent.Command = []string{"no-such-program"}
		contains(t, "the diagnostic", p.run("", Failed).Diagnostic, "no-such-program")
	}
}
