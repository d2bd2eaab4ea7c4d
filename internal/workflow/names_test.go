package workflow

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"cdg/internal/testkit/tools"
)

func TestSlug(t *testing.T) {
	for title, want := range map[string]string{
		"Add mul helper":         "add-mul-helper",
		"Fix: a/b?  [now]":       "fix-a-b-now]",
		"検索　API を追加":             "検索-api-を追加",
		"Update yarn.lock":       "update-yarn-lock",
		"...":                    "task",
		"\x1b\u202eup.":          "up",
		strings.Repeat("語", 200): strings.Repeat("語", 71),
	} {
		if got := Slug(title); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestNamesAgreeWithGit(t *testing.T) {
	git, dir := tools.Need(t, "git"), t.TempDir()
	accepts := func(name string) bool {
		cmd := exec.Command(git, "check-ref-format", "--branch", name)
		cmd.Dir = dir
		return cmd.Run() == nil
	}
	pieces := strings.Split("a|b|c|a|b|語|/|/|.|.|.lock|@|{|-|HEAD|]|$| |~|^|:|?|*|[|\\|\x7f|\t", "|")
	random, good := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		name, pool := "", pieces[:len(pieces)-random.IntN(2)*10]
		for range 1 + random.IntN(4) {
			name += pool[random.IntN(len(pool))]
		}
		// Git takes @ as a branch's name, but reads it as HEAD everywhere else.
		fault := branchFault(name)
		if name != "@" && (fault == "") != accepts(name) {
			t.Errorf("Git disagrees about %q: %q", name, fault)
		}
		if fault == "" {
			good++
		}
		if branch := "cdg/" + nameOf("w"+name) + "/" + Slug(name); !accepts(branch) {
			t.Errorf("Git refuses %q, made from %q", branch, name)
		}
	}
	if good < 30 || good > 270 {
		t.Errorf("%d of 300 names were good: one side is barely tested", good)
	}
}

func FuzzSlug(f *testing.F) {
	f.Add("Add a.lock")
	f.Add(strings.Repeat("é.", 150))
	f.Fuzz(func(t *testing.T, title string) {
		slug := Slug(title)
		if branchFault(slug) != "" && slug != "@" || strings.Contains(slug, "/") || !utf8.ValidString(slug) ||
			len("t9007199254740991-"+slug+"-20260930-113955-02.lock") > 255 {
			t.Fatalf("got %q", slug)
		}
	})
}
