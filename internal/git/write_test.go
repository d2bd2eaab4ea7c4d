package git

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestATreeIsTheOneThatGitWrites(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		repo := scratch(t, format)
		// The folder a sorts between a.b and a0.
		for _, name := range []string{"a/x", "a.b", "a-", "a0", "A", "é", "new\nline", "b/c/d"} {
			write(repo.Dir, name, name)
		}
		must(repo.Run(t.Context(), "add", "-A"))
		want := must(repo.Run(t.Context(), "write-tree"))
		entries := must(repo.ReadTree(want))
		entries["absent"] = Entry{}
		if got := must(repo.WriteTree(entries)); got != want {
			t.Errorf("%s: got the tree %s, want %s", format, got, want)
		}
	}
}

func TestEveryKindOfObjectIsSyncedToDisk(t *testing.T) {
	traces := t.TempDir()
	repo := scratch(t, "sha1", "GIT_TRACE2_EVENT="+traces)
	tree := must(repo.WriteTree(map[string]Entry{"a": file(repo, "a")}))
	first := must(repo.Commit(t.Context(), NewCommit{Tree: tree, Message: "One"}))
	must(repo.Commit(t.Context(), NewCommit{Tree: tree, Parents: []string{first}, Message: "Two"}))
	repo.Close()
	synced := 0
	for _, trace := range must(os.ReadDir(traces)) {
		events := string(must(os.ReadFile(filepath.Join(traces, trace.Name()))))
		if strings.Contains(events, `"category":"fsync"`) && !strings.Contains(events, `"name":"init"`) {
			synced++
		}
	}
	if synced != 4 {
		t.Errorf("%d of the processes that wrote a blob, a tree and two commits synced", synced)
	}
}

func TestALaterCommitIsTheOneThatGitWrites(t *testing.T) {
	times := regexp.MustCompile(`> (\d+) `)
	for name, c := range map[string]struct {
		env       []string
		message   string
		anonymous bool
		twice     bool
	}{
		"usual":           {env: []string{"TZ=Asia/Kolkata", "GIT_COMMITTER_NAME=Someone Else"}, message: "Title\n\nauthor of the body\n"},
		"anonymous":       {message: "Title", anonymous: true},
		"an encoding":     {env: []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=i18n.commitEncoding", "GIT_CONFIG_VALUE_0=latin1"}, message: "Title"},
		"a fixed date":    {env: []string{"GIT_AUTHOR_DATE=2001-02-03T04:05:06Z"}, message: "Title"},
		"not UTF-8":       {message: "Caf\xe9"},
		"a parent, twice": {message: "Title", twice: true},
	} {
		t.Run(name, func(t *testing.T) {
			repo := scratch(t, "sha1", c.env...)
			tree := must(repo.WriteTree(map[string]Entry{"a": file(repo, "a")}))
			commit := NewCommit{Tree: tree, Message: c.message, Anonymous: c.anonymous}
			for _, anonymous := range []bool{c.anonymous, !c.anonymous} {
				commit.Parents = append(commit.Parents, must(repo.Commit(t.Context(), NewCommit{Tree: tree, Message: "Earlier", Anonymous: anonymous})))
			}
			if c.twice {
				commit.Parents[1] = commit.Parents[0]
			}
			began := time.Now().Unix()
			got := string(must(repo.Read(must(repo.Commit(t.Context(), commit)))))
			fresh := Open(repo.Dir, repo.env)
			defer fresh.Close()
			want := string(must(fresh.Read(must(fresh.Commit(t.Context(), commit)))))
			now := func(text string) string {
				return times.ReplaceAllStringFunc(text, func(at string) string {
					if at >= fmt.Sprint("> ", began) && len(at) == len(fmt.Sprint("> ", began, " ")) {
						return "> now "
					}
					return at
				})
			}
			if now(got) != now(want) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestNoCommitPointsAtWhatIsMissing(t *testing.T) {
	repo := scratch(t, "sha1")
	tree, missing := must(repo.WriteTree(nil)), strings.Repeat("1", 40)
	first := must(repo.Commit(t.Context(), NewCommit{Tree: tree, Message: "First"}))
	for _, c := range []NewCommit{{Tree: missing}, {Tree: first}, {Tree: tree, Parents: []string{missing}}} {
		if id, err := repo.Commit(t.Context(), c); err == nil {
			t.Errorf("%+v was written as %s", c, id)
		}
	}
}
