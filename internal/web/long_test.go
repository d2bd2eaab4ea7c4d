package web_test

import (
	"fmt"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

func TestTheFarEndOfWhatIsLongIsDrawnOnlyWhenItIsReached(t *testing.T) {
	project := cdgtest.New(t)
	var yaml strings.Builder
	yaml.WriteString("tasks:\n- {id: 1, title: Long, autoAccepted: none, run: \"seq -f 'said %g.' 3000; seq -f 'line %g.' 3000 >file\"}\n")
	for id := 2; id <= 300; id++ {
		fmt.Fprintf(&yaml, "- {id: %d, title: Step %[1]d., run: 'true', dependencies: [%d]}\n", id, id-1)
	}
	project.Workflow("long", yaml.String())
	project.Exits(3, "cdg", "run", "long")
	p, _ := open(t, project, "")

	for _, c := range []struct{ fragment, pane, row, near, far string }{
		{"#/run/long/1?tab=changes", ".diff > .scroll", ".code", "line 1.", "line 3000."},
		{"#/run/long", ".graph .scroll", ".node", "Step 2.", "Step 300."},
		{"#/run/long?view=tasks", ".table .scroll", ".table .row", "Step 2.", "Step 300."},
	} {
		p.visit(c.fragment)
		if p.see(c.row, c.near); p.has(c.row, c.far) {
			t.Errorf("at %s, the end is drawn from the start", c.fragment)
		}
		eval[bool](p, "!document.querySelector(%s).scrollTo(1e7, 1e7)", c.pane)
		p.see(c.row, c.far)
	}

	p.visit("#/run/long/1?tab=log")
	if p.see(".log .text", "said 3000."); p.has(".log .text", "said 1.") {
		t.Error("the whole log was loaded")
	}
	p.click("button", "Show earlier")
	p.see(".log .text", "said 1.")
	p.click("button", "Follow")
	p.gone(".follow")
}
