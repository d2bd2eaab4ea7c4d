package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

func TestEngineMakesWayForAnotherVersionOnlyWhenNoAgentRuns(t *testing.T) {
	t.Parallel()
	p := cdgtest.New(t)
	goTool(t, "build", "-buildvcs=false", "-ldflags=-s -w -X cdg/internal/version.release=v99.0.0", "-o", filepath.Join(p.Work, "bin", "newer"), "cdg/cmd/cdg")
	p.Workflow("work", `tasks: [{id: 1, title: Work, prompt: "$ block work; test $CDG_ATTEMPT = 2; touch a"}]`)
	p.Cdg("dag", "submit", "work")
	p.Await("the agent", func() bool { return p.IsBlocked("work") })
	old := p.Field("enginePid", "status")

	if refusal := p.Exits(1, "newer", "dag", "kill").Stderr; !strings.Contains(refusal, "v99.0.0") || !strings.Contains(refusal, "agents at work") {
		t.Errorf("the refusal is %q", refusal)
	}
	p.Exits(0, "newer", "dag", "status")
	p.Release("work")
	p.Reach("work", "1", "on-hold")

	p.Exits(3, "newer", "dag", "wait")
	if now := p.Field("enginePid", "status"); now == old || now == "" {
		t.Errorf("the engine was %s, and is %q", old, now)
	}
	p.Exits(0, "newer", "dag", "recover")
	p.Exits(0, "newer", "dag", "wait")
}
