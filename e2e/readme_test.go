package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

func TestReadmeExampleRuns(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	// The agent leaves a file for each task, and a stand-in for the example's own check notes that it was run.
	p.Exits(0, "sh", "-ec", `cd "$WORK"; echo 'touch "task-$CDG_TASK_ID"' >executor.sh
		printf '#!/bin/sh\necho "$CDG_TASK_ID $*" >>"$WORK/checks"\n' >bin/go; chmod +x bin/go`)
	p.Cdg("init")
	p.Workflow("feature", found(t, "../README.md", "(?s)```yaml\n(.*?)```")[0])
	p.Exits(0, "sh", "-ec", found(t, "../README.md", "(?s)```sh\n(cdg run .*?)```")[0])

	if got, want := p.Git("ls-tree", "--name-only", "main"), "README.md\ntask-1\ntask-2\ntask-3"; got != want {
		t.Errorf("main has %q, want %q", got, want)
	}
	got := p.Exits(0, "sh", "-c", `sort "$WORK/checks"`).Stdout
	if want := "0 test ./...\n1 test ./...\n2 test ./...\n3 test ./...\n"; got != want {
		t.Errorf("the check ran as %q, want %q", got, want)
	}
}

func TestReadmeLinksEveryPage(t *testing.T) {
	t.Parallel()
	linked := found(t, "../README.md", `\]\(docs/(.+?)[#)]`)
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range pages {
		if !slices.Contains(linked, filepath.Base(page)) {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}
