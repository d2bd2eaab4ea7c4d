package workflow

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"cdg/internal/settings"
)

func chain(n int) string {
	text := []byte("tasks:\n  - {id: 1, title: First, prompt: Start.}\n")
	for id := 2; id <= n; id++ {
		text = fmt.Appendf(text, "  - id: %d\n    title: Task %[1]d\n    prompt: Go on.\n    dependencies: [%d]\n", id, id-1)
	}
	return string(text)
}

func aliasBomb(leaf, start, end string) string {
	text := "x-0: &a0 " + leaf + "\n"
	for i := 1; i < 20; i++ {
		text += fmt.Sprintf("x-%d: &a%[1]d %s%s*a%d%s\n", i, start, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9), i-1, end)
	}
	return text + chain(1)
}

func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	nest := func(inner string) string { return strings.Repeat("[", 40) + inner + strings.Repeat("]", 40) }
	for name, c := range map[string]struct {
		ref        Ref
		text, says string
	}{
		"size":              {yamlRef, strings.Repeat("#", 16<<20+1), "16 MiB"},
		"tasks":             {yamlRef, chain(20_001), "20,000 tasks"},
		"many tasks":        {yamlRef, chain(150_000), "20,000 tasks"},
		"tasks by alias":    {yamlRef, "x-t: &t {id: 1}\ntasks:\n" + strings.Repeat("- *t\n", 20_001), "20,000 tasks"},
		"flow depth":        {yamlRef, strings.Repeat("[", 100_000), "depth limit of 64"},
		"block depth":       {yamlRef, strings.Repeat("- ", 100_000), "depth limit of 64"},
		"JSON depth":        {jsonRef, strings.Repeat("[", 8<<20), "depth limit of 64"},
		"JSON width":        {jsonRef, "[" + strings.Repeat("1,", 4<<20), "300,000"},
		"flow width":        {yamlRef, "a: [" + strings.Repeat("1,", 4<<20), "300,000"},
		"flow as a key":     {yamlRef, "{tasks: [" + strings.Repeat("{id: 1, title: a},", 90_000), "50,000"},
		"block width":       {yamlRef, strings.Repeat("- 1\n", 2<<20), "300,000"},
		"alias bomb":        {yamlRef, aliasBomb("[]", "[", "]"), "aliases are expanded"},
		"merge bomb":        {yamlRef, aliasBomb("{a: b}", "{<<: [", "]}"), "aliases are expanded"},
		"size by alias":     {yamlRef, aliasBomb(strings.Repeat("x", 1<<20), "[", "]"), "16 MiB once"},
		"depth by alias":    {yamlRef, "a: &a " + nest("") + "\nb: " + nest("*a"), "64 once"},
		"alias of itself":   {yamlRef, "tasks: &a [*a]", "64 once"},
		"merge with itself": {yamlRef, "&a {<<: *a}", "64 once"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, problems := parse(c.ref, []byte(c.text), settings.Default(), Options{})
		runtime.ReadMemStats(&after)
		if len(problems) != 1 || problems[0].Code != "limit-exceeded" || !strings.Contains(problems[0].String(), c.says) {
			t.Errorf("%s: got %.300s", name, fmt.Sprint(problems))
		}
		if total := (after.TotalAlloc - before.TotalAlloc) >> 20; total > 200 {
			t.Errorf("%s: allocated %d MB", name, total)
		}
	}
}

func TestInputAtTheLimitsLoads(t *testing.T) {
	s, o := settings.Default(), installed(t, "codex")
	if p := mustParse(t, chain(20_000), s, o); len(p.Tasks) != 20_000 {
		t.Errorf("got %d tasks", len(p.Tasks))
	}
	mustParse(t, chain(1)+"metadata: "+strings.Repeat("[", 63)+strings.Repeat("]", 63), s, o)
	mustParse(t, chain(1)+"metadata: ["+strings.Repeat("[a, b], ", 30_000)+"]", s, o)
	// Punctuation in a prompt is no entry.
	lines := strings.Repeat("    - a: [1,1,1,1,1,1,1,1,1,1]\n", 70_000)
	for _, prompt := range []string{"|\n" + lines, "\"\n" + lines + "    \"", "'\n" + lines + "    '", "a\n" + strings.ReplaceAll(lines, ":", "")} {
		if p := mustParse(t, "tasks:\n- id: 1\n  title: a\n  prompt: "+prompt, s, o); len(p.Tasks[0].Prompt) < 1<<20 {
			t.Errorf("got %d bytes", len(p.Tasks[0].Prompt))
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	s, o := settings.Default(), installed(b, "codex")
	for _, c := range []struct{ name, text string }{
		{"chain=5", chain(5)},
		{"chain=1000", chain(1000)},
		{"chain=10000", chain(10_000)},
		{"chain=20000", chain(20_000)},
		{"prompt=2MB", "tasks:\n- id: 1\n  title: a\n  prompt: |\n" + strings.Repeat("    a line of a long prompt here\n", 1<<16)},
		{"refuse-bomb", aliasBomb("[]", "[", "]")},
		{"refuse-49000-tasks", chain(49_000)},
	} {
		raw := []byte(c.text)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				parse(yamlRef, raw, s, o)
			}
		})
	}
}
