package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"cdg/internal/document"
)

func project(t testing.TB, shared, local string) string {
	t.Helper()
	dir := t.TempDir()
	if err := errors.Join(
		os.Mkdir(filepath.Join(dir, "local"), 0o700),
		os.WriteFile(filepath.Join(dir, SharedFile), []byte(shared), 0o644),
		os.WriteFile(filepath.Join(dir, LocalFile), []byte(local), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestMissingAndEmptyFilesGiveTheDefaults(t *testing.T) {
	for _, dir := range []string{t.TempDir(), project(t, "", "// nothing yet")} {
		s, problems, err := Load(dir)
		if err != nil || len(problems) > 0 {
			t.Fatal(problems, err)
		}
		got := fmt.Sprintln(s.RetryDelay, s.SilenceTimeout, s.RepairRounds, s.Hooks, s.CommitTemplate, s.Workspace.MaxIdle, s.Workspace.IdleTimeout)
		if want := "1m0s 30m0s 2 true {title} 8 336h0m0s\n"; got != want {
			t.Errorf("got %s", got)
		}
	}
}

const sample = `{
  "hooks": false, "repairRounds": 5, "silenceTimeout": "0", // off
  "notify": "say done",
  "agentDefaults": {"Claude": {"mode": "plan"}},
  "checks": [{"id": "unit", "run": "make", "timeout": "10m"}],
  "workspace": {"setup": "npm ci", "maxIdle": 1},
}`

func TestLocalFieldReplacesSharedFieldWhole(t *testing.T) {
	s, problems, err := Load(project(t, sample, `{"workspace": {"copy": [".env"]}, "repairRounds": null, "checks": []}`))
	if err != nil || len(problems) > 0 {
		t.Fatal(problems, err)
	}
	if w := s.Workspace; w.Setup != "" || w.MaxIdle != 8 || len(w.Copy) != 1 || s.RepairRounds != 2 || len(s.Checks) != 0 {
		t.Errorf("replaced fields: %+v", s)
	}
	if claude, _ := s.Agent("claude"); s.Hooks || s.SilenceTimeout != 0 || claude.Mode != "plan" || s.RetryDelay != time.Minute {
		t.Errorf("kept fields: %+v", s)
	}
}

func TestNotifyIsAShellCommandOrArguments(t *testing.T) {
	for text, want := range map[string]Command{`"say $X"`: {"sh", "-c", "say $X"}, `["say", "$X"]`: {"say", "$X"}, `""`: nil} {
		if s, _, err := Load(project(t, `{"notify": `+text+`}`, "")); err != nil || !slices.Equal(s.Notify, want) {
			t.Errorf("%s: got %+v, %v", text, s, err)
		}
	}
}

func TestEveryProblemOfBothFilesIsListed(t *testing.T) {
	s, problems, err := Load(project(t, `{
"telemetry": true,
"defaultAgnet": "codex",
"agents": {"bot": {"command": [], "protocol": "http"}},
"agentDefaults": {"codex": {"mode": "fast"}},
"checks": [{"id": "a", "run": "x"}, {"id": "a", "run": "y"}],
"protect": ["[a"],
"retryDelay": "0"
}`, "{\n\"fallbackAgents\": [\"cluade\"],\n\"commitTemplate\": 7}"))
	var got []string
	for _, p := range problems {
		got = append(got, fmt.Sprintf("%s:%d:%d %s %s", filepath.Base(p.File), p.Line, p.Column, p.Severity, p.Code))
	}
	want := []string{
		"settings.local.jsonc:2:20 error unknown-agent",
		"settings.local.jsonc:3:19 error invalid-type",
		"settings.jsonc:2:1 warning unsupported-setting",
		"settings.jsonc:3:1 error misspelled-field",
		"settings.jsonc:4:31 error missing-field",
		"settings.jsonc:4:47 error invalid-value",
		"settings.jsonc:5:37 error invalid-mode",
		"settings.jsonc:6:44 error duplicate-id",
		"settings.jsonc:7:13 error invalid-value",
		"settings.jsonc:8:15 error invalid-value",
	}
	if _, invalid := errors.AsType[*document.InvalidError](err); s != nil || !invalid || !slices.Equal(got, want) {
		t.Errorf("got %q\n%v", got, err)
	}
}

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	for before, after := range map[string]string{
		"":                             "{\n  \"k\": \"a&b\"\n}\n",
		"// note\n":                    "// note\n{\n  \"k\": \"a&b\"\n}\n",
		"{\n  // \"x\": 1\n}\n":        "{\n  // \"x\": 1\n  \"k\": \"a&b\"\n}\n",
		"{\n  \"x\": 1 // one\n}\n":    "{\n  \"x\": 1, // one\n  \"k\": \"a&b\"\n}\n",
		"{\n  \"x\": 1, // one\n}\n":   "{\n  \"x\": 1, // one\n  \"k\": \"a&b\"\n}\n",
		"{/*a*/\"k\": [1], // b\r\n}":  "{/*a*/\"k\": \"a&b\", // b\r\n}\r\n",
		"\ufeff{\"k\": 1, \"x\": 2}\n": "{\"k\": \"a&b\", \"x\": 2}\n",
	} {
		file := filepath.Join(project(t, before, ""), SharedFile)
		err := Set(file, "k", "a&b")
		if got, _ := os.ReadFile(file); err != nil || string(got) != after {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestSetMakesAFileAndLeavesABrokenOne(t *testing.T) {
	dir := t.TempDir()
	err := Set(filepath.Join(dir, SharedFile), "replicaWorkdirs", []string{"a", "b"})
	if s, _, _ := Load(dir); err != nil || len(s.ReplicaWorkdirs) != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
	for _, broken := range []string{`{"a": `, `[]`} {
		file := filepath.Join(project(t, broken, ""), SharedFile)
		err := Set(file, "k", 1)
		if got, _ := os.ReadFile(file); err == nil || string(got) != broken {
			t.Errorf("%q became %q, %v", broken, got, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	f.Add(`{"agents": {"a": {"command": ["b"]}}, /* c */ "reporter": {"agent": "a"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		dir := project(t, text, "")
		s, problems, err := Load(dir)
		if (s == nil) != (err != nil) || (err != nil) != (document.Err(problems) != nil) {
			t.Fatalf("got %v, %v, %v", s, problems, err)
		}
		if err != nil {
			return
		}
		if Set(filepath.Join(dir, SharedFile), "repairRounds", 7) == nil {
			if s, _, err := Load(dir); err != nil || s.RepairRounds != 7 {
				t.Fatalf("after Set: %v, %v", s, err)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	dir := project(b, sample, `{"maxConcurrency": 2}`)
	for b.Loop() {
		if _, _, err := Load(dir); err != nil {
			b.Fatal(err)
		}
	}
}
