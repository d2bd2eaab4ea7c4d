package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
	"cdg/internal/testkit/mockapi"
)

const diamond = `tasks:
  - {id: 1, title: Add IsNil, prompt: isnil, agent: claude}
  - {id: 2, title: Add OrNew, prompt: ornew, agent: codex, dependencies: [1]}
  - {id: 3, title: Add Describe, prompt: describe, agent: claude, dependencies: [1]}
  - {id: 4, title: Test the helpers, prompt: test, agent: codex, dependencies: [2, 3]}
  - {id: 5, title: Run the tests, run: go test -vet=off -v ., dependencies: [4]}
`

// diamondEdits says, for each prompt, what the model looks for in the workspace and what it then writes.
var diamondEdits = map[string]struct {
	needs      []string
	file, code string
}{
	"isnil": {[]string{"func Parse"}, "isnil.go", "func IsNil(u UUID) bool { return u == Nil }\n"},
	"ornew": {[]string{"func IsNil"}, "ornew.go", "func OrNew(u UUID) UUID {\n\tif IsNil(u) {\n\t\treturn New()\n\t}\n\treturn u\n}\n"},
	"describe": {[]string{"func IsNil"}, "describe.go",
		"func Describe(u UUID) string {\n\tif IsNil(u) {\n\t\treturn \"none\"\n\t}\n\treturn u.String()\n}\n"},
	"test": {[]string{"func OrNew", "func Describe"}, "helpers_test.go",
		"import \"testing\"\n\nfunc TestHelpers(t *testing.T) {\n\tif Describe(OrNew(Nil)) == Describe(Nil) {\n\t\tt.Fail()\n\t}\n}\n"},
}

// diamondModel writes nothing unless the agent's own tool has shown it the upstream code.
func diamondModel(r mockapi.Request) mockapi.Reply {
	edit := diamondEdits[strings.TrimSpace(r.Prompt())]
	if len(r.Results) == 0 {
		return mockapi.Run(`grep -rhE "^func (Parse|IsNil|OrNew|Describe)" .`)
	}
	for _, code := range edit.needs {
		if !strings.Contains(r.Results[0], code+"(") {
			return mockapi.Say("I can't find " + code + " in: " + r.Results[0])
		}
	}
	if len(r.Results) == 1 {
		return mockapi.Write(edit.file, "package uuid\n\n"+edit.code)
	}
	return mockapi.Say("Wrote " + edit.file)
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestDiamondOnRealAgentsBuildsARealModule(t *testing.T) {
	t.Parallel()
	box := cdgtest.Scratch(t)
	box.Allow("claude", "codex")
	server := mockapi.Start(t, diamondModel)
	box.Setenv(server.Env()...)
	box.Setenv("GOCACHE="+goTool(t, "env", "GOCACHE"), "GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0")
	module := os.DirFS(goTool(t, "list", "-m", "-f", "{{.Dir}}", "github.com/google/uuid"))
	if err := os.CopyFS(box.At("uuid").Dir, module); err != nil {
		t.Fatal(err)
	}
	p := box.Project("uuid")
	p.Settings(`{"agentDefaults": {"claude": {"mode": "acceptEdits"}, "codex": {"mode": "sandbox=workspace-write"}}}`)
	p.Workflow("helpers", diamond)
	p.Write("uuid.go", "an edit that doesn't compile")

	p.Cdg("run", "helpers")

	if got, want := p.Git("diff", "--name-status", "main", "cdg/helpers/integration"),
		"A\tdescribe.go\nA\thelpers_test.go\nA\tisnil.go\nA\tornew.go"; got != want {
		t.Errorf("the result changes\n%s\nwant\n%s", got, want)
	}
	for _, edit := range diamondEdits {
		if got := p.Git("show", "cdg/helpers/integration:"+edit.file); got+"\n" != "package uuid\n\n"+edit.code {
			t.Errorf("%s holds\n%s", edit.file, got)
		}
	}
	for _, r := range server.Requests() {
		prompt := strings.TrimSpace(r.Prompt())
		if !strings.Contains(diamond, "prompt: "+prompt+", agent: "+string(r.API)) {
			t.Errorf("%s was asked %q", r.API, prompt)
		}
	}
	log := p.Cdg("task", "logs", "5")
	for _, test := range []string{"TestHelpers", "TestUUID"} {
		if !strings.Contains(log, "--- PASS: "+test+" ") {
			t.Errorf("%s didn't pass:\n%s", test, log)
		}
	}
	if log := p.Cdg("dag", "logs"); strings.Contains(log, `{"`) || !strings.Contains(log, "Wrote ornew.go") {
		t.Errorf("the log isn't what the agents said and did, as text:\n%s", log)
	}
	if got := p.Git("status", "--porcelain"); got != " M uuid.go" {
		t.Errorf("the checkout's status is %q", got)
	}
}

func TestRecoverContinuesTheSessionOfAKilledRealAgent(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]string{"claude": "acceptEdits", "codex": "sandbox=workspace-write"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := cdgtest.New(t)
			p.Allow(name)
			server := mockapi.Start(t, func(r mockapi.Request) mockapi.Reply {
				if strings.Contains(r.Prompt(), "the rest") && strings.Contains(r.Body, "half.txt") {
					return mockapi.Steps(mockapi.Write("rest.txt", "rest\n"))(r)
				}
				return mockapi.Steps(mockapi.Write("half.txt", "half\n"), mockapi.Hang())(r)
			})
			p.Setenv(server.Env()...)
			p.Workflow("work", "tasks: [{id: 1, title: Work, prompt: Begin, agent: "+name+", mode: "+mode+"}]")
			p.Cdg("dag", "submit", "work")
			p.Await("the second request", func() bool { return len(server.Requests()) == 2 })

			session := p.Field("workflow.tasks.0.sessionId", "task", "kill", "1")
			p.Cdg("task", "recover", "1", "--resume-note", "Do the rest")

			if got := p.Field("tasks.0.sessionId", "dag", "wait", "work"); got != session || got == "" {
				t.Errorf("the session was %q, and is %q", session, got)
			}
			if got := p.Git("diff", "--name-only", "main", "cdg/work/integration"); got != "half.txt\nrest.txt" {
				t.Errorf("the result changes %q", got)
			}
		})
	}
}
