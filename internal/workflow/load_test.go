package workflow

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"cdg/internal/document"
	"cdg/internal/settings"
)

func write(t testing.TB, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func installed(t testing.TB, programs ...string) Options {
	dir := t.TempDir()
	for _, program := range programs {
		write(t, filepath.Join(dir, program), "")
	}
	return Options{Env: []string{"PATH=" + dir}}
}

func settingsOf(t testing.TB, text string) *settings.Settings {
	t.Helper()
	dir := filepath.Join(t.TempDir(), ".codedag")
	write(t, filepath.Join(dir, settings.SharedFile), text)
	s, _, err := settings.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var yamlRef, jsonRef = Ref{Name: "wf", Path: "wf.yaml"}, Ref{Name: "wf", Path: "wf.json"}

func mustParse(t testing.TB, text string, s *settings.Settings, o Options) *Plan {
	t.Helper()
	plan, problems := parse(yamlRef, []byte(text), s, o)
	if plan == nil {
		t.Fatal(problems)
	}
	return plan
}

func brief(problems []Problem) string {
	var parts []string
	for _, p := range problems {
		parts = append(parts, fmt.Sprintf("%d:%d %c %s", p.Line, p.Column, p.Severity[0], p.Code))
	}
	return strings.Join(parts, "; ")
}

func TestProblems(t *testing.T) {
	const one = "tasks:\n- id: 1\n  title: a\n  prompt: b\n"
	const two = "- id: 2\n  title: c\n  run: d\n  dependencies: [1]\n"
	s, o := settingsOf(t, `{"availableAgents": ["codex", "claude"]}`), installed(t, "codex")
	o.BranchHolders = func(name string) []string { return map[string][]string{"taken": {"git branch -D taken"}}[name] }
	for _, c := range []struct{ text, want, says string }{
		{one + two, "", ""},
		{"---\n" + one + "---\n", "", ""},
		{one + "x-note: 1\nmetadata: {a: [1]}\n$schema: s\n", "", ""},
		{"", "1:1 e missing-field", "tasks"},
		{"tasks: []", "1:8 e missing-field", "at least one"},
		{"- a", "1:1 e invalid-type", "the file"},
		{"tasks: [a]", "1:9 e invalid-type", "an item of tasks"},
		{one + "---\n" + one, "5:1 e syntax", "second"},
		{one + "  description: a: b\n", "5:17 e syntax", "quotes"},
		{one + "  description: é\x01\n", "5:17 e syntax", "control"},
		{"tasks:\n\t- id: 1\n", "2:1 e syntax", "line 2 is indented with a tab"},
		{"a:\u00a01\nb: 2\n", "2:2 e syntax", "line 1 has a no-break"},
		{one + "# caf\xe9\n", "1:1 e encoding", "UTF-8"},
		{"tasks:\n- run: a\n", "2:3 e missing-field; 2:3 e missing-field", "title"},
		{"tasks:\n- {id: '1', title: ' ', run: a}", "2:8 e invalid-type; 2:20 e missing-field", "without quotes"},
		{"tasks:\n- {id: 0, title: a, run: b, timeout: 45}", "2:8 e invalid-value; 2:38 e invalid-value", "45m"},
		{"tasks:\n- {id: 1.5, title: a, run: ''}", "2:8 e invalid-type; 2:28 e missing-field", ""},
		{"tasks:\n- id: 1\n  title: a\n  run: ! grep x y\n", "4:8 e invalid-type", "quotes"},
		{"tasks:\n- id: 1\n  title: Fix issue #12\n  run: a # why\n", "3:10 w cut-by-comment", "quotes"},
		{"tasks:\n- {id: 1, title: a}", "2:3 w missing-prompt", ""},
		{one + "  run: c\n", "5:8 e conflicting-fields", ""},
		{one + "  title: c\n", "5:3 e duplicate-key", "line 3"},
		{one + "- {id: 1, title: b, run: c}\n", "5:8 e duplicate-id", "line 2"},
		{one + "  dependencies: 2\n", "5:17 e invalid-type", "list"},
		{one + "  dependencies: [x, 9]\n", "5:18 e invalid-type; 5:21 e unknown-dependency", "task 9"},
		{one + "  dependencies: [1]\n", "5:17 e cycle", "1 -> 1"},
		{one + "  dependencies: [2]\n" + two, "5:17 e cycle", "1 -> 2 -> 1"},
		{one + "- {id: 2, title: b, run: c}\n", "5:3 w disconnected-dag", ""},
		{one + "  dependencie: []\n  depends_on: []\n  autoaccepted: true\n", "5:3 e misspelled-field; 6:3 e misspelled-field; 7:3 e misspelled-field", "autoAccepted"}, //nolint:misspell // the slip under test
		{"tasks:\n- {id: 1, titel: a, run: b}", "2:11 e misspelled-field", "title"},
		{one + "  descr: a\n  note: b\n", "5:3 w unsupported-field; 6:3 w unsupported-field", "did you mean description"},
		{one + "max_concurrency: 2\n", "5:1 w naming", "maxConcurrency"},
		{one + "executionMode: shared\n", "5:16 e invalid-value", "shared-workspace"},
		{one + "  mode: network_access=true\n", "5:9 e invalid-mode", "sandbox=workspace-write"},
		{one + "mergeConflictAgent: {mode: fast}\n", "5:28 e invalid-mode", ""},
		{one + "  agent: claude\n  mode: a b\n", "5:10 e agent-not-installed; 6:9 e invalid-mode", ""},
		{one + "  agent: gemini\n", "5:10 e agent-not-available", ""},
		{one + "  agent: codx\n", "5:10 e unknown-agent", `did you mean "codex"`},
		{one + two + "  model: m\n", "9:10 w unsupported-setting", ""},
		{one + "excludeWorkspaces: [., ../other]\n", "5:24 e unknown-workspace", ""},
		{one + "  checks: [{id: a, run: b}, {id: a}]\n", "5:29 e missing-field; 5:34 e duplicate-id", ""},
		{one + "  branchName: a..b\n", "5:15 e invalid-branch-name", ""},
		{one + "  branchName: cdg\n", "5:15 e invalid-branch-name; 5:15 e invalid-branch-name", "integration"},
		{one + "  branchName: cdg/wf/integration\n", "5:15 e invalid-branch-name", "integration"},
		{one + "  branchName: cdg/wf/snapshots/a\n", "5:15 e invalid-branch-name", "snapshots"},
		{one + "  branchName: cdg/wf/t2-c\n" + two, "5:15 e invalid-branch-name", "task 2"},
		{one + "  branchName: f\n" + two + "  branchName: F/x\n", "10:15 e invalid-branch-name", "task 1"},
		{one + "  branchName: f\n" + two + "  branchName: f-x\n", "", ""},
		{one + "  branchName: f\nexecutionMode: shared-workspace\n", "5:15 e invalid-branch-name", "shared"},
		{one + "  branchName: taken\n", "5:15 w branch-name-conflict", "git branch -D taken"},
		{one + "  <<: 3\n", "5:7 e invalid-type", ""},
		{"x-a: &a {timeout: soon}\n" + one + "  <<: *a\n" + two + "  <<: *a\n", "1:19 e invalid-value", ""},
	} {
		plan, problems := parse(yamlRef, []byte(c.text), s, o)
		if got := brief(problems); got != c.want || !strings.Contains(fmt.Sprint(problems), c.says) || (plan == nil) != strings.Contains(c.want, " e ") {
			t.Errorf("%s\nwant %s, saying %q; got %v", c.text, c.want, c.says, problems)
		}
	}
}

func TestJSONProblemsCountCharacters(t *testing.T) {
	for text, want := range map[string]string{
		"{\"tasks\": [\n{\"title\": \"日本語\", \"id\": \"1\", \"run\": 2}]}": "2:24 e invalid-type; 2:36 e invalid-type",
		"{\"tasks\": [\n{\"title\": \"日本語\" \"id\": 1}]}":                  "2:17 e syntax",
	} {
		if _, problems := parse(jsonRef, []byte(text), settings.Default(), installed(t, "codex")); brief(problems) != want {
			t.Errorf("%s\ngot %v", text, problems)
		}
	}
}

const full = `
x-base: &base {agent: Claude, model: 4.10, timeout: 5m}
max_concurrency: -1
baseRef: 12e4567
timeout: 1h
repairRounds: 0
taskAutoAccepted: none
budget: {usd: 1.5}
checks: [{id: flow, run: "true"}]
tasks:
  - {id: 3, title: Format, run: gofmt, dependencies: [2, 1, 2], checks: [], timeout: 0, commitMessage: tidy}
  - <<: *base
    id: 1
    title: One
    details: lost
    prompt: "first

      second"
    timeout: 6m
    autoAccepted: true
    repairRounds: 3
    budget: {tokens: 1_000}
  - id: 2
    title: Two
    details: |
      told
      this
`

func TestPrecedence(t *testing.T) {
	s := settingsOf(t, `{"maxConcurrency": 2, "commitTemplate": "feat: {title}", "dagAutoAccepted": "none", "checks": [{"id": "shared", "run": "x"}],
		"agentDefaults": {"claude": {"mode": "yolo", "model": "m", "effort": "low"}}, "fallbackAgents": ["codex", "claude"], "reporter": {"agent": "claude", "model": "haiku"}}`)
	o := installed(t, "claude", "codex")
	p := mustParse(t, full, s, o)
	one, two, three := p.Tasks[0], p.Tasks[1], p.Tasks[2]
	o.TaskAutoAccepted, o.DagAutoAccepted = "none", "done"
	flagged := mustParse(t, full, s, o)
	for i, c := range [][2][]any{
		{{p.MaxConcurrency, p.BaseRef, p.AutoAccepted, p.Budget}, {0, "12e4567", false, Budget{USD: 1.5}}},
		{{one.Prompt, two.Prompt, three.Run, three.Dependencies}, {"first\nsecond", "told\nthis\n", "gofmt", []int{1, 2}}},
		{{one.Timeout, two.Timeout, three.Timeout}, {6 * time.Minute, time.Hour, time.Duration(0)}},
		{{one.RepairRounds, two.RepairRounds, one.Budget, two.Budget}, {3, 0, Budget{Tokens: 1000}, Budget{}}},
		{{one.AutoAccepted, two.AutoAccepted, flagged.Tasks[0].AutoAccepted, flagged.AutoAccepted}, {true, false, false, true}},
		{{one.Checks[0].ID, len(three.Checks), p.Integration.Checks[0].ID}, {"flow", 0, "flow"}},
		{{one.CommitMessage, three.CommitMessage, one.Hooks}, {"feat: One", "tidy", true}},
		{{one.Agent.Name, one.Agent.Mode, one.Agent.Model, one.Agent.Effort, two.Agent.Name, three.Agent.Name}, {"claude", "yolo", "4.10", "low", "codex", ""}},
		{{one.ConflictAgent.Name, one.ConflictAgent.Mode, one.ConflictAgent.Model}, {"claude", "acceptEdits", "4.10"}},
		{{three.ConflictAgent.Name, p.Integration.Agent.Name, p.Integration.Agent.Mode}, {"codex", "codex", "sandbox=workspace-write"}},
		{{len(one.Fallbacks), one.Fallbacks[0].Name, two.Fallbacks[0].Model, one.Reporter.Model, three.Reporter.Name}, {1, "codex", "m", "haiku", ""}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("row %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestSharedWorkspace(t *testing.T) {
	p := mustParse(t, "executionMode: Shared-Workspace\nexcludeWorkspaces: [./, ../copy/]\ntasks: [{id: 1, title: a, run: b}]", settingsOf(t, `{"replicaWorkdirs": ["../copy"]}`), Options{})
	if !p.Shared || p.MaxConcurrency != 1 || p.Tasks[0].Hooks || fmt.Sprint(p.ExcludeWorkspaces) != "[. ../copy]" {
		t.Errorf("got %+v", p)
	}
}

func TestOnlyAgentTasksNeedAnAgent(t *testing.T) {
	s := settingsOf(t, `{"reporter": {"agent": "claude"}, "defaultAgent": "codex"}`)
	if p := mustParse(t, "tasks: [{id: 1, title: a, run: b}]", s, installed(t)); p.Tasks[0].ConflictAgent.Name != "" || p.MaxConcurrency != 4 {
		t.Errorf("got %+v", p)
	}
	if _, problems := parse(yamlRef, []byte(Example), settings.Default(), installed(t)); len(problems) != 1 || problems[0].Code != "agent-not-installed" {
		t.Errorf("got %v", problems)
	}
}

func TestSingle(t *testing.T) {
	s := settingsOf(t, `{"taskAutoAccepted": "none", "checks": [{"id": "unit", "run": "x"}], "agents": {"bot": {"command": ["bot"]}}}`)
	o := installed(t, "claude", "bot")
	for name, want := range map[string]string{"": "claude", "bot": "bot"} {
		task, err := Single("Title", "Do it", name, s, o)
		if err != nil || task.ID != 1 || !task.AutoAccepted || task.Agent.Name != want || task.Prompt != "Do it" || len(task.Checks) != 1 {
			t.Errorf("got %+v, %v", task, err)
		}
	}
	if _, err := Single("Title", "Do it", "codex", s, o); err == nil || !strings.Contains(err.Error(), "agent-not-installed") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	s, o := settings.Default(), installed(t, "claude")
	for _, text := range []string{full, `{"tasks": [` + "\n" + `{"id": 1, "title": "\ud83d\ude00 a\/b", "run": "c", "size": 1}]}`} {
		wantPlan, wantProblems := parse(yamlRef, []byte(text), s, o)
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		for name, saved := range map[string]string{"BOM": "\ufeff" + text, "CRLF": crlf, "UTF-16": utf16, "blank lines": text + "\n\n  \n"} {
			plan, problems := parse(yamlRef, []byte(saved), s, o)
			if plan == nil || !reflect.DeepEqual(plan, wantPlan) || !reflect.DeepEqual(problems, wantProblems) {
				t.Errorf("%s: got %+v, %v", name, plan, problems)
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{Example, full, "a: &a [*a]", `{"tasks": [{"id": 1, /**/ "title": "a", "branchName": "b", "dependencies": [1]}]}`} {
		f.Add(seed)
	}
	s, o := settings.Default(), installed(f, "claude", "codex")
	f.Fuzz(func(t *testing.T, text string) {
		for _, ref := range []Ref{yamlRef, jsonRef} {
			plan, problems := parse(ref, []byte(text), s, o)
			if (plan == nil) != (document.Err(problems) != nil) {
				t.Fatalf("got %v with %v", plan, problems)
			}
			for _, p := range problems {
				if p.File == "" || p.Line < 1 || p.Column < 1 || p.Fix == "" || strings.ContainsAny(p.Message+p.Fix, "\x1b\n") {
					t.Fatalf("got %#v", p)
				}
			}
			if plan == nil {
				continue
			}
			if _, err := json.Marshal(plan.Tasks); err != nil || len(plan.Tasks) == 0 || plan.Tasks[0].ID < 1 {
				t.Fatalf("got %+v, %v", plan.Tasks, err)
			}
			if _, err := Graph(plan, "text"); err != nil {
				t.Fatal(err)
			}
		}
	})
}
