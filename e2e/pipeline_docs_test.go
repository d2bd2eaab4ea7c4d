package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

func found(t *testing.T, file, pattern string) (groups []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		groups = append(groups, string(match[1]))
	}
	if len(groups) == 0 {
		t.Fatalf("%s has nothing like %s (%v)", file, pattern, err)
	}
	return groups
}

func TestRegisterPageExampleRuns(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	p.Exits(0, "sh", "-ec", found(t, "../docs/register.md", "(?s)```sh\n(.*?)```")[0])
	if got := p.Field("0.status", "register", "list"); got != "done" {
		t.Errorf("the item is %s, want done", got)
	}
}

func TestOperationsPageHasEveryHold(t *testing.T) {
	t.Parallel()
	rows := strings.Join(found(t, "../docs/operations.md", "(?m)^\\| (`[a-z-]+`) \\|"), "")
	for _, reason := range found(t, "../internal/run/task.go", `Reason = "(.+)"`) {
		if !strings.Contains(rows, "`"+reason+"`") {
			t.Errorf("docs/operations.md has no row for %s", reason)
		}
	}
}
