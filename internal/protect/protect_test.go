package protect

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"
)

// Paths are separated by spaces.
func TestMatch(t *testing.T) {
	for _, c := range []struct {
		rules           Rules
		protected, free string
	}{
		{
			New(false, nil, nil),
			".claude .claude/a/b .CLAUDE/Settings.json .huſky/x .github .github/workflows/ci.yml pm-members.yaml a/b/pm-members.yaml ./.mcp.json",
			"package.json .claude2 sub/.claude/x .github/CODEOWNERS a README.md",
		},
		{New(true, nil, nil), "package.json", "web/package.json"},
		{
			New(false, []string{"Deploy/", "/*.lock", "app/[id]", "!.github/workflows/docs.yml", "!deploy/dev", "deploy/dev/key", "", "bad["}, nil),
			"deploy deploy/a/b go.lock x.lock/y app/[id]/page.tsx .github/workflows/ci.yml deploy/dev/key bad[",
			"deployment a/go.lock .github/workflows/docs.yml deploy/dev/x main.go",
		},
		{New(false, []string{"a/**"}, []string{"a/*.md", ".claude"}), "a/b.go a/b/c.md", "A/b.MD .claude/x"},
	} {
		for want, names := range map[bool]string{true: c.protected, false: c.free} {
			for name := range strings.FieldsSeq(names) {
				if c.rules.Match(name) != want {
					t.Errorf("Match(%q) = %v", name, !want)
				}
			}
		}
	}
}

func TestAWalkCanSkipFoldersWithNothingProtected(t *testing.T) {
	rules := New(false, []string{"svc/*/deploy/**", "!.husky/**"}, nil)
	for dir, want := range map[string]bool{
		".": true, ".GitHub/": true, ".claude/a": true, "svc": true, "svc/a": true,
		"svc/a/src": false, "node_modules": false, ".github/actions": false, ".husky": false,
	} {
		if rules.MayMatchUnder(dir, true) != want {
			t.Errorf("MayMatchUnder(%q) = %v", dir, !want)
		}
	}
	if !rules.MayMatchUnder("node_modules/a", false) {
		t.Error("**/pm-members.yaml can be anywhere")
	}
}

func TestAWalkNeverSkipsAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(parts ...string) string {
		picked := make([]string, 1+random.IntN(4))
		for i := range picked {
			picked[i] = parts[random.IntN(len(parts))]
		}
		return strings.Join(picked, "/")
	}
	pattern := func() string { return join("a", "b", "*", "**", "a*", "[ab]", "{a,b/c}", "?") }
	matches := 0
	for range 20000 {
		patterns := []string{pattern(), "!" + pattern(), pattern()}[:1+random.IntN(3)]
		// Without the built-ins, whose ** would let no folder be skipped.
		rules := Rules{New(false, patterns, nil).rules[len(builtIn):]}
		name := join("a", "b", "c", "ab")
		if !rules.Match(name) {
			continue
		}
		matches++
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if !rules.MayMatchUnder(dir, false) {
				t.Fatalf("%q: %s is skipped, but %s matches", patterns, dir, name)
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d cases matched", matches)
	}
}
