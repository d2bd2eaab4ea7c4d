package web

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"cdg/internal/api"
	"cdg/internal/register"
	"cdg/internal/run"
)

// pause is the least time between two events, so that a busy engine costs the page a bounded number of updates.
const pause = 15 * time.Millisecond

// event is one line of the stream. It holds only what has changed since the last.
type event struct {
	Project  *project          `json:"project,omitempty"`
	Overview json.RawMessage   `json:"overview,omitempty"`
	Runs     []json.RawMessage `json:"runs,omitempty"`
}

// project is what doesn't change, with the values that the page's forms and board offer.
type project struct {
	Name     string                 `json:"name"`
	Root     string                 `json:"root"`
	Verdicts map[run.Action]choices `json:"verdicts"`
	Statuses []column               `json:"statuses"`
}

type choices struct {
	Task       []string `json:"task"`
	Workflow   []string `json:"workflow"`
	Downstream []string `json:"downstream,omitempty"`
}

type column struct {
	Status register.Status `json:"status"`
	Final  bool            `json:"final"`
}

type overview struct {
	api.Overview
	Problem string `json:"problem,omitempty"`
}

// runChange is a workflow with its changed tasks or, if Fresh is set, with all.
type runChange struct {
	api.Workflow
	Fresh   bool   `json:"fresh,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// events streams the overview, every unfinished run, and the workflow that the query names.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	out := openStream(w, r, "application/x-ndjson")
	defer out.close()
	f := feed{client: s.client, chosen: r.URL.Query().Get("workflow"), views: map[string]*api.Workflow{}, sent: map[string][]byte{}}
	changed := s.client.Watch(r.Context())
	for e := (event{Project: s.project()}); ; e = (event{}) {
		if _, open := <-changed; !open {
			return
		}
		if f.fill(&e); e.Overview == nil && e.Runs == nil {
			continue
		}
		if json.NewEncoder(out).Encode(e) != nil {
			return
		}
		time.Sleep(pause)
	}
}

func (s *Server) project() *project {
	p := &project{Name: filepath.Base(s.client.Project.Root), Root: s.client.Project.Root, Verdicts: map[run.Action]choices{}}
	for _, a := range []run.Action{run.Accept, run.Cancel, run.Defer, run.Revise, run.RequestChanges, run.Rework} {
		p.Verdicts[a] = choices{a.Codes(false), a.Codes(true), a.Downstreams()}
	}
	for _, status := range register.Statuses {
		p.Statuses = append(p.Statuses, column{status, status.Final()})
	}
	return p
}

// feed knows what one page has been sent.
type feed struct {
	client *api.Client
	chosen string
	views  map[string]*api.Workflow
	sent   map[string][]byte // by workflow, and the overview under ""
}

func (f *feed) fill(e *event) {
	status, err := f.client.Status()
	e.Overview = f.ifNew("", overview{status, problem(err)})
	wanted := map[string]bool{f.chosen: true}
	for _, w := range slices.Concat(status.Queue, status.Items) {
		wanted[w.Workflow] = true
	}
	for name := range f.views {
		if !wanted[name] {
			wanted[name] = false // it has just finished, and is sent once more
		}
	}
	delete(wanted, "")
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if change := f.ifNew(name, f.change(name)); change != nil {
			e.Runs = append(e.Runs, change)
		}
		if !wanted[name] {
			delete(f.views, name)
			delete(f.sent, name)
		}
	}
}

func (f *feed) change(name string) runChange {
	if w := f.views[name]; w != nil && !f.client.Superseded(w) {
		if changed, err := f.client.Refresh(w); err == nil {
			c := runChange{Workflow: *w}
			c.Workflow.Workflow, c.Tasks = name, slices.DeleteFunc(changed, func(t api.Task) bool { return t.ID == 0 })
			return c
		}
	}
	w, err := f.client.Workflow(name)
	f.views[name] = w
	c := runChange{Fresh: true, Problem: problem(err)}
	if w != nil {
		c.Workflow = *w
	}
	c.Workflow.Workflow = name // as the page calls it
	return c
}

// ifNew encodes a value, unless that is what was last sent under the key.
func (f *feed) ifNew(key string, value any) json.RawMessage {
	text, _ := json.Marshal(value) // views are plain data
	if bytes.Equal(text, f.sent[key]) {
		return nil
	}
	f.sent[key] = text
	return text
}

func problem(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
