package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

// withSnapshots makes snapshots in packed-refs, as a repository has them after git gc.
func withSnapshots(t testing.TB, n int) *cdgtest.Project {
	p := cdgtest.New(t)
	commit := p.Git("rev-parse", "HEAD")
	var refs strings.Builder
	for id := 1; id <= n; id++ {
		fmt.Fprintf(&refs, "%[1]s refs/heads/%[2]s\n%[1]s refs/cdg-private/baselines/%[2]s\n", commit, fmt.Sprintf("cdg/wf/snapshots/t%d-20260930-113955", id))
	}
	p.Write(".git/packed-refs", refs.String())
	p.Git("pack-refs", "--all")
	return p
}

func TestListingSnapshotsStartsOneGitProcess(t *testing.T) {
	t.Parallel()
	p := withSnapshots(t, 2000)
	trace := p.Work + "/trace"
	p.Setenv("GIT_TRACE=" + trace)
	if got := p.Field("length", "snapshot", "list", "wf"); got != "2000" {
		t.Errorf("listed %s snapshots, want 2000", got)
	}
	if text, _ := os.ReadFile(trace); strings.Count(string(text), "built-in: git") != 1 {
		t.Errorf("Git was started for:\n%s", text)
	}
}
