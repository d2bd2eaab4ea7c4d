package undo

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"cdg/internal/git"
)

func TestARecordKeepsThousandsOfCommitsUntilItExpires(t *testing.T) {
	const n = 2100
	ctx, now := t.Context(), time.Now()
	repo := git.Open(t.TempDir(), append(git.CleanEnv(os.Environ()), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"))
	defer repo.Close()
	must := func(out string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	must(repo.Run(ctx, "init", "-q", "--bare", "--template="))
	var commits strings.Builder
	for i := range n {
		fmt.Fprintf(&commits, "reset refs/heads/b\ncommit refs/heads/b\nmark :%d\ncommitter a <a@b> %[1]d +0000\ndata 0\nget-mark :%[1]d\n", i+1)
	}
	record := Record{At: now, Command: "clean"}
	for i, id := range strings.Fields(must(repo.Exec(ctx, git.Cmd{Args: []string{"fast-import"}, Stdin: commits.String()}))) {
		record.Changed = append(record.Changed, git.RefUpdate{Ref: fmt.Sprint(git.Heads, i), Old: id})
	}
	update, err := record.Write(ctx, repo)
	must("", err)
	must("", repo.UpdateRefs(update))
	if got := must(repo.Run(ctx, "rev-list", "--count", "--max-parents=0", update.Ref)); got != fmt.Sprint(n) {
		t.Errorf("the record keeps %s commits, want %d", got, n)
	}
	for age, want := range map[time.Duration]int{Keep - time.Minute: 1, Keep + time.Minute: 0} {
		if journal, err := Journal(ctx, []*git.Repo{repo}, now.Add(age)); len(journal) != want || err != nil {
			t.Errorf("after %v the journal has %d entries (%v), want %d", age, len(journal), err, want)
		}
	}
}
