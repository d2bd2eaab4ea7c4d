package e2e

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cdg/internal/testkit/cdgtest"
)

const savedItem = "docs/register/pjr-7k2m-saved.md"

func TestInputAsPeopleSaveItGivesTheSameResult(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		".codedag/dags/work.yaml": "tasks:\n  - id: 1\n    title: \"Café\n      日本語\"\n    prompt: |\n      $ echo één > a.txt\n      $ echo two >> a.txt\n",
		".codedag/dags/more.json": "{\n  \"tasks\": [{\"id\": 1, \"title\": \"é\", \"run\": \"echo é > b.txt\"}]\n}\n",
		".codedag/settings.jsonc": "{\n  // A comment\n  \"defaultAgent\": \"scripted\", \"commitTemplate\": \"féat: {title}\",\n" +
			"  \"agents\": {\"scripted\": {\"command\": [\"scripted-agent\"]}},\n}\n",
		savedItem: "---\nspecdojo:\n  id: prj-0001:pjr-7k2m-saved\n  item_type: todo\n  item_status: open\n---\n\n# PJR-7K2M Sauvé\n\n$ echo één > c.txt\n",
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return text
		}
	}
	for name, save := range map[string]func(string) string{
		"clean":       func(text string) string { return text },
		"BOM":         func(text string) string { return "\uFEFF" + text },
		"CRLF":        crlf,
		"UTF-16LE":    utf16(unicode.LittleEndian),
		"UTF-16BE":    utf16(unicode.BigEndian),
		"blank lines": func(text string) string { return text + "\n\n\n" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := cdgtest.New(t)
			for file, text := range files {
				p.Write(file, save(text))
			}
			p.Cdg("dag", "submit", "work", "more")
			p.Cdg("dag", "wait", "more")
			p.Cdg("exec", "run", "--register", "PJR-7K2M")
			item, _ := os.ReadFile(p.Path(savedItem))
			got := []string{
				p.Git("log", "-1", "--format=%s", "cdg/work/integration"), p.Git("show", "cdg/more/integration:a.txt"),
				p.Git("show", "cdg/more/integration:b.txt"), p.Git("show", "main:c.txt"), string(item),
			}
			want := []string{"féat: Café 日本語", "één\ntwo", "é", "één", save(strings.Replace(files[savedItem], "open", "review", 1))}
			if !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

// capped returns the arguments of sh that run cdg, and any engine that it starts, in 256 MB. The race detector needs more.
func capped(args ...string) []string {
	script := `ulimit -d 262144; exec cdg "$@"`
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		script = `exec cdg "$@"`
	}
	return append([]string{"-c", script, "sh"}, args...)
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	bomb := "x-0: &a0 [1]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s*a%d]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9), i-1)
	}
	var tasks strings.Builder
	for id := range 20_001 {
		fmt.Fprintf(&tasks, "  - id: %d\n    title: A task\n    prompt: Work.\n", id+1)
	}
	const workflow, settings = ".codedag/dags/work.yaml", ".codedag/settings.jsonc"
	for name, c := range map[string]struct{ file, text, says string }{
		"workflow size":  {workflow, strings.Repeat("#", 16<<20+1), "16 MiB"},
		"tasks":          {workflow, "tasks:\n" + tasks.String(), "20,000 tasks"},
		"workflow depth": {workflow, strings.Repeat("[", 100_000), "depth limit of 64"},
		"workflow width": {workflow, strings.Repeat("- 1\n", 2<<20), "300,000"},
		"alias bomb":     {workflow, bomb + "tasks: *a19\n", "aliases are expanded"},
		"settings size":  {settings, strings.Repeat(" ", 16<<20+1), "16 MiB"},
		"settings depth": {settings, strings.Repeat("[", 8<<20), "depth limit of 64"},
		"item size":      {savedItem, strings.Repeat("x", 4<<20+1), "4 MiB"},
		"front matter":   {savedItem, "---\n" + strings.Repeat("a: b\n", 500_000) + "---\n", "KiB"},
	} {
		p := cdgtest.New(t)
		p.Workflow("work", "tasks: [{id: 1, title: A task, prompt: Work.}]")
		p.Write(c.file, c.text)
		args := []string{"dag", "submit", "work"}
		if c.file == savedItem {
			args = []string{"exec", "run", "--register", "PJR-7K2M"}
		}
		cmd := p.Command("sh", capped(args...)...)
		said, _ := cmd.CombinedOutput()
		if state := cmd.ProcessState; state.ExitCode() != 1 || !strings.Contains(string(said), c.says) || !strings.Contains(string(said), c.file[strings.LastIndex(c.file, "/")+1:]) {
			t.Errorf("%s: %v: %.500s", name, state, said)
		}
		t.Logf("%s: refused in %v of processor time", name, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
}

func TestHugePromptAndOutputPassUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Workflow("huge", "tasks:\n  - id: 1\n    title: Huge\n    prompt: |\n"+
		`      $ wc -c < $PROMPT > size.txt; for n in $(seq 10); do head -c 100000000 /dev/zero | tr '\0' x; echo; done; echo The end.`+"\n"+
		strings.Repeat("      "+strings.Repeat("y", 99)+"\n", 21_000))
	p.Exits(0, "sh", capped("run", "huge")...)
	if size := strings.TrimSpace(p.Git("show", "cdg/huge/integration:size.txt")); len(size) != 7 || size < "2100000" {
		t.Errorf("the agent got %s bytes", size)
	}
	log := p.Cdg("task", "logs", "1", "-w", "huge")
	if cuts := strings.Count(log, " bytes "); cuts != 10 || len(log) > 1<<20 || !strings.Contains(log, "The end.") {
		t.Errorf("the log has %d bytes and speaks of %d cuts; it ends %q", len(log), cuts, log[max(0, len(log)-400):])
	}
}
