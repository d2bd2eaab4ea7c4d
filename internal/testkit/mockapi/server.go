// Package mockapi plays the model for the real Claude Code, Codex and Gemini CLI, on loopback.
package mockapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// What every complete answer says that it consumed. InputTokens includes CachedTokens.
const (
	InputTokens  = 100
	CachedTokens = 30
	OutputTokens = 10
)

type object = map[string]any

// dialect is one model API.
type dialect interface {
	parse(body []byte) (Request, error)
	// events is the stream for a reply. id is unique among the server's answers.
	events(reply Reply, id int, model string) []object
	// failure sets the headers of an error and returns its body.
	failure(reply Reply, header http.Header) object
}

// Server is a running mock. It stops when the test ends.
type Server struct {
	// URL is the server's address.
	URL string
	// Home is the scratch home folder that Env names.
	Home string

	t      testing.TB
	script Script
	done   chan struct{}

	mu       sync.Mutex
	requests []Request
	answers  int64
}

// Start serves script, and writes each CLI's configuration into a new home folder.
func Start(t testing.TB, script Script) *Server {
	t.Helper()
	s := &Server{t: t, script: script, done: make(chan struct{}), Home: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.done)
		server.Close()
	})
	s.URL = server.URL
	s.configure()
	return s
}

// Requests returns the requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Served returns the tokens of all complete answers so far. A CLI may also count the start of an answer that was cut.
func (s *Server) Served() (input, output int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answers * InputTokens, s.answers * OutputTokens
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var api dialect
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost || r.URL.IsAbs(): // asked as a proxy, for another host
	case path == "/v1/messages":
		api = anthropic{}
	case path == "/v1/responses":
		api = openai{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		api = google{model: strings.TrimSuffix(path[strings.LastIndex(path, "/")+1:], ":streamGenerateContent")}
	}
	if api == nil {
		s.t.Logf("mockapi: refused %s %s", r.Method, r.RequestURI)
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the CLI was ended while it sent the request
	}
	request, err := api.parse(body)
	if err != nil {
		s.t.Errorf("mockapi: cannot read the request to %s: %v", r.URL.Path, err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request.Body = string(body)
	s.mu.Lock()
	s.requests = append(s.requests, request)
	id := len(s.requests)
	s.mu.Unlock()

	switch reply := s.script(request); reply.kind {
	case hang:
		select {
		case <-r.Context().Done():
		case <-s.done:
		}
	case fail:
		w.Header().Set("Content-Type", "application/json")
		failure := api.failure(reply, w.Header())
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, encode(failure))
	case cut:
		stream(w, api.events(Say("cut short"), id, request.Model)[:1])
		panic(http.ErrAbortHandler)
	default:
		s.mu.Lock()
		s.answers++
		s.mu.Unlock()
		stream(w, api.events(reply, id, request.Model))
	}
}

// stream ignores write errors: they mean that the test has ended the CLI.
func stream(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	_ = http.NewResponseController(w).Flush()
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// said records text of the user's role, unless the CLI wrote it.
func (r *Request) said(text string) {
	// Codex gets the reason for a denial as a message. It belongs to the tool call, as it does for the others.
	if last := len(r.Results) - 1; last >= 0 && strings.HasPrefix(text, "Your request was denied: ") {
		r.Results[last] += "\n" + text
		return
	}
	for _, prefix := range []string{
		"<system-reminder>", "[Request interrupted", // Claude Code
		"<environment_context>", "<turn_aborted>", "# AGENTS.md", // Codex
		"<session_context>", // Gemini CLI
	} {
		if strings.HasPrefix(strings.TrimSpace(text), prefix) {
			return
		}
	}
	r.Prompts, r.Results = append(r.Prompts, text), nil
}

// content is text, or a list of blocks, as both Anthropic and OpenAI allow.
type content []block

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var all strings.Builder
	for _, b := range c {
		all.WriteString(b.Text)
	}
	return all.String()
}
