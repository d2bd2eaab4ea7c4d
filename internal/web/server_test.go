package web_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cdg/internal/testkit/cdgtest"
)

type headers map[string]string

// send makes a request of the server, whatever Host it claims. With a body it is a POST.
func (s *server) send(path, body string, h headers) *http.Response {
	s.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.origin()+path, strings.NewReader(body))
	check(s.t, err)
	for name, value := range h {
		request.Header.Set(name, value)
	}
	request.Host = h["Host"]
	response, err := http.DefaultTransport.RoundTrip(request)
	check(s.t, err)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// answer is a response that has been read to its end.
type answer struct {
	status  int
	header  http.Header
	cookies []*http.Cookie
	text    string
}

func (s *server) ask(path, body string, h headers) answer {
	s.t.Helper()
	response := s.send(path, body, h)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(s.t, err)
	return answer{response.StatusCode, response.Header, response.Cookies(), string(text)}
}

// signIn opens the link, and returns the headers that the page then sends.
func (s *server) signIn() headers {
	cookie := s.ask(s.link.RequestURI(), "", nil).cookies[0]
	return headers{"Cookie": cookie.Name + "=" + cookie.Value, "Origin": s.origin()}
}

func TestOnlyThePageWithItsTokenIsServed(t *testing.T) {
	project := cdgtest.New(t)
	project.Workflow("one", `tasks: [{id: 1, title: One, run: "true"}]`)
	s := serve(t, project, "--no-open")
	if s.link.Hostname() != "127.0.0.1" {
		t.Errorf("it listens on %s", s.link.Host)
	}
	first := s.ask(s.link.RequestURI(), "", nil)
	if c := first.cookies[0]; !c.HttpOnly || c.SameSite != http.SameSiteStrictMode || strings.Contains(s.link.RawQuery, c.Value) {
		t.Errorf("the cookie is %s", c)
	}
	policy := first.header.Get("Content-Security-Policy")
	if contains(t, policy, "default-src 'none'", "script-src 'self';", "img-src 'self';", "frame-ancestors 'none'"); strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %s", policy)
	}

	const submit = `{"workflows": ["one"]}`
	cookie, origin, elsewhere := s.signIn()["Cookie"], s.origin(), "example.invalid:"+s.link.Port()
	for name, c := range map[string]struct {
		path, body string
		headers    headers
		want       int
	}{
		"no token":               {"/", "", nil, 401},
		"a wrong token":          {"/?token=WRONG", "", nil, 401},
		"an asset":               {"/assets/main.js", "", nil, 401},
		"a log":                  {"/api/log?workflow=one", "", nil, 401},
		"no cookie":              {"/api/submit", submit, headers{"Origin": origin}, 401},
		"a wrong cookie":         {"/api/submit", submit, headers{"Origin": origin, "Cookie": cookie + "X"}, 401},
		"the token for a cookie": {"/api/submit?" + s.link.RawQuery, submit, headers{"Origin": origin}, 401},
		"no origin":              {"/api/submit", submit, headers{"Cookie": cookie}, 403},
		"a null origin":          {"/api/submit", submit, headers{"Cookie": cookie, "Origin": "null"}, 403},
		"another origin":         {"/api/submit", submit, headers{"Cookie": cookie, "Origin": "http://" + elsewhere}, 403},
		"another port's origin":  {"/api/submit", submit, headers{"Cookie": cookie, "Origin": origin + "0"}, 403},
		"another port's tag":     {"/api/log?workflow=one", "", headers{"Cookie": cookie, "Sec-Fetch-Site": "same-site"}, 403},
		"another host":           {"/api/submit", submit, headers{"Cookie": cookie, "Host": elsewhere, "Origin": "http://" + elsewhere}, 403},
		"another host's link":    {s.link.RequestURI(), "", headers{"Host": elsewhere}, 403},
		"a command by GET":       {"/api/submit", "", headers{"Cookie": cookie}, 405},
		"an unknown field":       {"/api/submit", `{"workflows": ["one"], "hurry": true}`, s.signIn(), 400},
		"too large a body":       {"/api/submit", strings.Repeat(" ", 1<<20) + submit, s.signIn(), 400},
	} {
		if got := s.ask(c.path, c.body, c.headers); got.status != c.want || len(got.cookies) > 0 {
			t.Errorf("%s: status %d and cookies %v, want %d and none", name, got.status, got.cookies, c.want)
		}
	}
	if got := project.Field("phase", "dag", "status", "one"); got != "planning" {
		t.Fatalf("a refused request had an effect: the workflow is %s", got)
	}
	if got := s.ask("/api/submit", submit, s.signIn()); got.status != http.StatusOK {
		t.Errorf("the page's own request was refused: %s", got.text)
	}
}

func TestTheBrowserIsOpenedWithALinkThatWorksOnce(t *testing.T) {
	project := cdgtest.New(t)
	for _, opener := range []string{"xdg-open", "open"} {
		check(t, os.WriteFile(filepath.Join(project.Work, "bin", opener), []byte("#!/bin/sh\necho \"$1\" >$WORK/part && mv $WORK/part $WORK/opened\n"), 0o755))
	}
	s := serve(t, project)
	project.Await("the browser", func() bool { _, err := os.Stat(filepath.Join(project.Work, "opened")); return err == nil })
	path := strings.TrimPrefix(strings.TrimSpace(read(t, project.Work, "opened")), s.origin())
	if first, second := s.ask(path, "", nil).status, s.ask(path, "", nil).status; first != 200 || second != 401 {
		t.Errorf("the link gave %d and then %d, want 200 and 401", first, second)
	}
}

func TestAPortThatCannotBeTakenIsNamed(t *testing.T) {
	project := cdgtest.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	contains(t, project.Exits(1, "cdg", "web", "--no-open", "--port", port).Stderr, "cannot listen on port "+port, "already in use")
	contains(t, project.Exits(1, "cdg", "web", "--no-open", "--port", "70000").Stderr, "from 1 to 65535")
	if one, other := serve(t, project, "--no-open"), serve(t, project, "--no-open"); one.link.Port() == other.link.Port() {
		t.Error("two servers claim one port")
	}
}

func TestOnlyChangedTasksAreSent(t *testing.T) {
	project := cdgtest.New(t)
	project.Workflow("two", `{taskAutoAccepted: none, tasks: [{id: 1, title: One, run: "touch a"}, {id: 2, title: Two, run: "touch b"}]}`)
	project.Exits(3, "cdg", "run", "two")
	s := serve(t, project, "--no-open")
	stream := s.send("/api/events", "", s.signIn())
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	next := func(path string) string {
		line, err := events.ReadString('\n')
		check(t, err)
		value, _ := cdgtest.Lookup(line, path)
		return value
	}
	if got := next("runs.0.tasks.length"); got != "2" {
		t.Fatalf("the first event has %s tasks, want both", got)
	}
	project.Cdg("task", "accept", "2")
	for tasks := ""; !strings.Contains(tasks, `"accepted"`); {
		if tasks = next("runs.0.tasks"); strings.Contains(tasks, `"One"`) {
			t.Fatalf("a task that didn't change was sent again: %s", tasks)
		}
	}
}

func TestADiffNamesEachKindOfChangeAndATooLargeOneComesFileByFile(t *testing.T) {
	project := cdgtest.New(t)
	project.Write("old name", "stays the same\n")
	project.Write("gone", "-- was here\n")
	project.Write("tool", "true\n")
	project.Git("add", "-A")
	project.Git("commit", "-qm", "Add files")
	project.Workflow("kinds", `
tasks:
  - {id: 1, title: Kinds, run: "mv 'old name' 新しい; rm gone; chmod +x tool; printf 'a\\0' >blob; printf end >'q\"x'"}
  - {id: 2, title: Large, run: "seq 800000 >large; echo small >small"}
`)
	project.Cdg("run", "kinds")
	s := serve(t, project, "--no-open")
	for request, want := range map[string]string{
		`"task": 1`: `{"files":[{"path":"blob","change":"added","added":0,"removed":0,"binary":true},` +
			`{"path":"gone","change":"deleted","added":0,"removed":1,"hunks":[{"old":1,"new":0,"lines":["--- was here"]}]},` +
			`{"path":"q\"x","change":"added","added":1,"removed":0,"hunks":[{"old":0,"new":1,"lines":["+end","\\"]}]},` +
			`{"path":"tool","change":"modified","added":0,"removed":0,"mode":"100644 → 100755"},` +
			`{"path":"新しい","oldPath":"old name","change":"renamed","added":0,"removed":0}]}`,
		`"task": 2`: `{"files":[{"path":"large","change":"added","added":800000,"removed":0},` +
			`{"path":"small","change":"added","added":1,"removed":0}],"partial":true}`,
		`"task": 2, "paths": ["small"]`: `{"files":[{"path":"small","change":"added","added":1,"removed":0,"hunks":[{"old":0,"new":1,"lines":["+small"]}]}]}`,
	} {
		if got := s.ask("/api/diff", `{"workflow": "kinds", `+request+`}`, s.signIn()).text; strings.TrimSpace(got) != want {
			t.Errorf("for %s:\n got %s\nwant %s", request, got, want)
		}
	}
}
