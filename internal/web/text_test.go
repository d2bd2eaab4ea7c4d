package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

func TestMarkupInEveryFieldStaysText(t *testing.T) {
	remote := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
	defer remote.Close()
	const markup = `<img src=x id=planted onerror=alert(1)>`
	markdown := fmt.Sprintf("**Bold** %s\n\n<script>alert(1)</script>\n\n![picture](%s/a.png) [link](javascript:alert(1))\n", markup, remote.URL)

	project := cdgtest.New(t)
	project.Write("said.md", markdown)
	project.Git("add", "-A")
	project.Git("commit", "-qm", "Add what the agent says")
	type object = map[string]any
	workflow, err := json.Marshal(object{
		"taskAutoAccepted": "none", "repairRounds": 0,
		"checks": []object{{"id": "loud", "run": "echo '" + markup + "'; false"}},
		"tasks":  []object{{"id": 1, "title": markup, "description": markup, "prompt": "$ cat said.md; cp said.md '" + markup + ".html'"}},
	})
	check(t, err)
	project.Write(".codedag/dags/marked.json", string(workflow))
	project.Exits(3, "cdg", "run", "marked")
	project.Cdg("register", "add", "--id", "PJR-7K2M", "--type", "issue", "--title", markup, "--owner", markup, "--description", markdown)

	p, _ := open(t, project, "")
	shows := func(fragment string, selectors ...string) {
		t.Helper()
		p.visit(fragment)
		for _, selector := range selectors {
			p.see(selector, markup)
		}
		if p.has(`#planted, main img, main script, a[href^=javascript]`, "") || eval[bool](p, `!!document.querySelector("body script")`) {
			t.Errorf("at %s, text became markup", fragment)
		}
	}
	shows("#/inbox", ".card .subject", ".card .stop")
	shows("#/run/marked?view=timeline", ".timeline .title")
	shows("#/run/marked?view=tasks", ".table .title")
	shows("#/run/marked/1?tab=log", ".node", ".panel h2", ".log .text")
	shows("#/run/marked/1?tab=checks", ".checks code", ".checks pre")
	shows("#/run/marked/1?tab=details", "dd")
	shows("#/run/marked/1?tab=changes", ".file header", ".code:has(.hljs-tag)")
	shows("#/run/marked/1?tab=report", ".prose")
	p.see(".prose strong", "Bold")
	p.see(".prose", "![picture](")
	p.see(".prose", "[link](javascript:")
	shows("#/register/PJR-7K2M", ".card .subject", ".card .facts", "aside .prose")
	shows("#/run/"+url.PathEscape(markup), ".problem")

	project.Cdg("task", "cancel", "1", "-w", "marked", "-m", markup+" as a note")
	p.visit("#/run/marked/1?tab=details")
	p.see("dd", markup+" as a note")
	p.click("dd a", "snapshots/")
	shows(eval[string](p, "location.hash"), ".file header")
}
