package agent

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"cdg/internal/agent/catalog"
	"cdg/internal/proc"
	"cdg/internal/testkit/mockapi"
	"cdg/internal/testkit/tools"
)

// The tests in this file drive the real CLIs. Only the model is a mock.

func forEach(t *testing.T, names string, test func(t *testing.T, name string)) {
	t.Parallel()
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

const allReal = "claude codex gemini"

func realAgent(t *testing.T, name string, script mockapi.Script) (*probe, *mockapi.Server) {
	tools.Need(t, name)
	server := mockapi.Start(t, script)
	a, _ := catalog.Builtin(name)
	a.Mode = catalog.EditMode(a.Protocol)
	return newProbe(t, Turn{Agent: a, Dir: t.TempDir(), Env: server.Env()}), server
}

func lastRequest(s *mockapi.Server) mockapi.Request {
	requests := s.Requests()
	return requests[len(requests)-1]
}

func entries(t *testing.T, dir string) string {
	list, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range list {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func TestRealAgentEditsAndResumesWithExactUsage(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		p, server := realAgent(t, name, func(r mockapi.Request) mockapi.Reply {
			return mockapi.Steps(mockapi.Write(r.Prompt()+".txt", "hello\n"), mockapi.Say("No 429 or rate limit in "+r.Prompt()))(r)
		})
		// Only a repository would be marked as trusted.
		if exit, err := proc.Run(t.Context(), proc.Command{Args: []string{"git", "init"}, Dir: p.Dir, Env: p.Env}, nil, nil, nil); exit != 0 {
			t.Fatal("git init failed:", exit, err)
		}
		config := filepath.Join(server.Home, ".codex", "config.toml")
		before, _ := os.ReadFile(config)

		first := p.run("first", Succeeded)
		equal(t, "the file", p.file("first.txt"), "hello\n")
		equal(t, "the message", first.Message, "No 429 or rate limit in first")
		equal(t, "the number of denials", len(first.Denials), 0)
		contains(t, "the log", p.log.String(), "first.txt", first.Message)

		p.Session, p.Spent = p.session, first.Usage
		second := p.run("second", Succeeded)
		equal(t, "the session", p.session, p.Session)
		equal(t, "the folder", entries(t, p.Dir), ".git first.txt second.txt")
		equal(t, "the conversation", strings.Join(lastRequest(server).Prompts, ","), "first,second")
		equal(t, "the first message's count in the log", strings.Count(p.log.String(), first.Message), 1)

		input, output := server.Served()
		equal(t, "the first turn's usage", tokens(first.Usage), [2]int64{input / 2, output / 2})
		equal(t, "the second turn's usage", tokens(second.Usage), [2]int64{input / 2, output / 2})
		equal(t, "the last usage reported", tokens(p.reported), tokens(second.Usage))
		equal(t, "whether the cost is known", second.Usage.USD != nil, name == "claude")
		if first.Usage.USD != nil && second.Usage.USD != nil && (*first.Usage.USD <= 0 || math.Abs(*first.Usage.USD-*second.Usage.USD) > 1e-12) {
			t.Errorf("two equal turns cost %v and %v", *first.Usage.USD, *second.Usage.USD)
		}
		after, _ := os.ReadFile(config)
		equal(t, "Codex's configuration", string(after), string(before))
	})
}

func TestRealAgentAsksAndObeys(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		p, server := realAgent(t, name, mockapi.Steps(
			mockapi.RunAsking("touch approved"), mockapi.RunAsking("touch denied"),
			mockapi.Write("approved.txt", "one\n"), mockapi.Write("denied.txt", "two\n")))
		p.Agent.Mode = map[string]string{"claude": "askForPermissions", "codex": "sandbox=read-only,ask-for-approval=on-request"}[name]
		p.Ask = func(_ context.Context, r Request) Answer {
			p.requests = append(p.requests, r)
			if strings.Contains(r.Detail, "approved") {
				return Answer{Allow: true}
			}
			return Answer{Text: "not today"}
		}
		out := p.run("go", Succeeded)

		equal(t, "the folder", entries(t, p.Dir), "approved approved.txt")
		if len(p.requests) != 4 || len(out.Denials) != 2 {
			t.Fatalf("requests: %+v\ndenials: %q", p.requests, out.Denials)
		}
		contains(t, "the request to run", p.requests[0].Detail, "touch approved")
		contains(t, "the request to edit", p.requests[2].Detail, "approved.txt\n+one")
		contains(t, "the denials", strings.Join(out.Denials, "\n"), "touch denied", "denied.txt")
		if name != "gemini" { // ACP can't carry a reason
			contains(t, "what the model was told", lastRequest(server).Results[1], "not today")
		}
	})
}

func TestRealAgentIsDeniedWhenNobodyListens(t *testing.T) {
	forEach(t, "claude codex", func(t *testing.T, name string) {
		p, _ := realAgent(t, name, mockapi.Steps(mockapi.RunAsking("sh -c 'touch made'")))
		p.Turn = Turn{Agent: p.Agent, Dir: p.Dir, Env: p.Env}
		out := p.run("go", Succeeded)
		equal(t, "the folder", entries(t, p.Dir), "")
		contains(t, "the denials", strings.Join(out.Denials, "\n"), "touch made")
	})
}

func TestRealAgentOnlyReads(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		read := map[string]mockapi.Reply{
			"claude": mockapi.Call("Grep", map[string]any{"pattern": "marmalade", "output_mode": "content"}),
			"codex":  mockapi.Run("cat notes"),
			"gemini": mockapi.Call("read_file", map[string]any{"file_path": "notes"}),
		}[name]
		p, server := realAgent(t, name, mockapi.Steps(read, mockapi.Write("a", "x"), mockapi.RunAsking("touch b")))
		if err := os.WriteFile(filepath.Join(p.Dir, "notes"), []byte("orange marmalade\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		p.Agent.Mode, p.ReadOnly = catalog.Yolo, true
		p.answer(Answer{Allow: true})
		p.run("go", Succeeded)
		contains(t, "what it read", lastRequest(server).Results[0], "orange marmalade")
		equal(t, "the folder", entries(t, p.Dir), "notes")
		equal(t, "the number of requests", len(p.requests), 0)
	})
}

func TestRealAgentAsksAQuestion(t *testing.T) {
	forEach(t, "claude codex", func(t *testing.T, name string) {
		p, server := realAgent(t, name, mockapi.Steps(mockapi.Ask("Which port?", "80", "443"), mockapi.Ask("Sure?", "yes", "no")))
		p.Ask = func(_ context.Context, r Request) Answer {
			p.requests = append(p.requests, r)
			return []Answer{{Allow: true, Text: "8080"}, {Text: "decide alone"}}[len(p.requests)-1]
		}
		out := p.run("go", Succeeded)
		if len(p.requests) != 2 || !p.requests[0].Question || p.requests[0].Detail != "Which port?" ||
			!slices.Equal(p.requests[0].Options, []string{"80", "443"}) {
			t.Fatalf("requests: %+v", p.requests)
		}
		contains(t, "the answer", lastRequest(server).Results[0], "8080")
		contains(t, "the refusal", lastRequest(server).Results[1], "decide alone")
		equal(t, "the number of denials", len(out.Denials), 0)
	})
}

func TestRealAgentTakesAMessageSentDuringItsLastAnswer(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		messages := make(chan string)
		p, server := realAgent(t, name, func(r mockapi.Request) mockapi.Reply {
			if r.Prompt() == "go" {
				messages <- "one more thing"
				return mockapi.Say("finished")
			}
			return mockapi.Say("heard")
		})
		p.Messages = messages
		out := p.run("go", Succeeded)
		equal(t, "the message", out.Message, "heard")
		contains(t, "the last prompt", lastRequest(server).Prompt(), "one more thing")
		if input, output := server.Served(); name != "codex" { // it drops the request that the message overtakes
			equal(t, "the usage", tokens(out.Usage), [2]int64{input, output})
		}
	})
}

func TestRealCodexWaitsForTheAnswerToAQuestionInPassing(t *testing.T) {
	t.Parallel()
	question := map[string]any{"questions": []any{map[string]any{"title": "Which port?", "options": []string{"80", "443"}}}}
	p, server := realAgent(t, "codex", func(r mockapi.Request) mockapi.Reply {
		if r.Prompt() != "go" {
			return mockapi.Say("thanks")
		}
		return mockapi.Steps(mockapi.Call("request_user_input_async", question), mockapi.Say("meanwhile"))(r)
	})
	wentOn := make(chan struct{})
	p.OnText = func(text string) {
		if text == "meanwhile" {
			close(wentOn)
		}
	}
	p.Ask = func(_ context.Context, r Request) Answer {
		<-wentOn
		return Answer{Allow: true, Text: r.Options[1]}
	}
	equal(t, "the message", p.run("go", Succeeded).Message, "thanks")
	contains(t, "the answer", lastRequest(server).Prompt(), "443", "Which port?")
}

func TestRealAgentIsNotDoneWhileASubagentWorks(t *testing.T) {
	forEach(t, "claude codex", func(t *testing.T, name string) {
		spawn := mockapi.Call("Agent", map[string]any{"description": "help", "prompt": "help", "run_in_background": true})
		if name == "codex" {
			spawn = mockapi.Call("collaboration.spawn_agent", map[string]any{"task_name": "help", "message": "help", "fork_turns": "none"})
		}
		helping := make(chan struct{})
		p, server := realAgent(t, name, func(r mockapi.Request) mockapi.Reply {
			switch {
			case slices.Contains(r.Prompts, "go") && len(r.Results) == 0:
				return spawn
			case slices.Contains(r.Prompts, "go"):
				select {
				case <-helping:
				case <-t.Context().Done():
				}
				return mockapi.Say("left to the subagent")
			case len(r.Results) == 0:
				close(helping)
				return mockapi.Run("sleep 3 && touch late") // longer than exitGrace
			}
			return mockapi.Say("helped")
		})
		out := p.run("go", Succeeded)
		equal(t, "the folder", entries(t, p.Dir), "late")
		equal(t, "the message", out.Message, "left to the subagent")
		input, output := server.Served()
		equal(t, "the usage", tokens(out.Usage), [2]int64{input, output})
	})
}

func TestRealAgentReportsAPIFailures(t *testing.T) {
	resetsAt := time.Now().Add(time.Hour).Truncate(time.Second)
	for kind, c := range map[string]struct {
		reply  mockapi.Reply
		want   Ending
		agents string
	}{
		"limit": {mockapi.UsageLimit(resetsAt), UsageLimit, allReal},
		"429":   {mockapi.Fail(429), UsageLimit, "claude codex"},
		"401":   {mockapi.Fail(401), Unauthorized, allReal},
		"400":   {mockapi.Fail(400), Failed, "claude codex"},
		"500":   {mockapi.Fail(500), APIError, allReal},
		"529":   {mockapi.Fail(529), APIError, "claude codex"},
		"cut":   {mockapi.Cut(), APIError, allReal},
	} {
		t.Run(kind, func(t *testing.T) {
			forEach(t, c.agents, func(t *testing.T, name string) {
				p, server := realAgent(t, name, mockapi.Steps(mockapi.Write("a", "kept\n"), c.reply))
				out := p.run("go", c.want)
				equal(t, "the file", p.file("a"), "kept\n")
				if name == "gemini" { // it gives neither a time nor tokens with an error
					return
				}
				equal(t, "whether it has the reset time", out.ResetsAt.Equal(resetsAt), kind == "limit")
				if input, output := server.Served(); kind != "cut" {
					equal(t, "the usage", tokens(out.Usage), [2]int64{input, output})
				}
			})
		})
	}
}

func TestRealAgentWithoutALogin(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		p, _ := realAgent(t, name, mockapi.Steps())
		p.Env = slices.DeleteFunc(p.Env, func(entry string) bool { return strings.HasSuffix(entry, "=mock") })
		p.run("go", Unauthorized)
	})
}

func TestRealAgentResumesAfterAnInterrupt(t *testing.T) {
	for moment, agents := range map[string]string{"thinking": allReal, "running": "claude codex", "asking": "claude codex"} {
		t.Run(moment, func(t *testing.T) {
			forEach(t, agents, func(t *testing.T, name string) {
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				p, server := realAgent(t, name, func(r mockapi.Request) mockapi.Reply {
					switch {
					case strings.Contains(r.Prompt(), "go on"):
						return mockapi.Say("resumed")
					case len(r.Results) == 0:
						return mockapi.Write("a", "before the interrupt\n")
					case moment == "thinking":
						interrupt()
						return mockapi.Hang()
					case moment == "running":
						return mockapi.Run("touch started && sleep 60")
					}
					return mockapi.RunAsking("sh -c 'touch never'")
				})
				p.Ask = func(ctx context.Context, _ Request) Answer {
					interrupt()
					<-ctx.Done()
					return Answer{Allow: true}
				}
				go func() {
					for ctx.Err() == nil && os.Remove(filepath.Join(p.Dir, "started")) != nil {
						time.Sleep(20 * time.Millisecond)
					}
					interrupt()
				}()
				first := p.runUntil(ctx, "begin", Interrupted)
				equal(t, "the folder", entries(t, p.Dir), "a")
				equal(t, "the denials", strings.Join(first.Denials, "\n"), "")

				p.Session, p.Spent = p.session, first.Usage
				second := p.run("go on", Succeeded)
				contains(t, "the request after the resume", lastRequest(server).Body, "begin", "before the interrupt")
				if input, output := server.Served(); name != "gemini" {
					equal(t, "the usage", tokens(first.Usage.Plus(second.Usage)), [2]int64{input, output})
				}
			})
		})
	}
}

func TestRealAgentKnowsNoSuchSession(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		p, server := realAgent(t, name, mockapi.Steps())
		p.Session = uuid.NewString()
		p.run("go", NoSession)
		equal(t, "the number of requests", len(server.Requests()), 0)
	})
}

func TestRealAgentTakesModelEffortAndALongPrompt(t *testing.T) {
	forEach(t, allReal, func(t *testing.T, name string) {
		p, server := realAgent(t, name, mockapi.Steps())
		p.Agent.Model = map[string]string{"claude": "claude-opus-4-6[1m]", "codex": "gpt-5.5", "gemini": "gemini-2.5-pro"}[name]
		p.Agent.Effort = "low"
		prompt := "-rf $(date) " + strings.Repeat("0123456789 日本語 ", 100_000) + "end"
		p.run(prompt, Succeeded)
		r := lastRequest(server)
		equal(t, "the model", r.Model, strings.TrimSuffix(p.Agent.Model, "[1m]"))
		sent := r.Prompt()
		if name == "codex" { // the start is a message of its own, which Codex then summarises to fit its model
			sent = server.Requests()[0].Prompts[0] + sent
		}
		equal(t, "whether the prompt is whole", sent == prompt, true)
		if name == "gemini" {
			contains(t, "the log", p.log.String(), `"low" is not used`)
		} else {
			contains(t, "the request", r.Body, `"effort":"low"`)
		}
	})
}

func TestRealCodexTakesEveryModeKey(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string][]string{
		"yolo":           {"`danger-full-access`", "Approval policy is currently never"},
		"approve-for-me": {"`workspace-write`", "auto_review"},
		"sandbox=workspace-write,network_access=true,search=true": {"Network access is enabled", `"external_web_access":true`},
		"sandbox=read-only,ask-for-approval=never,search=false":   {"`read-only`", "Approval policy is currently never"},
	} {
		p, server := realAgent(t, "codex", mockapi.Steps())
		p.Agent.Mode, p.Agent.Model = mode, "gpt-5.5"
		p.run("go", Succeeded)
		body := lastRequest(server).Body
		contains(t, "the request in mode "+mode, body, want...)
		equal(t, "whether it can search in mode "+mode, strings.Contains(body, `"type":"web_search"`), !strings.Contains(mode, "search=false"))
	}
}

func TestRealAgentHasASupportedVersion(t *testing.T) {
	forEach(t, "claude codex", func(t *testing.T, name string) {
		p, _ := realAgent(t, name, mockapi.Steps())
		if version, err := Version(t.Context(), p.Agent, p.Env); err != nil || strings.Count(version, ".") != 2 {
			t.Errorf("the version is %q, %v", version, err)
		}
	})
}
