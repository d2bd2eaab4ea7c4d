package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"cdg/internal/testkit/cdgtest"
)

func TestReviewGuideRunsAsWritten(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/review.md")
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(page))[1]
	}
	p := cdgtest.New(t)
	p.At(p.Work).Write("executor.sh", "echo x > $CDG_TASK_ID-$CDG_ATTEMPT\n")
	p.Workflow("search", block("yaml"))
	p.Exits(0, "sh", "-ec", block("sh"))
	if files := p.Git("ls-files"); files != "1-1\n1-2\n2-1\nREADME.md" {
		t.Errorf("main holds %q", files)
	}
	if p.Git("branch", "--list", "cdg/search/snapshots/t3-cache-the-results-*") == "" {
		t.Error("task 3 has no snapshot")
	}
}

func TestReviewNamesSnapshots(t *testing.T) {
	t.Parallel()
	const zone = "Asia/Tokyo"
	local, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	p := cdgtest.New(t)
	p.Setenv("TZ=" + zone)
	p.Workflow("w", fmt.Sprintf("taskAutoAccepted: none\ntasks: [{id: 1, title: Short, run: date > x}, {id: 2, title: %s, run: date > x}]", strings.Repeat("長", 200)))
	p.Exits(3, "cdg", "run", "w")

	// Whichever second the verdict comes in, a snapshot has the local name of that second already.
	var updates strings.Builder
	now := time.Now().In(local)
	for second := range cdgtest.Patience / time.Second {
		fmt.Fprintf(&updates, "create refs/heads/cdg/w/snapshots/t1-short-%s main\n", now.Add(second*time.Second).Format("20060102-150405"))
	}
	create := p.Command("git", "update-ref", "--stdin")
	create.Stdin = strings.NewReader(updates.String())
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p.Cdg("task", "cancel", "1", "2", "-w", "w")

	second := p.Field("tasks.0.snapshots.0", "dag", "status", "w")
	first, numbered := strings.CutSuffix(second, "-2")
	if !numbered || p.Git("diff", "--name-only", first, second) != "x" {
		t.Errorf("the second snapshot of a second is %s", second)
	}
	long := p.Field("tasks.1.snapshots.0", "dag", "status", "w")
	if !utf8.ValidString(long) || !regexp.MustCompile(`^cdg/w/snapshots/t2-長+-\d{8}-\d{6}$`).MatchString(long) || p.Git("diff", "--name-only", "main", long) != "x" {
		t.Errorf("the snapshot of a long title is %s", long)
	}
}
